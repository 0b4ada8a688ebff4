function [tape, bytes] = encode(value, octave, depth)
    % ENCODE Gives a value as a column of numbers and one of bytes. tape.rs describes the format.
    bytes = uint8([]);
    if isa(value, 'double') && isscalar(value) && isreal(value) && ~isobject(value)
        tape = [1; full(value)];
    elseif ischar(value) && (isrow(value) || isempty(value))
        if octave
            bytes = uint8(value(:));
        else
            bytes = reshape(unicode2native(value(:)', 'UTF-8'), [], 1);
        end
        tape = [2; numel(bytes)];
    elseif depth > 64
        error('it is nested past the limit of 64 levels.');
    elseif (isnumeric(value) || islogical(value)) && ~issparse(value) && ~isobject(value)
        [tape, bytes] = encode_array(value);
    elseif iscell(value)
        [tape, bytes] = encode_items(value, octave, depth);
        tape = [tape; 5; ndims(value); size(value)'];
    elseif isstruct(value) && isscalar(value)
        [tape, bytes] = encode_fields(fieldnames(value), struct2cell(value), octave, depth);
    elseif octave && isstring(value)
        [tape, bytes] = encode_strings(value, depth);
    elseif isa(value, 'containers.Map')
        names = keys(value);
        if ~iscellstr(names) %#ok<ISCLSTR>
            names = cellfun(@(key) num2str(key, 17), names, 'UniformOutput', false);
        end
        [tape, bytes] = encode_fields(names, values(value), octave, depth);
    elseif isa(value, 'missing') && isscalar(value)
        tape = 0;
    else
        [tape, bytes] = encode(simplify(value), octave, depth);
    end
end

function [tape, bytes] = encode_strings(value, depth)
    % The string class that Functray gives Octave. One string is a text, and a missing one is null.
    texts = functray_texts(value);
    if iscellstr(texts) %#ok<ISCLSTR>
        text = functray_text(value);
        [tape, bytes] = encode(text{1}, true, depth);
    elseif isscalar(texts)
        tape = 0;
        bytes = uint8([]);
    else
        [tape, bytes] = encode(num2cell(value), true, depth);
    end
end

function [tape, bytes] = encode_array(value)
    is_complex = ~isreal(value);
    tape = [4; find(strcmp(class(value), array_classes())) - 1; is_complex
            ndims(value); size(value)'];
    if islogical(value)
        value = uint8(value);
    elseif is_complex
        value = [real(value(:)), imag(value(:))]';
    end
    bytes = reshape(typecast(value(:), 'uint8'), [], 1);
end

function [tape, bytes] = encode_items(items, octave, depth)
    tapes = cell(numel(items), 1);
    pieces = tapes;
    for k = 1:numel(items)
        [tapes{k}, pieces{k}] = encode(items{k}, octave, depth + 1);
    end
    tape = vertcat(tapes{:});
    bytes = uint8(vertcat(pieces{:}));
end

function [tape, bytes] = encode_fields(names, contents, octave, depth)
    [tape, bytes] = encode_items([names(:), contents(:)]', octave, depth);
    tape = [tape; 6; numel(names)];
end
