function functray_serve(waiting)
    % FUNCTRAY_SERVE Answers Functray's requests until there are no more.
    %   Octave is given WAITING, the length of a request that is already on stdin. An interrupt
    %   throws it out of this loop, so the state is persistent. MATLAB is given nothing, and looks
    %   for its requests in files.
    persistent state
    mlock();
    if isempty(state)
        state = start(nargin > 0);
    end
    while true
        if state.piped
            message = receive_from_pipe(state, waiting);
            waiting = -1;
        else
            state.served = state.served + 1;
            message = receive_from_mailbox(state);
        end
        if isempty(message)
            exit(0);
        end

        details = [];
        values = {};
        try
            items = decode(message, state.octave);
            if items{1} == 0
                [state, values] = obey(state, items{2}, items{3});
            else
                state = prepare(state, items{1});
                [state, details, values] = perform(state, state.targets{items{1}}, items(2:end));
            end
        catch cause
            details = struct('error', describe_error(cause));
        end

        message = encode_reply(details, values, state.octave);
        if state.piped
            send_to_pipe(state, message);
        else
            send_to_mailbox(state, message);
        end
    end
end
