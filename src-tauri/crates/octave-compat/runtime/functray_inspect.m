function value = functray_inspect(name, subject)
    % strlength, isStringScalar, ismissing, anymissing and rmmissing.
    switch name
        case 'strlength'
            texts = functray_texts(subject);
            % MATLAB counts the units of UTF-16, and Octave keeps the bytes of UTF-8.
            value = cellfun(@(text) nnz(text < 128 | text >= 192) + nnz(text >= 240), texts);
            value(~cellfun('isclass', texts, 'char')) = NaN;
        case 'isStringScalar'
            value = isstring(subject) && isscalar(subject);
        case 'ismissing'
            value = absent(subject);
        case 'anymissing'
            value = any(absent(subject(:)));
        case 'rmmissing'
            if isvector(subject)
                value = subject(~absent(subject));
            else
                value = subject(~any(absent(subject), 2), :);
            end
    end
end

function yes = absent(value)
    if isstring(value)
        yes = ~cellfun('isclass', functray_texts(value), 'char');
    elseif iscellstr(value)
        yes = cellfun('isempty', value);
    elseif isnumeric(value) || islogical(value)
        yes = isnan(value);
    else
        error('functray:string', 'On Octave, a %s cannot be tested for missing values.', ...
              class(value));
    end
end
