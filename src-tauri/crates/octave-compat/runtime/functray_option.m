function options = functray_option(options, name, shape, type, validators, varargin)
    % One name-value line of an arguments block. Its validators are functions of the whole struct.
    given = {};
    if isfield(options, name)
        given = {options.(name)};
    elseif isempty(varargin)
        return
    end
    of_value = @(validator) @(value) validator(struct(name, {value}));
    validators = cellfun(of_value, validators, 'UniformOutput', false);
    options.(name) = functray_argument(given, name, shape, type, validators, varargin{:});
end
