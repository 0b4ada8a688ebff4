function value = functray_combine(name, varargin)
    % append and join.
    if strcmp(name, 'join')
        value = joined(varargin{:});
        return
    end
    [texts, forms] = cellfun(@functray_texts, varargin, 'UniformOutput', false);
    value = functray_string('');
    for k = 1:numel(texts)
        value = value + functray_string(texts{k}, 'texts');
    end
    widest = {'string', 'cell', 'char'};
    value = functray_formed(functray_texts(value), widest{find(ismember(widest, forms), 1)});
end

function value = joined(subject, varargin)
    [texts, form] = functray_texts(subject);
    dimension = max([1, find(size(texts) ~= 1)]);
    if ~isempty(varargin) && isnumeric(varargin{end})
        dimension = varargin{end};
        varargin(end) = [];
    end
    delimiters = {' '};
    if ~isempty(varargin)
        delimiters = functray_texts(varargin{1});
    end
    order = [dimension, setdiff(1:max(ndims(texts), dimension), dimension)];
    texts = permute(texts, order);
    sizes = size(texts);
    gaps = cell([max(sizes(1) - 1, 0), sizes(2:end)]);
    [~, delimiters] = functray_expanded(gaps, permute(delimiters, order));
    if ~size_equal(delimiters, gaps)
        error('functray:string', 'Give one delimiter, or one for each gap between the texts.');
    end
    results = cell([1, sizes(2:end)]);
    for k = 1:numel(results) * (sizes(1) > 0)
        pieces = [texts(:, k), [delimiters(:, k); {''}]]';
        if iscellstr(pieces)
            results{k} = [pieces{:}];
        end
    end
    value = functray_formed(ipermute(results, order), form);
end
