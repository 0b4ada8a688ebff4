function varargout = pause(varargin)
    % PAUSE Pauses as usual, but never waits for a key.
    if nargin > 0
        [varargout{1:nargout}] = builtin('pause', varargin{:});
    end
end
