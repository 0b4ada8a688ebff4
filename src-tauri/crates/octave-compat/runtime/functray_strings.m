function value = functray_strings(value)
    % A string array as a cell, even where it has only one string.
    if ischar(value)
        value = {value};
    end
end
