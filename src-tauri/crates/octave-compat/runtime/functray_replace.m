function value = functray_replace(name, subject, old, new)
    % replace, erase, insertBefore and insertAfter.
    [texts, form] = functray_texts(subject);
    if strcmp(name, 'erase')
        new = '';
    end
    if strncmp(name, 'insert', 6)
        old = for_each_text(old, texts);
        new = for_each_text(new, texts);
    else
        old = functray_present(functray_texts(old));
        new = functray_texts(new);
        if isscalar(new)
            new = repmat(new, size(old));
        elseif ~size_equal(old, new)
            error('functray:string', 'Give one replacement, or one for each text to replace.');
        end
    end
    for k = find(cellfun('isclass', texts(:)', 'char'))
        if ~strncmp(name, 'insert', 6)
            texts{k} = replaced(texts{k}, old, new);
        elseif isnumeric(old{k})
            at = letter_start(texts{k}, old{k} + strcmp(name, 'insertAfter'), form);
            texts{k} = [texts{k}(1:at - 1), new{k}, texts{k}(at:end)];
        elseif strcmp(name, 'insertAfter')
            texts{k} = replaced(texts{k}, old(k), {[old{k}, new{k}]});
        else
            texts{k} = replaced(texts{k}, old(k), {[new{k}, old{k}]});
        end
    end
    value = functray_formed(texts, form);
end

function text = replaced(text, old, new)
    [pieces, found] = cut_at(text, any_of(old));
    found(cellfun('isempty', found)) = {''};
    for k = 1:numel(found)
        replacement = new{find(strcmp(old, found{k}), 1)};
        if ~ischar(replacement)
            text = [];
            return
        end
        pieces{2, k} = replacement;
    end
    pieces(cellfun('isempty', pieces)) = {''};
    text = [pieces{:}];
end
