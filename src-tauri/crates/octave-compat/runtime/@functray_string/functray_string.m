function made = functray_string(value, ~)
    % MATLAB's string(value). With a second input, value is a cell as functray_texts gives it.
    % The object is a struct array with one text in each element, so Octave's own size, numel and
    % end are right for it. It is not named string, so that Octave code finds no such function.
    if nargin == 0
        % Octave asks for this when it loads a saved string.
        value = {};
    elseif nargin > 1
        value(cellfun('isempty', value) & cellfun('isclass', value, 'char')) = {''};
    elseif ~(ischar(value) && isrow(value) && ~isempty(value))
        value = functray_converted(value);
    end
    made = class(struct('text', value), 'functray_string');
end
