function failure = describe_error(cause)
    % DESCRIBE_ERROR Gives an error's message and stack. Functray picks out the user's frames.
    failure = struct('message', whole_message(cause), 'frames', {num2cell(cause.stack(:))});
end

function message = whole_message(cause)
    % Simulink and parfor say what went wrong only in the errors behind their own.
    message = cause.message;
    if exist('OCTAVE_VERSION', 'builtin')
        % A reply with text that is not UTF-8 is refused, and the error would be lost.
        message = feval('__u8_validate__', message);
    else
        behind = cellfun(@whole_message, cause.cause, 'UniformOutput', false);
        message = strjoin([{message}, behind(:)'], [newline(), 'Caused by: ']);
    end
end
