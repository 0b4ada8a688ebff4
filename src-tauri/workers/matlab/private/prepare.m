function state = prepare(state, number)
    % PREPARE Mends the path if need be, goes to the target's folder and finds its function.
    if state.path_lost
        state.path_lost = false;
        state = enter(state, state.folders);
    end

    target = state.targets{number};
    folder = target.folder;
    if isempty(folder)
        folder = state.shared_folder;
    end
    % cd is slow, and pwd may spell the folder in its own way.
    if ~strcmp(folder, state.folder) || ~strcmp(pwd(), state.here)
        if ~strcmp(folder, pwd()) && (~isempty(target.folder) || isfolder(folder))
            cd(folder);
        end
        state.folder = folder;
        state.here = pwd();
    end

    if ~strcmp(target.found_from, state.here)
        state.targets{number}.handle = find_function(target, state.octave);
        state.targets{number}.found_from = state.here;
    end
end
