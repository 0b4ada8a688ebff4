function value = subsasgn(value, steps, given)
    % Octave passes [] for a variable that does not exist yet.
    if ~isstring(value) && ~(isnumeric(value) && isempty(value) && steps(1).type(1) == '(')
        value = builtin('subsasgn', value, steps, given);
        return
    end
    texts = functray_converted(value);
    place = steps(1).subs;
    if steps(1).type(1) == '{' && ischar(given)
        texts = subsasgn(texts, steps, given);
    elseif steps(1).type(1) ~= '(' || ~isscalar(steps)
        error('functray:string', 'Assign a string to s(k), or a char row to s{k}.');
    elseif isnumeric(given) && ndims(given) == 2 && ~any(size(given))
        texts(place{:}) = [];
    else
        texts(place{:}) = functray_converted(given);
    end
    value = functray_string(texts, 'texts');
end
