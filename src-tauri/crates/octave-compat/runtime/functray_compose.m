function value = functray_compose(~, format, varargin)
    % compose, which formats each row of its arrays as one text.
    [formats, form] = functray_texts(format);
    form = strrep(form, 'char', 'cell');
    operator = '%(\d+\$)?[-+ 0#]*\d*(\.\d+)?[lhbt]?[diuoxXfeEgGcs]';
    if isempty(varargin)
        for k = find(cellfun('isclass', formats(:)', 'char'))
            formats{k} = escaped(formats{k}, operator);
        end
        value = functray_formed(formats, form);
        return
    elseif ~isscalar(formats)
        error('functray:string', 'On Octave, compose takes only one format with values.');
    end

    arrays = cellfun(@items, varargin, 'UniformOutput', false);
    height = max(cellfun('size', arrays, 1)) * all(cellfun('size', arrays, 1));
    for k = find(cellfun('size', arrays, 1) == 1)
        arrays{k} = repmat(arrays{k}, height, 1);
    end
    values = [arrays{:}];
    format = formats{1};
    starts = regexp(strrep(format, '%%', '  ', 'overlaps', false), operator);
    % The last array's further columns make further texts, each with the values of the others.
    leading = size(values, 2) - size(arrays{end}, 2);
    each = numel(starts) - leading;
    if each < 1
        error('functray:string', 'The format has no operator left for the last array.');
    end
    texts = cell(height, ceil(size(arrays{end}, 2) / each));
    for column = 1:size(texts, 2)
        first = leading + (column - 1) * each + 1;
        used = [1:leading, first:min(first + each - 1, size(values, 2))];
        % Operators that are left over stay as they are.
        cuts = [starts, numel(format) + 1];
        cut = cuts(numel(used) + 1);
        rest = escaped(format(cut:end), operator);
        for row = 1:height
            texts{row, column} = [sprintf(format(1:cut - 1), values{row, used}), rest];
        end
    end
    value = functray_formed(texts, form);
end

function values = items(array)
    if isnumeric(array) || islogical(array)
        values = num2cell(array);
    else
        values = functray_present(functray_converted(array));
    end
end

function text = escaped(text, operator)
    if isempty(regexp(text, operator, 'once'))
        text = strrep(text, '%%', '%', 'overlaps', false);
    else
        text = strrep(text, '\\', '\\\\', 'overlaps', false);
    end
    text = sprintf(strrep(text, '%', '%%'));
end
