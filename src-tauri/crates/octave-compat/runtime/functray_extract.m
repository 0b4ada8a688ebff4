function value = functray_extract(name, subject, bound)
    % extractBefore and extractAfter.
    [texts, form] = functray_texts(subject);
    bounds = for_each_text(bound, texts);
    after = strcmp(name, 'extractAfter');
    for k = find(cellfun('isclass', texts(:)', 'char'))
        text = texts{k};
        if isnumeric(bounds{k})
            at = letter_start(text, bounds{k} + after, form);
        else
            at = first_after(text, bounds{k}, 1) + after * numel(bounds{k});
        end
        if isempty(at)
            texts{k} = [];
        elseif after
            texts{k} = text(at:end);
        else
            texts{k} = text(1:at - 1);
        end
    end
    value = functray_formed(texts, form);
end
