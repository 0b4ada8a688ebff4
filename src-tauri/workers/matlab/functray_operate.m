function varargout = functray_operate(operation, value, steps, allowed, new)
    % FUNCTRAY_OPERATE Reads, changes or plots a part of a held value. select.rs parses STEPS.
    if strcmp(operation, 'release')
        return
    end
    try
        if strcmp(operation, 'change')
            [value, is_in_place] = changed(value, steps, 1, allowed, new);
            if ~is_in_place
                varargout = {value};
            end
            return
        end
        for k = 1:numel(steps)
            value = part(value, subscripts(value, steps{k}, k - 1, allowed));
        end
    catch cause
        if ~strcmp(cause.identifier, 'functray:member')
            rethrow(cause);
        end
        varargout = {struct('functray_member', cause.message)};
        return
    end
    if strcmp(operation, 'read')
        varargout = {value};
    else
        plot_value(value);
    end
end

function value = part(value, step)
    if strcmp(step.type, '{}') && iscell(value)
        items = value(step.subs{:});
    elseif strcmp(step.type, '.') && isstruct(value)
        if ~isfield(value, step.subs)
            error('There is no field %s. The fields are %s.', step.subs, ...
                  strjoin(fieldnames(value)', ', '));
        end
        items = reshape({value.(step.subs)}, size(value));
    else
        items = {subsref(value, step)};
    end
    % Where code would get a list of values, the caller gets a cell array of them.
    value = items;
    if isscalar(items)
        value = items{1};
    end
end

function [value, is_in_place] = changed(value, steps, position, allowed, new)
    step = subscripts(value, steps{position}, position - 1, allowed);
    is_several = strcmp(step.type, '.') && isstruct(value) && ~isscalar(value);
    if is_several || (strcmp(step.type, '{}') && iscell(value) && position < numel(steps) && ...
                      ~isscalar(value(step.subs{:})))
        error('Select one element to change, as in (2).name or {2}.');
    end
    if position < numel(steps)
        [new, is_in_place] = changed(part(value, step), steps, position + 1, allowed, new);
        if is_in_place
            return
        end
    end
    if strcmp(step.type, '()') && (isnumeric(value) || islogical(value) || ischar(value))
        new = fitted(new, value, step);
    end
    is_in_place = isa(value, 'handle');
    value = subsasgn(value, step, new);
end

function new = fitted(new, array, step)
    % The engine would round 1.5 in an array of integers, take a text for its codes, and pad the
    % array with zeros to reach an index past its end.
    [~] = subsref(array, step);
    if isempty(new)
        error('The value is empty, which would delete elements.');
    elseif ischar(new) ~= ischar(array) || ~(isnumeric(new) || islogical(new) || ischar(new)) || ...
           (~isa(array, 'single') && ~isequaln(cast(new, class(array)), new))
        error('An array of class %s cannot hold that value.', class(array));
    end
    new = cast(new, class(array));
end
