function found = functray_search(name, subject, patterns, varargin)
    % contains, startsWith, endsWith, matches and count.
    texts = functray_texts(subject);
    patterns = functray_texts(patterns);
    patterns = patterns(cellfun('isclass', patterns, 'char'));
    present = cellfun('isclass', texts, 'char');
    texts = texts(present);
    if named_option(varargin, 'IgnoreCase', false)
        texts = lower(texts);
        patterns = lower(patterns);
    end
    anchors = struct('startsWith', '\\A(?:%s)', 'endsWith', '(?:%s)\\z', ...
                     'matches', '\\A(?:%s)\\z', 'contains', '%s', 'count', '%s');
    expression = sprintf(anchors.(name), any_of(patterns));
    if strcmp(name, 'count')
        found = zeros(size(present));
        found(present) = cellfun(@(text) numel(cut_at(text, expression)) - 1, texts);
    else
        found = false(size(present));
        found(present) = ~cellfun('isempty', regexp(texts, expression, 'once', 'emptymatch'));
    end
end
