function values = functray_repeating(values, varargin)
    % One line of an arguments (Repeating) block.
    for k = 1:numel(values)
        values{k} = functray_argument(values(k), varargin{:});
    end
end
