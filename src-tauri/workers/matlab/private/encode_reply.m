function message = encode_reply(details, values, octave)
    % ENCODE_REPLY Makes a message of DETAILS, a struct or [], and any value in VALUES.
    tape = [];
    text = uint8([]);
    if ~isempty(values)
        try
            [tape, text] = encode(values{1}, octave, 0);
        catch cause
            details.error = struct('message', ['The result cannot be returned: ', cause.message]);
        end
    end
    if isempty(details)
        tape = [0; tape];
    else
        [first_tape, first_text] = encode(details, octave, 0);
        tape = [first_tape; tape];
        text = [first_text; text];
    end
    message = [typecast([numel(tape); numel(text); tape], 'uint8'); text];
end
