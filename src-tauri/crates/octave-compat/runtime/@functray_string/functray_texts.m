function [texts, form] = functray_texts(value)
    texts = reshape({value.text}, size(value));
    form = 'string';
end
