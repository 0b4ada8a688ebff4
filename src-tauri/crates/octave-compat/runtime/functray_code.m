function given = functray_code(varargin)
    % The inputs of eval and its kin. Code that is made at run time is not adapted, so it is
    % refused if it has strings, or names one of the user's files that has.
    given = functray_text(varargin{:});
    code = strjoin(given(cellfun('isclass', given, 'char')), newline());
    refuse_strings(code, 'Code that is made at run time');
    names = regexp(without_text(code), '(?<![\w.])[A-Za-z]\w*(?!\w|\s*=[^=])', 'match');
    library = fullfile(matlabroot(), 'share');
    for file = cellfun(@(name) file_in_loadpath([name, '.m']), names, 'UniformOutput', false)
        if ~isempty(file{1}) && ~strncmp(file{1}, library, numel(library))
            refuse_strings(fileread(file{1}), [file{1}, ', which is named at run time,']);
        end
    end
end

function refuse_strings(code, subject)
    if ~any(code == '"')
        return
    end
    [code, texts] = without_text(code);
    octave = '#|!=|[-+*/]=|\<(end(if|for|while|function|switch)|printf|puts)\>';
    if any(strncmp(texts, '"', 1)) && isempty(regexp(code, octave, 'once'))
        error('functray:notAdapted', ...
              ['%s has double quotes, and cannot be adapted for Octave. ', ...
               'Write the call out, or use single quotes there.'], subject);
    end
end

function [code, texts] = without_text(code)
    % Parts the code from its comments and literals.
    code(code > 127) = ' ';
    text = '"[^"\n]*"|(?<![\w)\]}.''])''(?:[^''\n]|'''')*''|%[^\n]*';
    [pieces, texts] = regexp(code, text, 'split', 'match');
    code = strjoin(pieces, ' ');
end
