function varargout = functray_print(name, varargin)
    % sprintf and fprintf, to which each string of an array is a value of its own.
    given = num2cell(varargin);
    for k = find(cellfun('isclass', varargin, 'functray_string'))
        given{k} = functray_present(reshape(functray_texts(varargin{k}), 1, []));
    end
    given = [given{:}];
    if strcmp(name, 'fprintf')
        [varargout{1:nargout}] = fprintf(given{:});
        return
    end
    [varargout{1:max(nargout, 1)}] = sprintf(given{:});
    if isstring(varargin{1})
        varargout{1} = functray_string(varargout{1});
    end
end
