function text = spelled(value)
    % A value as MATLAB code would spell it, so that its class, size and contents all show.
    if ischar(value) && size(value, 1) <= 1
        text = ['''', value, ''''];
    elseif isstruct(value) && isscalar(value)
        pairs = [fieldnames(value), cellfun(@spelled, struct2cell(value), 'UniformOutput', false)]';
        text = ['struct(', strjoin(pairs(:)', ' '), ')'];
    elseif isempty(value) || ndims(value) > 2 || isstruct(value)
        text = [class(value), mat2str(size(value))];
    elseif isnumeric(value) || islogical(value)
        text = mat2str(value, 6);
    elseif ischar(value)
        text = ['[', rows_of(num2cell(value, 2), @spelled), ']'];
    elseif iscell(value)
        text = ['{', rows_of(value, @spelled), '}'];
    elseif isscalar(value)
        text = in_quotes(value);
    else
        text = ['[', rows_of(num2cell(value), @in_quotes), ']'];
    end
    text = strrep(text, newline(), '<newline>');
end

function text = in_quotes(value)
    text = '<missing>';
    if ~ismissing(value)
        text = ['"', char(value), '"'];
    end
end

function text = rows_of(items, spell)
    items = cellfun(spell, items, 'UniformOutput', false);
    rows = cellfun(@(row) strjoin(row, ' '), num2cell(items, 2), 'UniformOutput', false);
    text = strjoin(rows', '; ');
end
