function [tape, text] = encode(value, octave, depth)
    % ENCODE Gives a value as a column of numbers and one of bytes. tape.rs describes the format.
    text = uint8([]);
    if isfloat(value) && isreal(value) && ~issparse(value)
        tape = [4; ndims(value); size(value)'; double(value(:))];
    elseif ischar(value) && (isrow(value) || isempty(value))
        if octave
            text = uint8(value(:));
        else
            text = reshape(unicode2native(value(:)', 'UTF-8'), [], 1);
        end
        tape = [2; numel(text)];
    elseif depth > 64
        error('it is nested past the limit of 64 levels.');
    elseif (isnumeric(value) || islogical(value)) && ~issparse(value) && ~isobject(value)
        tape = encode_array(value);
    elseif iscell(value)
        [tape, text] = encode_items(value, octave, depth);
        tape = [tape; 9; ndims(value); size(value)'];
    elseif isstruct(value) && isscalar(value)
        [tape, text] = encode_fields(fieldnames(value), struct2cell(value), octave, depth);
    elseif isa(value, 'containers.Map')
        names = keys(value);
        if ~iscellstr(names) %#ok<ISCLSTR>
            names = cellfun(@(key) num2str(key, 17), names, 'UniformOutput', false);
        end
        [tape, text] = encode_fields(names, values(value), octave, depth);
    elseif isa(value, 'missing') && isscalar(value)
        tape = 0;
    else
        [tape, text] = encode(simplify(value), octave, depth);
    end
end

function tape = encode_array(value)
    if islogical(value)
        tag = 5;
        elements = value;
    elseif ~isreal(value)
        tag = 8;
        elements = [real(value(:)), imag(value(:))]';
    elseif isa(value, 'int64') || isa(value, 'uint64')
        tag = 6 + isa(value, 'uint64');
        elements = typecast(value(:), 'uint32');
    else
        tag = 4;
        elements = value;
    end
    tape = [tag; ndims(value); size(value)'; double(elements(:))];
end

function [tape, text] = encode_items(items, octave, depth)
    tapes = cell(numel(items), 1);
    texts = tapes;
    for k = 1:numel(items)
        [tapes{k}, texts{k}] = encode(items{k}, octave, depth + 1);
    end
    tape = vertcat(tapes{:});
    text = uint8(vertcat(texts{:}));
end

function [tape, text] = encode_fields(names, contents, octave, depth)
    [tape, text] = encode_items([names(:), contents(:)]', octave, depth);
    tape = [tape; 10; numel(names)];
end
