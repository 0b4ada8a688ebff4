function state = enter(state, folders)
    % ENTER Takes the last source's folders off the path, and puts FOLDERS first on it.
    on_path = strsplit(path(), pathsep());
    leaving = intersect(setdiff(state.added, folders), on_path);
    if ~isempty(leaving)
        rmpath(leaving{:});
    end
    % Folders that the user had put on the path stay there.
    state.added = setdiff(folders, setdiff(on_path, state.added));
    if ~isempty(folders)
        warnings = warning('off', 'Octave:shadowed-function');
        addpath(folders{:});
        warning(warnings);
    end
    rehash();
    state.folders = folders;
end
