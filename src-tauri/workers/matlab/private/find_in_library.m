function kinds = find_in_library(names, state)
    % FIND_IN_LIBRARY Says whether the engine has a function of each name, whatever hides it.
    %   Each kind is 'none', 'file', or 'builtin' for one that any file on the path would hide.
    kinds = repmat({'none'}, size(names));
    roots = {fullfile(state.library, 'toolbox')};
    if state.octave
        % A package that some function has loaded is not the engine's.
        setting = str2func('__octave_config_info__');
        roots = {canonicalize_file_name(setting('fcnfiledir')), ...
                 canonicalize_file_name(setting('octfiledir'))};
    end
    for k = 1:numel(names)
        if exist(names{k}, 'builtin') && state.octave
            kinds{k} = 'builtin';
        elseif exist(names{k}, 'builtin') || has_file(names{k}, roots, state.octave)
            kinds{k} = 'file';
        end
    end
end

function found = has_file(name, roots, octave)
    if octave
        files = file_in_loadpath({[name, '.m'], [name, '.oct']}, 'all');
    else
        files = which(name, '-all');
        % Methods and private functions hide nothing, and nothing hides them.
        files = files(cellfun(@isempty, regexp(files, '[\\/](@|private[\\/])', 'once')));
        files = files(~cellfun(@isempty, regexp(files, ['[\\/]', name, '\.\w+$'], 'once')));
    end
    found = any(cellfun(@(root) any(strncmp(files, root, numel(root))), roots));
end
