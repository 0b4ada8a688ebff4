function functray_display(value, name)
    % Displays a struct or a cell as Octave does, with the text of any strings in it.
    shown = functray_text(value);
    if isvarname(name)
        builtin('display', shown{1}, name);
    else
        builtin('disp', shown{1});
    end
end
