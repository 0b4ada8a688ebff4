function message = receive_from_pipe(state, waiting)
    % RECEIVE_FROM_PIPE Reads the next request from stdin, or nothing at its end.
    %   WAITING is the length from a header that has been read, or else -1.
    %   A header of 28 characters holds the length. Zero asks whether the worker is idle.
    %   fgetl is of no use here: it waits for one character past the line.
    while waiting <= 0
        if waiting == 0
            fprintf('%s!\n', state.marker);
            fflush(1);
        end
        header = fread(0, [1, 28], '*char');
        if numel(header) < 28
            message = [];
            return
        end
        waiting = sscanf(header, 'functray_serve(%d');
    end
    message = state.from_base64(fread(0, [1, waiting], '*char'));
end
