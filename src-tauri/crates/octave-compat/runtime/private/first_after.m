function at = first_after(text, pattern, start)
    % Where the pattern is first found from start on, or nothing.
    at = start;
    if ~isempty(pattern) && ~isempty(start)
        at = min(strfind(text(start:end), pattern)) + start - 1;
    end
end
