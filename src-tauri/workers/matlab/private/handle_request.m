function [state, reply] = handle_request(state, request)
    % HANDLE_REQUEST Answers one request, however it came. It neither waits nor ends the engine.
    details = [];
    values = {};
    try
        items = decode(request, state.octave);
        if items{1} == 0
            [state, values] = run_command(state, items{2}, items{3});
        else
            state = prepare(state, items{1});
            [state, details, values] = perform(state, state.targets{items{1}}, items(2:end));
        end
    catch cause
        details = struct('error', describe_error(cause));
    end
    reply = encode_reply(details, values, state.octave);
end
