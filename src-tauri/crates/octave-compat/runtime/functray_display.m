function functray_display(value, name)
    % Displays a value as Octave does, with strings as their text and code as it was written.
    shown = functray_text(value);
    if isvarname(name)
        shown{2} = name;
        action = 'display';
    else
        action = 'disp';
    end
    if is_function_handle(value)
        text = evalc('builtin(action, shown{:})');
        fprintf('%s', strrep(text, func2str(value), functray_show('func2str', value)));
    else
        builtin(action, shown{:});
    end
end
