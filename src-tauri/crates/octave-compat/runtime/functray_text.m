function values = functray_text(varargin)
    % Its inputs as code that knows no strings needs them: at any depth, one string becomes a char
    % row, and any other number of them a cell of char rows.
    values = varargin;
    if ~all(cellfun('isreal', values))
        values = within(values);
    end
end

function [items, changed] = within(items)
    changed = false;
    holders = cellfun('isclass', items, 'functray_string') | ...
        cellfun('isclass', items, 'cell') | cellfun('isclass', items, 'struct');
    for k = find(holders(:))'
        item = items{k};
        if iscellstr(item)
            continue
        elseif iscell(item)
            [item, found] = within(item);
        elseif isstruct(item)
            [contents, found] = within(struct2cell(item));
            if found
                item = reshape(cell2struct(contents, fieldnames(item), 1), size(item));
            end
        else
            found = true;
            item = cellstr(item);
            if isscalar(item)
                item = item{1};
            end
        end
        if found
            items{k} = item;
            changed = true;
        end
    end
end
