function [pieces, found] = cut_at(text, expression)
    % The pieces of a text between the matches of a regular expression, and those matches.
    [first, last] = regexp(text, expression, 'start', 'end', 'emptymatch');
    % Octave also finds an empty match between the bytes of one letter.
    is_inside = [text >= 128 & text < 192, false];
    kept = ~is_inside(first);
    cuts = [first(kept); last(kept) + 1];
    parts = mat2cell(reshape(text, 1, []), 1, diff([1, cuts(:)', numel(text) + 1]));
    pieces = parts(1:2:end);
    found = parts(2:2:end);
end
