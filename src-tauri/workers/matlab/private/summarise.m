function shown = summarise(value)
    % SUMMARISE Tells of an object, or of data too large to send, what a model needs to go on.
    facts = struct();
    if is_object(value)
        try
            facts.display = simplify(value);
        catch
            % The function has run, and may have opened something that must not be lost.
            facts.display = class(value);
        end
        if ~isa(value, 'function_handle')
            facts.properties = property_names(value);
        end
        shown = summary(value, 'is_object', true, 'facts', facts, 'lineage', lineage(value));
        return
    end
    if issparse(value)
        facts.nonzeros = nnz(value);
    elseif isnumeric(value) || islogical(value)
        if isnumeric(value) && isreal(value)
            facts = struct('min', min(value(:)), 'max', max(value(:)), 'nans', nnz(isnan(value)));
        end
        facts.first = num2cell(reshape(value(1:5), 1, []));
    elseif isstruct(value)
        facts.fields = fieldnames(value)';
    elseif isa(value, 'containers.Map')
        names = keys(value);
        facts.fields = names(1:min(end, 100));
    elseif isa(value, 'table') || isa(value, 'timetable')
        facts.columns = value.Properties.VariableNames;
        facts.first = simplify(value(1:min(end, 5), :));
    elseif ~ischar(value)
        facts.first = outline(reshape(value(1:5), 1, []), 16, false, false);
    end
    shown = summary(value, 'facts', facts);
end
