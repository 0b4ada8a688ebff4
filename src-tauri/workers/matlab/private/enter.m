function state = enter(state, source, layout)
    % ENTER Takes all that the last source brought off the path, and lays out the next one.
    %   SOURCE is its number, or 0 for evaluated code. layout.rs describes LAYOUT. The folders of
    %   a guarded one are left to functray_within.
    state = note_changes(state, path_folders());
    own = struct('front', {{}}, 'back', {{}});
    if source > 0 && source <= numel(state.additions) && ~isempty(state.additions{source})
        own = state.additions{source};
    end
    wanted = own;
    if ~layout.guarded
        wanted.front = [own.front, layout.front];
        wanted.back = [layout.back, own.back];
    end
    % The warnings about folders that are gone and functions that are hidden are no call's output.
    evalc('set_path(state, wanted.front, wanted.back)');
    state.added = without(path_folders(), [state.shared_path, own.front, own.back]);
    state.source = source;
    state.layout = layout;
end

function state = note_changes(state, folders)
    % What evaluated code put on the path stays for all, and what a function did, for its source.
    if state.source == 0
        state.shared_path = without(folders, state.added);
        return
    end
    is_own = ~ismember(folders, [state.shared_path, state.added]);
    is_behind = cumsum(~is_own & strncmp(folders, state.library, numel(state.library))) > 0;
    state.additions{state.source} = struct('front', {folders(is_own & ~is_behind)}, ...
                                           'back', {folders(is_own & is_behind)});
end

function set_path(state, front, back)
    wanted = [front, back];
    others = without(path_folders(), wanted);
    shared = without(state.shared_path, wanted);
    if ~isequal(others, shared)
        % Octave will not take the current folder off the path.
        if any(strcmp(pwd(), others))
            cd(state.home);
        end
        is_shared = ismember(others, shared);
        if isequal(others(is_shared), shared)
            rmpath(others{~is_shared});
        else
            path(strjoin(state.shared_path, pathsep()));
        end
    end
    if ~isempty(front)
        addpath(front{:});
    end
    if ~isempty(back)
        addpath(back{:}, '-end');
    end
    rehash();
end

function folders = path_folders()
    folders = strsplit(path(), pathsep());
    folders = folders(~strcmp(folders, '.'));
end

function folders = without(folders, unwanted)
    folders = folders(~ismember(folders, unwanted));
end
