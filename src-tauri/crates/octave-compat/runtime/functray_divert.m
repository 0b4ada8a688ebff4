function functray_divert(varargin)
    % Makes the first name of each pair call the second, in place of the pairs given last time.
    % A function that is defined by eval goes before every file, even in the current folder.
    for name = reshape(getappdata(0, 'functray_diverted'), 1, [])
        munlock(name{1});
        clear('-functions', name{1});
    end
    % A persistent variable would be lost if Octave read this file again.
    names = cellfun(@(pair) pair{1}, varargin, 'UniformOutput', false);
    setappdata(0, 'functray_diverted', names);
    for pair = varargin
        [name, target] = pair{1}{:};
        % Only a function itself can take the lock that keeps it through clear all.
        eval(sprintf(['function varargout = %s(varargin)\n', ...
                      'if any(strcmp(varargin, ''functray_lock'')), mlock(); return; end\n', ...
                      '[varargout{1:nargout}] = %s(varargin{:});\n', ...
                      'end'], name, target));
        feval(name, 'functray_lock');
    end
end
