function varargout = functray_within(layout, folder, home, name, varargin)
    % FUNCTRAY_WITHIN Calls a function of a source that hides functions which the worker needs.
    %   The source's folders are in reach only until it returns. Meanwhile any name may be one of
    %   theirs, so the common ones are called through builtin.
    folders = without_shared([layout.front, layout.back]);
    leave = onCleanup(@() withdraw(folders, home));
    evalc('approach(layout, folder)');
    [varargout{1:nargout}] = builtin('feval', name, varargin{:});
end

function folders = without_shared(folders)
    folders = folders(~ismember(folders, strsplit(path(), pathsep())));
end

function approach(layout, folder) %#ok<DEFNU>
    if builtin('numel', layout.back) > 0
        addpath(layout.back{:}, '-end');
    end
    if builtin('numel', layout.front) > 0
        addpath(layout.front{:});
    end
    builtin('cd', folder);
end

function withdraw(folders, home)
    builtin('cd', home);
    if builtin('numel', folders) > 0
        evalc('rmpath(folders{:})');
    end
end
