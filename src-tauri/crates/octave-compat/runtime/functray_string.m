function text = functray_string(value)
    % MATLAB's string(value), as a char row. Several strings are a cell of char rows.
    if ischar(value) && size(value, 1) <= 1
        text = value;
    elseif ischar(value)
        text = num2cell(value, 2);
    elseif iscell(value) && isscalar(value)
        text = functray_string(value{1});
    elseif iscell(value)
        text = cellfun(@functray_string, value, 'UniformOutput', false);
    elseif ~isnumeric(value) && ~islogical(value)
        error('functray:notText', 'Conversion to string from %s is not possible.', class(value));
    elseif ~isscalar(value)
        text = arrayfun(@functray_string, full(value), 'UniformOutput', false);
    elseif islogical(value)
        words = {'false', 'true'};
        text = words{value + 1};
    elseif isinteger(value)
        text = strtrim(disp(value));
    elseif isreal(value)
        text = number_text(value);
    else
        signs = '+-';
        text = [number_text(real(value)), signs(1 + (imag(value) < 0)), ...
                number_text(abs(imag(value))), 'i'];
    end
end

function text = number_text(value)
    % Four digits after those of the whole part, and at least five in all.
    digits = min(max(floor(log10(abs(double(value)))) + 5, 5), 16);
    text = sprintf('%.*g', digits, value + 0);
end
