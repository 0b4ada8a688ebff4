function result = functray_plus(left, right, left_side, right_side)
    % MATLAB's left + right, where a side may be a string.
    if isnumeric(left) && isnumeric(right) || ...
       ~functray_has_string(left, right, left_side, right_side)
        result = left + right;
        return
    end
    left = functray_string(left);
    right = functray_string(right);
    if ischar(left) && ischar(right)
        result = join_two(left, right);
    else
        [left, right] = functray_broadcast(left, right);
        result = cellfun(@join_two, left, right, 'UniformOutput', false);
    end
end

function text = join_two(left, right)
    % Unlike [left, right], this is always single-quoted text, whose escapes fprintf reads.
    text = sprintf('%s%s', left, right);
end
