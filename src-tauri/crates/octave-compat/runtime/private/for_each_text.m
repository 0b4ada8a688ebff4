function values = for_each_text(value, texts)
    % A position or a text for each of the texts, from one for all or one each.
    if isnumeric(value)
        values = num2cell(double(value));
    else
        values = functray_present(functray_texts(value));
    end
    if isscalar(values)
        values = repmat(values, size(texts));
    elseif ~size_equal(values, texts)
        error('functray:string', 'Give one value for all of the texts, or one for each.');
    end
end
