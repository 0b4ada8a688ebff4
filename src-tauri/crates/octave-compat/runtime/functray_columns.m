function value = functray_columns(value)
    % What a for loop runs over. Octave cannot loop over an object, so the loop is given a struct
    % for each column of a string array, and begins by taking the column out.
    if isstring(value)
        columns = num2cell(functray_texts(value(:, :)), 1);
        columns = cellfun(@(texts) functray_string(texts, 'texts'), columns, ...
                          'UniformOutput', false);
        value = struct('functray_column', columns);
    end
end
