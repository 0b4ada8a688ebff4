function display(value) %#ok<DISPLAY>
    % Octave would show only the class of a string that is inside another value.
    functray_display(value, inputname(1, false));
end
