function handle = find_function(target, octave)
    % FIND_FUNCTION Gives a handle to exactly the target's file, or fails and names both files.
    if ~isempty(target.method)
        handle = @(varargin) functray_method(target.name, target.method.name, ...
                                             target.method.is_static, varargin{:});
        return
    end
    [found, handle] = functray_lookup(target.name);
    if isempty(target.file)
        if isempty(found) && ~exist(target.name, 'builtin')
            error('functray:missing', ...
                  ['The function %s was not found. Put its file beside the extension file, ', ...
                   'or add its folder to "paths" there.'], target.name);
        end
        return
    end
    if is_same_code(found, target.file)
        if octave && any(found == '@')
            % Through a handle, Octave does not know a constructor for one.
            handle = @(varargin) functray_method('', target.name, false, varargin{:});
        end
        return
    end

    % The current folder beats the path, but a handle keeps the function that it was taken of.
    here = pwd();
    back = onCleanup(@() cd(here));
    cd(target.root);
    rehash();
    [~, handle] = functray_lookup(target.name);
    about = functions(handle);
    is_bound = isfield(about, 'file') && is_same_code(about.file, target.file);
    if ~is_bound || (octave && any(target.name == '.'))
        if isempty(found)
            found = 'no such function';
        end
        error('functray:hidden', 'This tool must run %s, but by that name the engine finds %s.', ...
              target.file, found);
    end
end

function same = is_same_code(one, other)
    % A MEX or P-code file may stand in for the .m file beside it.
    same = strcmpi(regexprep(one, '\.\w+$', ''), regexprep(other, '\.\w+$', ''));
    if ~same && exist('is_same_file', 'builtin')
        same = is_same_file(one, other);
    end
end
