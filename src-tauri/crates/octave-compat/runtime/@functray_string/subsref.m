function varargout = subsref(value, steps)
    if steps(1).type(1) == '.'
        error('functray:string', 'A string has no fields. Call %s as a function.', steps(1).subs);
    end
    texts = reshape({value.text}, size(value));
    texts = texts(steps(1).subs{:});
    if steps(1).type(1) == '('
        varargout = {class(struct('text', texts), 'functray_string')};
    else
        varargout = functray_present(texts(:)');
    end
    if ~isscalar(steps)
        varargout = {subsref(varargout{:}, steps(2:end))};
    end
end
