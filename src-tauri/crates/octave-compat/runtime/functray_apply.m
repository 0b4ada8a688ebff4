function varargout = functray_apply(name, action, varargin)
    % cellfun, arrayfun and structfun.
    is_option = @(value) (isstring(value) || ischar(value)) && ...
        isequal(strcmpi(value, 'UniformOutput') | strcmpi(value, 'un') | ...
                strcmpi(value, 'uni') | strcmpi(value, 'ErrorHandler'), true);
    count = find([cellfun(is_option, varargin(2:end)), true], 1);
    arrays = varargin(1:count);
    if strcmp(name, 'arrayfun')
        name = 'cellfun';
        arrays = cellfun(@(array) num2cell(array), arrays, 'UniformOutput', false);
    else
        for k = find(cellfun('isclass', arrays, 'functray_string'))
            arrays{k} = cellstr(arrays{k});
        end
    end
    rest = functray_text(action, varargin{count + 1:end});
    [varargout{1:nargout}] = builtin(name, rest{1}, arrays{:}, rest{2:end});
end
