function texts = functray_converted(value)
    % The texts of string(value), as functray_texts gives them.
    if ischar(value) && size(value, 1) > 1
        texts = num2cell(value, 2);
    elseif isnumeric(value) || islogical(value)
        texts = cell(size(value));
        for k = 1:numel(value)
            texts{k} = number_text(full(value(k)));
        end
    elseif iscell(value) && ~iscellstr(value)
        texts = cellfun(@item_text, value, 'UniformOutput', false);
    elseif ischar(value) || iscell(value) || isstring(value)
        texts = functray_texts(value);
    else
        error('functray:string', 'Conversion to string from %s is not possible.', class(value));
    end
end

function text = item_text(item)
    texts = functray_converted(item);
    if numel(texts) > 1 || iscell(item)
        error('functray:string', 'Each item of the cell must convert to one string.');
    end
    text = [texts{:}];
end

function text = number_text(value)
    if islogical(value)
        words = {'false', 'true'};
        text = words{value + 1};
    elseif isinteger(value)
        text = strtrim(disp(value));
    elseif isnan(value)
        text = [];
    elseif isreal(value)
        text = real_text(value);
    else
        signs = '+-';
        text = [real_text(real(value)), signs(1 + (imag(value) < 0)), ...
                real_text(abs(imag(value))), 'i'];
    end
end

function text = real_text(value)
    % Four digits after those of the whole part, and at least five in all.
    digits = min(max(floor(log10(abs(double(value)))) + 5, 5), 16);
    text = sprintf('%.*g', digits, value + 0);
end
