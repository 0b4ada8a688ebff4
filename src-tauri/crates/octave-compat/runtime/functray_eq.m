function result = functray_eq(left, right, left_side, right_side)
    % MATLAB's left == right, where a side may be a string.
    if isnumeric(left) && isnumeric(right) || ...
       ~functray_has_string(left, right, left_side, right_side)
        result = left == right;
    elseif ischar(left) && ischar(right)
        result = same_text(left, right);
    elseif (ischar(left) || iscellstr(left)) && (ischar(right) || iscellstr(right))
        [left, right] = functray_broadcast(left, right);
        result = logical(cellfun(@same_text, left, right));
    else
        classes = regexprep({class(left), class(right)}, '^char$', 'string');
        error('functray:notText', 'Comparison between %s and %s is not supported.', classes{:});
    end
end

function same = same_text(left, right)
    % strcmp tells a 0-by-0 text from a 1-by-0 one.
    same = strcmp(left, right) || isempty(left) && isempty(right);
end
