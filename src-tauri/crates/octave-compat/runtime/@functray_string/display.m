function display(value) %#ok<DISPLAY>
    name = inputname(1, false);
    if ~isvarname(name)
        name = 'ans';
    end
    sizes = regexprep(sprintf('%dx', size(value)), 'x$', '');
    if isscalar(value)
        fprintf('%s = %s\n', name, strtrim(functray_rows(value)));
    elseif isempty(value)
        fprintf('%s = %s empty string array\n', name, sizes);
    else
        fprintf('%s = %s string array\n%s', name, sizes, functray_rows(value));
    end
end
