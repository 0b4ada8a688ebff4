function texts = cellstr(value)
    texts = functray_texts(value);
    texts(cellfun('isempty', texts)) = {''};
end
