function shown = disp(value)
    if isscalar(value) && ischar(value.text)
        text = [value.text, newline()];
    else
        text = functray_rows(value);
    end
    if nargout > 0
        shown = text;
    else
        fprintf('%s', text);
    end
end
