function [state, reply] = handle_request(state, request)
    % HANDLE_REQUEST Answers one request, however it came. It neither waits nor ends the engine.
    %   A command is 0, its name and its argument. A call is the number of its target, the slot for
    %   its result, the most items to send of one part, the slots to release, and its arguments.
    %   A slot of 0 is none, and -1 items is an export.
    details = [];
    values = {};
    try
        items = decode(request, state.octave);
        if items{1} == 0
            [state, values] = run_command(state, items{2}, items{3});
        else
            for slot = items{4}(items{4} > 0)
                held(sprintf('v%d', slot));
            end
            state = prepare(state, items{1});
            [state, details, values] = perform(state, state.targets{items{1}}, items(5:end));
            if ~isempty(values) && ~(isa(values{1}, 'double') && isscalar(values{1}) && ...
                                     ~isobject(values{1}))
                [details, values] = deliver(details, values{1}, items{2}, items{3}, state.octave);
            end
        end
    catch cause
        details = struct('error', describe_error(cause));
        values = {};
    end
    reply = encode_reply(details, values, state.octave);
end

function [details, values] = deliver(details, value, slot, most, octave)
    values = {};
    try
        values = {outline(value, most, slot > 0, octave)};
        if slot > 0 && isstruct(values{1})
            held(sprintf('v%d', slot), value);
        end
    catch cause
        details.error = struct('message', ['The result cannot be returned: ', cause.message]);
    end
end
