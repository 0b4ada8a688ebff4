function values = functray_text_if(wanted, varargin)
    % What is given to a variable: text for an object, and strings for anything else.
    values = varargin;
    if wanted
        values = functray_text(values{:});
    end
end
