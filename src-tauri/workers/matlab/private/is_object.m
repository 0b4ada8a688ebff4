function found = is_object(value)
    % IS_OBJECT Tells whether a value has no content that could be shown or leave the engine.
    if iscell(value) || isstruct(value) || ischar(value)
        found = isobject(value);
        return
    end
    data = {'containers.Map', 'table', 'timetable', 'categorical', 'datetime', 'duration', ...
            'missing'};
    is_array = (isnumeric(value) || islogical(value)) && ~isobject(value);
    found = ~is_array && ~isstring(value) && ~any(strcmp(class(value), data));
end
