function value = functray_argument(given, name, shape, type, validators, default)
    % One line of an arguments block. given is a cell with the value or nothing, and NaN in shape
    % stands for a colon.
    if isempty(given)
        value = default();
    else
        value = given{1};
    end
    try
        if ~isempty(type) && ~isa(value, type)
            value = converted(value, type);
        end
        if ~isempty(shape)
            value = shaped(value, shape);
        end
        for k = 1:numel(validators)
            validators{k}(value);
        end
    catch failure
        message = sprintf('Invalid value for ''%s''. %s', name, failure.message);
        error(struct('message', message, 'identifier', failure.identifier));
    end
end

function value = converted(value, type)
    is_number = isnumeric(value) || islogical(value);
    if strcmp(type, 'string')
        value = functray_string(value);
    elseif isstring(value) && any(strcmp(type, {'char', 'double'}))
        value = feval(type, value);
    elseif isstring(value) && strcmp(type, 'cell')
        value = cellstr(value);
    elseif strcmp(type, 'cell') && isempty(value)
        value = {};
    elseif strcmp(type, 'char') && (is_number || iscellstr(value)) || ...
           is_number && ~isempty(regexp(type, '^(double|single|logical|u?int\d+)$', 'once'))
        value = feval(type, value);
    else
        error('functray:badArgument', 'Value must be of class %s, not %s.', type, class(value));
    end
end

function value = shaped(value, shape)
    if fits(size(value), shape)
        return
    end
    filled = shape;
    if isscalar(value)
        filled(isnan(shape)) = 1;
        value = repmat(value, filled);
    elseif isequal(size(value), [0 0]) && any(isnan(shape))
        filled(isnan(shape)) = 0;
        value = reshape(value, filled);
    elseif isvector(value) && any(shape == 1) && fits(fliplr(size(value)), shape)
        value = value.';
    else
        wanted = strrep(regexprep(sprintf('%d,', shape), ',$', ''), 'NaN', ':');
        error('functray:badArgument', 'Value must be of size (%s), not %s.', ...
              wanted, mat2str(size(value)));
    end
end

function yes = fits(actual, shape)
    actual(end + 1:numel(shape)) = 1;
    yes = numel(actual) == numel(shape) && all(actual == shape | isnan(shape));
end
