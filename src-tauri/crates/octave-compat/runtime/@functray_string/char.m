function letters = char(varargin)
    if nargin > 1
        given = functray_text(varargin{:});
        letters = char(given{:});
        return
    end
    texts = functray_present(functray_texts(varargin{1}));
    letters = char(texts(:));
    if ~iscolumn(texts) && ~isempty(texts)
        % The letters of each string run along the second dimension.
        letters = reshape(letters, [size(texts), size(letters, 2)]);
        letters = permute(letters, [1, ndims(texts) + 1, 2:ndims(texts)]);
    end
end
