function [left, right] = functray_broadcast(left, right)
    % Expands two texts or cells of texts to cells of one size, as arithmetic expands its sides.
    left = functray_strings(left);
    right = functray_strings(right);
    left_index = reshape(1:numel(left), size(left)) + zeros(size(right));
    right_index = reshape(1:numel(right), size(right)) + zeros(size(left));
    left = reshape(left(left_index), size(left_index));
    right = reshape(right(right_index), size(right_index));
end
