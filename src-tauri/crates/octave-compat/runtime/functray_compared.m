function [left, right] = functray_compared(left, right)
    % The texts on both sides of a comparison, at their common size.
    [left, right] = functray_expanded(side(left), side(right));
end

function texts = side(value)
    if (isnumeric(value) || islogical(value)) && ~(isscalar(value) && isnan(value))
        error('functray:string', 'Comparison between string and %s is not supported.', ...
              class(value));
    end
    texts = functray_converted(value);
end
