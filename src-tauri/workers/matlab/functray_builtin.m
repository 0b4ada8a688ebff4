function varargout = functray_builtin(tool, subject, place)
    % FUNCTRAY_BUILTIN Carries out the five built-in tools.
    octave = exist('OCTAVE_VERSION', 'builtin') > 0;
    % Agents edit files between calls, and a running loop does not look by itself.
    rehash();
    switch tool
        case 'evaluate'
            if ~isempty(place)
                cd(place);
            end
            evalin('base', subject);
        case 'run'
            run_script(subject, place, octave);
        case 'test'
            run_tests(subject, octave);
        case 'check'
            varargout{1} = struct('code_issues', {check_code(subject, octave)});
        case 'version'
            varargout{1} = struct('installation_info', evalc('ver'));
    end
end

function run_script(script, runnable, octave)
    % RUNNABLE is the script itself, or its text as adapted for Octave.
    [folder, name] = fileparts(script);
    cd(folder);
    if octave
        source(runnable, 'base');
    else
        functray_forget(name);
        setappdata(0, 'functray_script', runnable);
        evalin('base', 'run(getappdata(0, ''functray_script''))');
    end
end

function run_tests(file, octave)
    cd(fileparts(file));
    if octave
        [passed, total] = test(file, 'quiet', stdout());
        if total == 0
            error('functray:noTests', ...
                  ['No test ran. Octave runs only %%! blocks, not MATLAB''s unit tests. ', ...
                   'Run a script of asserts with run_matlab_file.']);
        end
    else
        results = runtests(file);
        disp(table(results));
        passed = nnz([results.Passed]);
        total = numel(results);
    end
    fprintf('%d of %d tests passed.\n', passed, total);
end
