function handle = functray_handle(functray_target)
    % A handle that gives text to a function which knows no strings.
    handle = @(varargin) call(functray_target, varargin{:});
end

function varargout = call(target, varargin)
    given = functray_text(varargin{:});
    [varargout{1:nargout}] = target(given{:});
end
