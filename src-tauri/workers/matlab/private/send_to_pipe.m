function send_to_pipe(state, message)
    % SEND_TO_PIPE Prints a reply in frames that are small enough to be written in one piece.
    body = base64_encode(message);
    count = numel(body);
    first = 1;
    line_end = char(10); %#ok<CHARTEN>
    fflush(1);
    while count - first >= 4000
        fwrite(1, [state.marker, '+', body(first:first + 3999), line_end]);
        fflush(1);
        first = first + 4000;
    end
    fwrite(1, [state.marker, '.', body(first:count), line_end]);
    fflush(1);
end
