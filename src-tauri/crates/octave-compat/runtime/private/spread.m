function texts = spread(lists, dimension)
    % One array from a list of texts for each element. Unless a dimension is given, the lists run
    % along the first of the trailing dimensions of length 1.
    counts = cellfun('numel', lists);
    if any(counts(:) ~= max(counts(:)))
        error('functray:string', 'Each text must give the same number of pieces.');
    end
    sizes = size(lists);
    sizes = sizes(1:find(sizes ~= 1, 1, 'last'));
    texts = [cell(1, 0), lists{:}];
    texts = reshape(reshape(texts, max([0, counts(:)']), numel(lists))', ...
                    [sizes, max([0, counts(:)']), 1]);
    if ~isempty(dimension)
        last = max([numel(sizes) + 1, dimension, 2]);
        others = setdiff(1:last, numel(sizes) + 1);
        texts = permute(texts, [others(1:dimension - 1), numel(sizes) + 1, others(dimension:end)]);
    end
end
