function issues = check_code(file, octave)
    % CHECK_CODE Lists a file's issues without running it. Octave finds only its first syntax error.
    issues = {};
    if octave
        % The file may be in either language: the reading that gets further is the right one.
        [line, message] = first_error(file);
        if isfinite(line)
            [other_line, other_message] = first_error_as_matlab(file);
            if other_line > line
                line = other_line;
                message = other_message;
            end
        end
        if isfinite(line)
            issues = {issue(message, line, [1, 1], 'error', false)};
        end
    elseif ~isempty(which('codeIssues'))
        report = codeIssues(file);
        for found = table2struct(report.Issues)'
            fixable = isfield(found, 'Fixability') && strcmp(string(found.Fixability), 'auto');
            issues{end + 1} = issue(found.Description, found.LineStart, ...
                                    [found.ColumnStart, found.ColumnEnd], ...
                                    string(found.Severity), fixable); %#ok<AGROW>
        end
    else
        for found = reshape(checkcode(file, '-struct'), 1, [])
            issues{end + 1} = issue(found.message, found.line(1), found.column(1, :), ...
                                    'unknown', found.fix(1) ~= 0); %#ok<AGROW>
        end
    end
end

function [line, message] = first_error(file)
    line = Inf;
    message = '';
    try
        evalc('feval(''__parse_file__'', file)');
    catch cause
        message = cause.message;
        line = max([1, str2double(regexp(message, 'near line (\d+)', 'tokens', 'once'))]);
    end
end

function [line, message] = first_error_as_matlab(file)
    % Octave's parser rejects "C:\" and most arguments blocks, so it gets a copy without them.
    text = strrep(feval('__u8_validate__', fileread(file)), '\"', '/"');
    block = '^[ \t]*arguments[ \t]*(\([\w, ]+\)[ \t]*)?(%[^\n]*)?\r?$.*?^[ \t]*end(?!\w)';
    [blocks, rest] = regexp(text, block, 'match', 'split', 'lineanchors');
    [~, name] = fileparts(file);
    copy = fullfile(getenv('FUNCTRAY_WORKER'), 'checked', [name, '.m']);
    [~] = mkdir(fileparts(copy));
    written = fopen(copy, 'w');
    pieces = [rest; regexprep([blocks, {''}], '[^\n]', '')];
    fwrite(written, [pieces{:}]);
    fclose(written);
    [line, message] = first_error(copy);
    message = strrep(message, copy, file);
    delete(copy);
end

function entry = issue(description, line, columns, severity, fixable)
    entry = struct('description', description, 'line', line, 'start_column', columns(1), ...
                   'end_column', columns(end), 'severity', severity, 'fixable', fixable);
end
