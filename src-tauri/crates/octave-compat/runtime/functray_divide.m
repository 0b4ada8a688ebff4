function [pieces, found] = functray_divide(name, subject, delimiters, dimension)
    % split and splitlines.
    [texts, form] = functray_texts(subject);
    form = strrep(form, 'char', 'cell');
    if strcmp(name, 'splitlines')
        expression = '\r\n|\n|\r';
    elseif nargin < 3
        expression = '\s+';
    else
        delimiters = functray_present(functray_texts(delimiters));
        expression = any_of(delimiters);
    end
    if nargin < 4
        dimension = [];
    end
    pieces = repmat({{[]}}, size(texts));
    found = repmat({{}}, size(texts));
    for k = find(cellfun('isclass', texts(:)', 'char'))
        [pieces{k}, found{k}] = cut_at(texts{k}, expression);
    end
    pieces = functray_formed(spread(pieces, dimension), form);
    if nargout > 1
        found = functray_formed(spread(found, dimension), form);
    end
end
