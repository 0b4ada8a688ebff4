function shown = outline(value, most, is_held, octave)
    % OUTLINE Puts summaries in place of objects, and of parts with more than MOST items.
    %   A value that IS_HELD comes inside a summary of the whole, unless it is a scalar or a short
    %   text. A MOST of -1 is an export. summary.rs describes summaries.
    exports = most < 0;
    if exports
        most = Inf;
    end
    walk = struct('most', most, 'left', 16 * most, 'exports', exports, 'octave', octave, ...
                  'has_objects', false);
    [shown, walk] = outline_part(value, walk, 0);
    is_small = ((islogical(shown) || isstring(shown)) && isscalar(shown)) || ...
               (ischar(shown) && numel(shown) <= 40);
    if ~is_held || is_small
        return
    end
    if ~is_summary(shown)
        shown = summary(value, 'content', shown, 'is_plain', true, 'is_open', true);
    end
    about = whos('value');
    shown.functray_summary.bytes = about.bytes;
    shown.functray_summary.has_objects = walk.has_objects;
end

function [shown, walk] = outline_part(value, walk, depth)
    shown = value;
    is_array = (isnumeric(value) || islogical(value)) && ~isobject(value);
    if ischar(value) && (isrow(value) || isempty(value))
        return
    elseif depth > 64
        error('it is nested past the limit of 64 levels.');
    elseif is_object(value)
        walk.has_objects = true;
        shown = summarise(value);
        return
    end
    count = numel(value);
    if isa(value, 'containers.Map')
        count = value.Count;
    end
    if count > 16 && count > min(walk.most, walk.left)
        walk.has_objects = walk.has_objects || holds_objects(value, depth);
        shown = summarise(value);
        return
    end
    walk.left = walk.left - count;

    if is_array && ~issparse(value)
        return
    elseif iscell(value)
        [shown, walk] = outline_items(value, walk, depth);
        if ~isrow(value) && ~isequal(size(value), [0, 0])
            shown = summary(value, 'content', shown, 'is_open', isvector(value));
        end
    elseif isstruct(value) && isscalar(value)
        [parts, walk] = outline_items(struct2cell(value), walk, depth);
        names = fieldnames(value);
        for k = 1:numel(names)
            shown.(names{k}) = parts{k};
        end
    else
        [shown, walk] = outline_other(value, walk, depth);
    end
end

function [items, walk] = outline_items(items, walk, depth)
    is_short = cellfun('prodofsize', items) <= 16 & cellfun('isclass', items, 'double');
    for k = find(~is_short(:) | cellfun(@issparse, items(:)))'
        [items{k}, walk] = outline_part(items{k}, walk, depth + 1);
    end
end

function [shown, walk] = outline_other(value, walk, depth)
    % Data that the tape has no tag for.
    if isstring(value) || isa(value, 'missing')
        shown = value;
        if ~isscalar(value)
            shown = summary(value, 'content', value, 'is_open', isvector(value));
        end
    elseif walk.exports && isa(value, 'table')
        shown = summary(value, 'content', struct('functray_table', columns(value)));
    elseif walk.exports && ~isstruct(value) && ~ischar(value) && ~isa(value, 'containers.Map')
        shown = summary(value);
    elseif isa(value, 'containers.Map')
        [parts, walk] = outline_items(values(value), walk, depth);
        content = containers.Map('KeyType', value.KeyType, 'ValueType', 'any');
        if ~isempty(parts)
            content = containers.Map(keys(value), parts, 'UniformValues', false);
        end
        shown = summary(value, 'content', content, 'is_open', strcmp(value.KeyType, 'char'));
    else
        content = simplify(value);
        if iscell(content)
            [content, walk] = outline_items(content, walk, depth);
        end
        shown = summary(value, 'content', content, 'is_open', isstruct(value) && isvector(value));
    end
end

function fields = columns(value)
    fields = table2struct(value, 'ToScalar', true);
    for name = fieldnames(fields)'
        column = fields.(name{1});
        if ~iscolumn(column)
            error('the variable %s has several columns. Select it by itself.', name{1});
        elseif ~isnumeric(column) && ~islogical(column)
            fields.(name{1}) = cellstr(string(column));
        end
    end
end

function found = holds_objects(value, depth)
    if isstruct(value)
        value = struct2cell(value);
    end
    found = is_object(value);
    if iscell(value) && depth < 64
        % One level at a time, since a call for each of 100,000 structs would take seconds.
        value = value(:);
        structs = cellfun('isclass', value, 'struct');
        value = [cellfun(@struct2cell, value(structs), 'UniformOutput', false); value(~structs)];
        cells = cellfun('isclass', value, 'cell');
        others = value(~cells & ~cellfun('isclass', value, 'double') & ...
                       ~cellfun('isclass', value, 'char') & ~cellfun('islogical', value));
        inner = cellfun(@(items) items(:), value(cells), 'UniformOutput', false);
        found = any(cellfun(@is_object, others)) || ...
                (any(cells) && holds_objects(vertcat(inner{:}), depth + 1));
    end
end

function found = is_summary(value)
    found = isstruct(value) && isscalar(value) && isfield(value, 'functray_summary');
end
