function message = encode_reply(details, values, octave)
    % ENCODE_REPLY Makes a message of DETAILS, a struct or [], and any value in VALUES.
    tape = [];
    bytes = uint8([]);
    if ~isempty(values)
        try
            [tape, bytes] = encode(values{1}, octave, 0);
        catch cause
            details.error = struct('message', ['The result cannot be returned: ', cause.message]);
        end
    end
    if isempty(details)
        tape = [0; tape];
    else
        [first_tape, first_bytes] = encode(details, octave, 0);
        tape = [first_tape; tape];
        bytes = [first_bytes; bytes];
    end
    message = [typecast([numel(tape); numel(bytes); tape], 'uint8'); bytes];
end
