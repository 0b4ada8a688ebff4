function stack = decode(message, octave)
    % DECODE Runs a message's tape, and returns its values. tape.rs describes the format.
    counts = typecast(message(1:16), 'double');
    read = 16 + 8 * counts(1);
    tape = typecast(message(17:read), 'double');
    if all(tape(1:2:end) == 1)
        % Only scalars, as in many calls, need no interpreted loop.
        stack = num2cell(reshape(tape(2:2:end), 1, []));
        return
    end
    stack = {};
    top = 0;
    at = 1;
    while at <= counts(1)
        switch tape(at)
            case 1
                value = tape(at + 1);
                at = at + 2;
            case {2, 3}
                bytes = message(read + 1:read + tape(at + 1));
                read = read + tape(at + 1);
                if isempty(bytes)
                    value = '';
                elseif octave
                    value = char(bytes(:)');
                else
                    value = native2unicode(bytes, 'UTF-8');
                end
                if tape(at) == 3
                    value = string(value);
                end
                at = at + 2;
            case {4, 5, 9}
                tag = tape(at);
                sizes = tape(at + 2:at + 1 + tape(at + 1));
                count = prod(sizes);
                at = at + 2 + numel(sizes);
                if tag == 9
                    top = top - count;
                    value = reshape(stack(top + 1:top + count), sizes);
                else
                    value = reshape(tape(at:at + count - 1), sizes);
                    at = at + count;
                    if tag == 5
                        value = logical(value);
                    end
                end
            case 10
                value = struct();
                last = top;
                top = top - 2 * tape(at + 1);
                for name = top + 1:2:last
                    value.(stack{name}) = stack{name + 1};
                end
                at = at + 2;
            otherwise
                value = [];
                at = at + 1;
        end
        top = top + 1;
        stack{top} = value; %#ok<AGROW>
    end
    stack = stack(1:top);
end
