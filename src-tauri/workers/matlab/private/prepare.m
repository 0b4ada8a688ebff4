function state = prepare(state, number)
    % PREPARE Mends the path if need be, goes to the target's folder and finds its function.
    if state.path_lost
        state.path_lost = false;
        state = enter(state, state.source, state.layout);
    end

    target = state.targets{number};
    folder = target.folder;
    if isempty(folder)
        folder = state.shared_folder;
    end
    if state.layout.guarded
        state = prepare_guarded(state, number, folder);
        return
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

function state = prepare_guarded(state, number, folder)
    layout = state.layout;
    home = state.home;
    target = state.targets{number};
    name = target.name;
    if ~isempty(target.method)
        name = find_function(target, state.octave);
    end
    if ~strcmp(pwd(), home)
        cd(home);
    end
    state.targets{number}.handle = @(varargin) functray_within(layout, folder, home, name, ...
                                                               varargin{:});
    if strcmp(target.name, 'functray_operate')
        % It is the worker's own, so the source must hide nothing from it.
        state.targets{number}.handle = @functray_operate;
    end
    state.targets{number}.found_from = '';
end
