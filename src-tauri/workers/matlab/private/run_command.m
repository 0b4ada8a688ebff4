function [state, values] = run_command(state, command, argument)
    % RUN_COMMAND Carries out one of Functray's own commands.
    values = {};
    switch command
        case 'describe'
            values = {struct('octave', state.octave, 'library', state.library, ...
                             'version', version())};
        case 'list_names'
            values = {{[{state.shared_folder}, users_folders(state)], evalin('base', 'who()')}};
        case 'print'
            fprintf('%s\n', argument);
        case 'capture'
            state.captures = true;
        case 'setenv'
            cellfun(@(pair) setenv(pair{:}), argument);
        case 'forget'
            cellfun(@functray_forget, argument);
        case 'divert'
            functray_divert(argument{:});
        case 'declare'
            target = argument{2};
            target.handle = [];
            target.found_from = '';
            state.targets{argument{1}} = target;
        case 'lend'
            held(sprintf('f%d', argument{1}), find_function(argument{2}, state.octave));
        case 'enter'
            [state, is_done] = forget(state, argument.forget);
            state = enter(state, argument.source, argument.layout);
            values = {is_done};
        case 'find_in_library'
            values = {find_in_library(argument, state)};
    end
end

function folders = users_folders(state)
    folders = strsplit(path(), pathsep());
    is_in = @(parent) strncmp(folders, parent, numel(parent));
    folders = folders(~(is_in(state.library) | is_in(state.home) | strcmp(folders, '.')));
end
