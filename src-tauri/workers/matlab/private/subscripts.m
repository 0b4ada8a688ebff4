function step = subscripts(value, given, position, allowed)
    % SUBSCRIPTS Turns one step of a path into what subsref takes, or refuses it.
    %   A property of an object must first be allowed: the error functray:member asks for that.
    is_map = isa(value, 'containers.Map');
    if strcmp(given.kind, 'name') && is_map
        step = substruct('()', {given.of});
    elseif strcmp(given.kind, 'name')
        check_name(value, given.of, position, allowed);
        step = substruct('.', given.of);
    elseif is_object(value) && (numel(value) < 2 || ~is_classdef(value))
        error('A %s has no items to select. Name a property.', class(value));
    else
        subs = given.of;
        for k = 1:numel(subs)
            subs{k} = index(subs{k}, last_index(value, k, numel(subs)), is_map || isobject(value));
        end
        step = substruct('()', subs);
        % Summaries spell the items of any list with braces.
        if strcmp(given.kind, 'cell') && ~isstruct(value) && ~isstring(value)
            step.type = '{}';
        end
    end
end

function check_name(value, name, position, allowed)
    if isstruct(value) && ~isobject(value)
        return
    elseif isa(value, 'table') || isa(value, 'timetable')
        names = [value.Properties.VariableNames, value.Properties.DimensionNames(1)];
    elseif ~is_object(value) || isa(value, 'function_handle')
        error('A %s has no fields.', class(value));
    elseif position >= allowed
        needed = struct('step', position, 'name', name, 'is_field', false, ...
                        'lineage', {lineage(value)});
        error('functray:member', '%s', jsonencode(needed));
    elseif is_classdef(value)
        names = property_names(value);
    else
        % Such a class decides in its own subsref what it shows.
        names = setdiff({name}, methods(value));
    end
    if ~any(strcmp(name, names))
        error('A %s has no property %s.', class(value), name);
    end
end

function last = last_index(value, dimension, count)
    sizes = [size(value), ones(1, count)];
    last = sizes(dimension);
    if dimension == count
        last = prod(sizes(dimension:end));
    end
end

function indices = index(subscript, last, takes_keys)
    at = @(position) position.offset + position.from_end * last;
    switch subscript.kind
        case 'key'
            indices = subscript.of;
            if ~takes_keys
                error('Only a map or a table is indexed by name. Write .%s for a field.', indices);
            end
        case 'at'
            indices = at(subscript.of);
        case 'list'
            indices = cellfun(at, subscript.of);
        otherwise
            indices = ':';
            if ~isempty(subscript.of{1})
                bounds = num2cell(cellfun(at, subscript.of));
                indices = colon(bounds{:});
            end
    end
end
