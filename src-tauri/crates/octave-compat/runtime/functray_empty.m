function value = functray_empty(type, varargin)
    % MATLAB's double.empty(...), and the same for the other basic classes.
    value = [];
    if nargin > 1
        value = zeros(varargin{:});
    end
    if strcmp(type, 'string')
        value = functray_string(value);
    elseif strcmp(type, 'cell')
        value = cell(size(value));
    else
        value = cast(value, type);
    end
end
