function [state, details, values] = perform(state, target, inputs)
    % PERFORM Calls the target, and gathers its value, its error and the figures that it drew.
    shared = isempty(target.folder);
    before = [];
    if ~isempty(get(0, 'Children'))
        before = note_figures(shared);
    end

    details = [];
    if state.captures
        output = evalc('[values, failure] = attempt(target, inputs);');
        details.output = output;
    else
        [values, failure] = attempt(target, inputs);
    end
    try
        [~] = pwd();
    catch
        % The call has deleted its current folder.
        cd(state.home);
    end
    if ~exist('functray_builtin', 'file')
        % After restoredefaultpath, not even the private functions can be reached.
        addpath(state.home);
        % Strings are encoded and decoded with the runtime's help.
        add_own_folders(state);
        state.path_lost = true;
    end
    if ~isempty(failure)
        details.error = describe_error(failure);
    end

    if shared
        state.shared_folder = pwd();
    end
    if ~isempty(get(0, 'Children'))
        details.images = export_figures(before, shared, state);
    end
end

function [values, failure] = attempt(target, inputs)
    % The error is caught in here, since evalc loses its output to one that escapes.
    values = {};
    failure = [];
    handle = target.handle;
    try
        if target.outputs > 0
            outputs = cell(1, target.outputs);
            [outputs{:}] = handle(inputs{:});
            values = outputs;
            if ~isempty(target.names)
                require_all(outputs);
                values = {cell2struct(outputs, target.names, 2)};
            end
        else
            handle(inputs{:});
            if exist('ans', 'var')
                values = {ans}; %#ok<NOANS>
            end
        end
    catch cause
        values = {};
        failure = cause;
    end
end

function require_all(outputs)
    % Octave 10 leaves a hole in the cell for an output that was never set.
    for k = 1:numel(outputs)
        try
            output = outputs{k}; %#ok<NASGU>
        catch
            error('Octave:undefined-function', 'element number %d undefined in return list', k);
        end
    end
end
