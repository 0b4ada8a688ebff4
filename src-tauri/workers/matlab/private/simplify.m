function value = simplify(value)
    % SIMPLIFY Turns a value that the tape has no tag for into numbers, text, cells and structs.
    if ischar(value)
        value = num2cell(value(:, :), 2);
    elseif isstruct(value)
        value = num2cell(value);
    elseif isa(value, 'string') || isa(value, 'categorical')
        value = texts(value, ismissing(value));
    elseif isa(value, 'datetime')
        value.Format = 'uuuu-MM-dd''T''HH:mm:ss.SSS';
        if ~isempty(value.TimeZone)
            value.Format = [value.Format, 'xxx'];
        end
        value = texts(value, isnat(value));
    elseif isa(value, 'duration')
        value = seconds(value);
    elseif isa(value, 'timetable')
        value = timetable2table(value);
    elseif isa(value, 'table')
        if ~isempty(value.Properties.RowNames)
            value = [table(value.Properties.RowNames, 'VariableNames', {'Row'}), value];
        end
        value = num2cell(table2struct(value));
    elseif isa(value, 'function_handle')
        value = func2str(value);
    elseif ~isobject(value) && (isnumeric(value) || islogical(value))
        value = unsparse(value);
    else
        value = shown(value);
    end
end

function text = shown(value) %#ok<INUSD>
    text = strtrim(evalc('disp(value)'));
    % Octave's packages give their classes a display method and no disp.
    if ~isempty(regexp(text, '^<(class|object) [\w.]+>$', 'once'))
        text = strtrim(regexprep(evalc('display(value)'), '^\s*value =', ''));
    end
end

function value = texts(value, absent)
    value = reshape(cellstr(value), size(absent));
    value(absent) = {missing};
    if isscalar(value)
        value = value{1};
    end
end

function value = unsparse(value)
    if numel(value) <= 10000
        value = full(value);
        return
    end
    % Written out, a large one would not fit in memory.
    [rows, columns, elements] = find(value);
    value = struct('size', size(value), 'rows', {num2cell(rows)}, ...
                   'columns', {num2cell(columns)}, 'values', {num2cell(elements)});
end
