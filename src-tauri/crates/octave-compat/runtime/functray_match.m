function varargout = functray_match(name, subject, varargin)
    % regexp, regexpi and strfind. For a string they give strings, and count letters, not bytes.
    count = max(nargout, 1);
    options = functray_text(varargin{:});
    if ~isstring(subject)
        [varargout{1:count}] = feval(name, subject, options{:});
    elseif ~isscalar(subject) || iscell(options{1})
        patterns = functray_texts(options{1});
        [subjects, patterns] = functray_expanded(num2cell(subject), patterns);
        one = @(subject, pattern) functray_match(name, subject, pattern, options{2:end});
        [varargout{1:count}] = cellfun(one, subjects, patterns, 'UniformOutput', false);
        kinds = output_kinds(options);
        for k = find(strcmp(kinds(1:count), 'match') & any(strcmp(options, 'once')))
            varargout{k} = functray_string(varargout{k});
        end
    else
        text = cellstr(subject);
        [varargout{1:count}] = feval(name, text{1}, options{:});
        kinds = output_kinds(options);
        for k = 1:count
            varargout{k} = for_string(varargout{k}, kinds{k}, text{1});
        end
    end
end

function kinds = output_kinds(options)
    kinds = {'start', 'end', 'tokenextents', 'match', 'tokens', 'names', 'split'};
    words = lower(options([false, cellfun('isclass', options(2:end), 'char')]));
    chosen = words(ismember(words, kinds));
    kinds = [chosen, kinds(~ismember(kinds, chosen))];
end

function value = for_string(value, kind, text)
    if isstruct(value)
        for k = 1:numel(value)
            value(k) = structfun(@functray_string, value(k), 'UniformOutput', false);
        end
    elseif isnumeric(value)
        if any(text > 127)
            letters = [0, cumsum((text < 128 | text >= 192) + (text >= 240))];
            value(:) = letters(value + 1);
        end
    elseif strcmp(kind, 'match') && ischar(value) && isempty(value)
        value = functray_string(NaN);
    elseif isempty(value) && iscell(value)
        value = {};
        if strcmp(kind, 'match')
            value = functray_string(value);
        end
    elseif ischar(value) || iscellstr(value)
        value = functray_string(value(:)');
    else
        value = cellfun(@(part) for_string(part, kind, text), value, 'UniformOutput', false);
    end
end
