function varargout = functray_method(owner, name, is_static, varargin)
    % FUNCTRAY_METHOD Calls a method as code would, so that the object's own class may override it.
    %   With no OWNER it calls a constructor. From here no private function can take their place.
    if isempty(owner)
        callee = name;
    elseif is_static
        % Octave takes no handle to a static method. Both names are identifiers from a class's file.
        callee = str2func(['@(varargin) ', owner, '.', name, '(varargin{:})']);
    elseif isa(varargin{1}, owner)
        callee = name;
    else
        error('functray:self', '''self'' must be a %s, not a %s.', owner, class(varargin{1}));
    end
    [varargout{1:nargout}] = feval(callee, varargin{:});
end
