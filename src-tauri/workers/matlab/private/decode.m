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
                if tape(at) == 3 && octave
                    value = functray_string(value);
                elseif tape(at) == 3
                    value = string(value);
                end
                at = at + 2;
            case 4
                sizes = tape(at + 4:at + 3 + tape(at + 3));
                [value, count] = decode_array(message, read, tape(at + 1), tape(at + 2), sizes);
                read = read + count;
                at = at + 4 + numel(sizes);
            case 5
                sizes = tape(at + 2:at + 1 + tape(at + 1));
                top = top - prod(sizes);
                value = reshape(stack(top + 1:top + prod(sizes)), sizes);
                if ~isempty(value) && isstring(value{1}) && ...
                   all(cellfun(@(item) isstring(item) && isscalar(item), value))
                    % Most functions refuse a cell of strings.
                    value = [value{:}];
                end
                at = at + 2 + numel(sizes);
            case 6
                value = struct();
                last = top;
                top = top - 2 * tape(at + 1);
                for name = top + 1:2:last
                    value.(stack{name}) = stack{name + 1};
                end
                at = at + 2;
            case 7
                value = held(sprintf('v%d', tape(at + 1)));
                if octave && is_object(value) && is_classdef(value)
                    % After clear functions, Octave finds no method until it has the class again.
                    [~] = meta.class.fromName(class(value));
                end
                at = at + 2;
            case 8
                value = held(sprintf('f%d', tape(at + 1)));
                at = at + 2;
            case 9
                value = structfun(@(column) column(:), stack{top}, 'UniformOutput', false);
                if ~octave
                    value = struct2table(value);
                end
                top = top - 1;
                at = at + 1;
            otherwise
                value = [];
                at = at + 1;
        end
        top = top + 1;
        stack{top} = value; %#ok<AGROW>
    end
    stack = stack(1:top);
end

function [value, count] = decode_array(message, read, code, is_complex, sizes)
    [classes, widths] = array_classes();
    count = prod(sizes) * widths(code + 1) * (1 + is_complex);
    bytes = message(read + 1:read + count);
    if strcmp(classes{code + 1}, 'logical')
        value = logical(bytes);
    else
        value = typecast(bytes, classes{code + 1});
    end
    if is_complex
        value = complex(reshape(value(1:2:end), sizes), reshape(value(2:2:end), sizes));
    else
        value = reshape(value, sizes);
    end
end
