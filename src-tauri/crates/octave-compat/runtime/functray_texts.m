function [texts, form] = functray_texts(value)
    % Any text as a cell of char rows, with [] for a missing string. The class has its own version.
    % functray_formed turns such a cell back into the form that it came in.
    if ischar(value) && size(value, 1) <= 1
        texts = {value};
        form = 'char';
    elseif iscellstr(value)
        texts = value;
        form = 'cell';
    else
        error('functray:string', ...
              'Expected a string, a char row or a cell of char rows, not this %s.', class(value));
    end
    texts(cellfun('isempty', texts)) = {''};
end
