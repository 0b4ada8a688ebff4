function given = functray_call(varargin)
    % The inputs of feval or str2func, for a function that is known only when the code runs.
    given = varargin;
    if is_function_handle(given{1})
        return
    end
    name = char(given{1});
    if exist(['functray_adapted_', name], 'file')
        given{1} = ['functray_adapted_', name];
    else
        functray_code(name);
        given = functray_text(given{:});
    end
end
