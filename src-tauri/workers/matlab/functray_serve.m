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
            try
                message = receive_from_pipe(state, waiting);
            catch cause
                % The current folder may have gone just after the last reply. Nothing is read yet.
                cd(state.home);
                if numel(cause.stack) > 1
                    rethrow(cause);
                end
                message = receive_from_pipe(state, waiting);
            end
            waiting = -1;
        else
            state.served = state.served + 1;
            message = receive_from_mailbox(state);
        end
        if isempty(message)
            held();
            exit(0);
        end
        try
            [~] = pwd();
        catch
            % Octave can look up no function once its current folder has been deleted.
            cd(state.home);
        end
        [state, message] = handle_request(state, message);
        if state.piped
            send_to_pipe(state, message);
        else
            send_to_mailbox(state, message);
        end
    end
end
