function add_own_folders(state)
    % ADD_OWN_FOLDERS Puts the worker's functions on the path, with no warning about the shadows.
    folders = {state.home, fullfile(state.home, 'apart'), fullfile(state.home, 'shadows')};
    if state.octave
        folders{end + 1} = fullfile(state.home, 'runtime');
    end
    warnings = [warning('off', 'Octave:shadowed-function'), ...
                warning('off', 'MATLAB:dispatcher:nameConflict')];
    addpath(folders{:});
    warning(warnings);
end
