function value = functray_element(value)
    % What indexing a string array gives. One string is a char row, not a cell of one.
    if iscellstr(value) && isscalar(value)
        value = value{1};
    end
end
