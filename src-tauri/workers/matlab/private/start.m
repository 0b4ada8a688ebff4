function state = start(piped)
    % START Sets the engine up so that nothing waits for a person, and returns the first state.
    state.piped = piped;
    state.octave = exist('OCTAVE_VERSION', 'builtin') > 0;
    state.home = getenv('FUNCTRAY_WORKER');
    state.marker = getenv('FUNCTRAY_MARKER');
    state.library = matlabroot();
    state.served = 0;
    state.captures = false;
    state.targets = {};
    state.source = 0;
    state.layout = struct('front', {{}}, 'back', {{}}, 'guarded', false);
    state.path_lost = false;
    state.shared_path = {};
    state.added = {};
    state.additions = {};
    state.folder = '';
    state.here = '';
    state.shared_folder = pwd();

    % A function that prints its environment must not print a frame.
    setenv('FUNCTRAY_MARKER', '');
    more('off');
    set(0, 'DefaultFigureVisible', 'off');
    if state.octave
        state.library = fullfile(state.library, 'share', 'octave');
        crash_dumps_octave_core(false);
        debug_on_error(false);
        warning('off', 'Octave:function-name-clash');
        warning('off', 'Octave:gnuplot-graphics');
        warning('off', 'octave:get_input:invalid_utf8');
        warning('off', 'backtrace');
        % gnuplot draws the usual width as less than a pixel.
        set(0, 'DefaultLineLineWidth', 1.5);
        if piped && isunix()
            % A child that reads stdin would wait for ever, or take a request.
            fcntl(0, F_SETFD(), 1);
        end
        state.from_base64 = str2func('__base64_decode_bytes__');
    else
        dbclear('all');
    end
    add_own_folders(state);
end
