function value = functray_between(name, subject, from, to, varargin)
    % extractBetween, replaceBetween and eraseBetween.
    [texts, form] = functray_texts(subject);
    new = '';
    if strcmp(name, 'replaceBetween')
        new = varargin{1};
        varargin(1) = [];
    end
    from = for_each_text(from, texts);
    to = for_each_text(to, texts);
    new = for_each_text(new, texts);
    boundaries = named_option(varargin, 'Boundaries', '');
    if ~isempty(boundaries)
        boundaries = validatestring(boundaries, {'inclusive', 'exclusive'});
    end
    found = repmat({{[]}}, size(texts));
    for k = find(cellfun('isclass', texts(:)', 'char'))
        cuts = [1, places(texts{k}, from{k}, to{k}, boundaries, form), numel(texts{k}) + 1];
        pieces = arrayfun(@(first, next) texts{k}(first:next - 1), cuts(1:end - 1), cuts(2:end), ...
                          'UniformOutput', false);
        found{k} = pieces(2:2:end);
        pieces(2:2:end) = functray_present(new(k));
        texts{k} = [pieces{:}];
    end
    if strcmp(name, 'extractBetween')
        value = functray_formed(spread(found, []), strrep(form, 'char', 'cell'));
    else
        value = functray_formed(texts, form);
    end
end

function cuts = places(text, from, to, boundaries, form)
    % The first byte of each part, and the one after its last.
    if isnumeric(from) && isnumeric(to)
        inward = strcmp(boundaries, 'exclusive');
        cuts = [letter_start(text, from + inward, form), letter_start(text, to + 1 - inward, form)];
        if cuts(2) < cuts(1)
            error('functray:string', 'The start position must not come after the end position.');
        end
        return
    elseif isnumeric(from) || isnumeric(to)
        error('functray:string', 'On Octave, give two texts or two positions as the boundaries.');
    end
    cuts = [];
    outward = strcmp(boundaries, 'inclusive') * [-numel(from), numel(to)];
    next = 1;
    while next <= numel(text)
        first = first_after(text, from, next) + numel(from);
        last = first_after(text, to, first);
        if isempty(last)
            return
        end
        cuts = [cuts, [first, last] + outward]; %#ok<AGROW>
        next = max(last + numel(to), next + 1);
    end
end
