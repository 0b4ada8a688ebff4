function [ranks, sorted] = functray_ranks(arrays)
    % For each array, where its texts come among all of them. A missing string has the rank NaN.
    for k = 1:numel(arrays)
        if isnumeric(arrays{k}) && ~all(isnan(arrays{k}(:))) || islogical(arrays{k})
            error('functray:string', 'Comparison between string and %s is not supported.', ...
                  class(arrays{k}));
        end
        arrays{k} = functray_converted(arrays{k});
    end
    texts = cellfun(@(array) array(:)', arrays, 'UniformOutput', false);
    texts = [cell(1, 0), texts{:}];
    present = cellfun('isclass', texts, 'char');
    all_ranks = NaN(size(texts));
    [sorted, ~, places] = unique(texts(present));
    all_ranks(present) = places;
    sorted = sorted(:)';
    ranks = mat2cell(all_ranks, 1, cellfun('numel', arrays));
    ranks = cellfun(@(each, array) reshape(each, size(array)), ranks, arrays, ...
                    'UniformOutput', false);
end
