function display(value) %#ok<DISPLAY>
    % Octave would show an anonymous function as it was adapted.
    functray_display(value, inputname(1, false));
end
