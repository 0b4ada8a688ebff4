function handle = method_handle(owner, method)
    % METHOD_HANDLE Gives a function that calls a method as code would, so that it may be overridden.
    if method.is_static
        % Octave takes no handle to a static method. Both names are identifiers from a class's file.
        handle = str2func(sprintf('@(varargin) %s.%s(varargin{:})', owner, method.name));
    else
        handle = @(varargin) call_method(owner, method.name, varargin{:});
    end
end

function varargout = call_method(owner, name, object, varargin)
    if ~isa(object, owner)
        error('functray:self', '''self'' must be a %s, not a %s.', owner, class(object));
    end
    [varargout{1:nargout}] = feval(name, object, varargin{:});
end
