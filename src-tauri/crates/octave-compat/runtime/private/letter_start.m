function at = letter_start(text, position, form)
    % The byte at which a letter begins. Positions in a char array count bytes, as its indices do.
    starts = 1:numel(text) + 1;
    if strcmp(form, 'string')
        starts = sort([find(text < 128 | text >= 192), find(text >= 240), numel(text) + 1]);
    end
    if position < 1 || position > numel(starts) || position ~= fix(position)
        error('functray:string', 'A position is outside the text.');
    end
    at = starts(position);
end
