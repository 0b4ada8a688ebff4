function text = functray_rows(value)
    % The lines that show a string array.
    texts = functray_texts(value);
    present = cellfun('isclass', texts, 'char');
    texts(present) = strcat('"', texts(present), '"');
    texts(~present) = {'<missing>'};
    texts = texts(:, :)';
    text = '';
    if ~isempty(texts)
        text = sprintf([repmat('    %s', 1, size(texts, 1)), '\n'], texts{:});
    end
end
