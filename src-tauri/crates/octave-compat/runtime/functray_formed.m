function value = functray_formed(texts, form)
    % The reverse of functray_texts. Only a string can be missing.
    if strcmp(form, 'string')
        value = functray_string(texts, 'texts');
        return
    end
    texts(cellfun('isempty', texts)) = {''};
    value = texts;
    if strcmp(form, 'char')
        value = texts{1};
    end
end
