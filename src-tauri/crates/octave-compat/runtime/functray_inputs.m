function [values, varargout] = functray_inputs(given, required, positional, repeating, varargin)
    % Sorts a call's inputs into the positional values and one struct for each list of option names.
    names = [{}, varargin{:}];
    count = min(required, numel(given));
    while count < numel(given) && (count < positional || repeating > 0)
        if count + 1 < numel(given) && ~isempty(matching(given{count + 1}, names))
            break
        end
        count = count + 1;
    end
    if count < required
        error('functray:badArgument', 'Not enough input arguments.');
    elseif count < numel(given) && isempty(names)
        error('functray:badArgument', 'Too many input arguments.');
    elseif count > positional && mod(count - positional, repeating) ~= 0
        error('functray:badArgument', 'The repeating arguments come in groups of %d.', repeating);
    elseif mod(numel(given) - count, 2) ~= 0
        error('functray:badArgument', 'Each name-value argument needs a name and a value.');
    end
    values = given(1:count);
    varargout = repmat({struct()}, size(varargin));
    for k = count + 1:2:numel(given)
        name = matching(given{k}, names);
        if ~isscalar(name)
            error('functray:badArgument', 'Argument %d must be one of these names: %s.', ...
                  k, strjoin(names, ', '));
        end
        owner = cellfun(@(list) any(strcmp(list, name{1})), varargin);
        varargout{owner}.(name{1}) = given{k + 1};
    end
end

function found = matching(text, names)
    % As in MATLAB, a name may be in any letter case, and cut short.
    found = {};
    if isstring(text) && isscalar(text)
        text = char(cellstr(text));
    end
    if ischar(text) && isrow(text) && ~isempty(text)
        found = names(strcmp(names, text));
        if isempty(found)
            found = names(strcmpi(names, text));
        end
        if isempty(found)
            found = names(strncmpi(names, text, numel(text)));
        end
    end
end
