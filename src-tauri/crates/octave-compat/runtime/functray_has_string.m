function found = functray_has_string(left, right, left_side, right_side)
    % Whether MATLAB would see a string on a side of an operator. Octave holds strings as char
    % arrays, so each side comes with what its text would be:
    % 'string', 'other', 'either' or 'array'.
    sides = {left_side, right_side};
    sides = sides([ischar(left) || iscell(left), ischar(right) || iscell(right)]);
    found = any(strcmp(sides, 'string'));
    if any(strcmp(sides, 'array'))
        error('functray:notAdapted', ...
              'Octave has no string arrays. Keep the texts in a cell array.');
    elseif ~found && any(strcmp(sides, 'either'))
        error('functray:notAdapted', ['Octave cannot tell whether this is a string or a char ', ...
                                      'array. Put string(...) or char(...) around it.']);
    end
end
