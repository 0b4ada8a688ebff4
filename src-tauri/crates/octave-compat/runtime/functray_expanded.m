function [left, right] = functray_expanded(left, right)
    % Two cells at their common size, by MATLAB's implicit expansion.
    if size_equal(left, right)
        return
    end
    from_left = reshape(1:numel(left), size(left));
    from_right = reshape(1:numel(right), size(right));
    try
        common = zeros(size(from_left + from_right));
    catch
        error('functray:string', 'Arrays of size %s and %s are not compatible.', ...
              mat2str(size(left)), mat2str(size(right)));
    end
    left = reshape(left(from_left + common), size(common));
    right = reshape(right(from_right + common), size(common));
end
