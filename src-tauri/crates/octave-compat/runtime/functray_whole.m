function varargout = functray_whole(name, varargin)
    % Octave's functions that take or give a whole list of texts. Each has its own rule.
    given = functray_text(varargin{:});
    gives_strings = isstring(varargin{1});
    switch name
        case 'strcat'
            varargout = {functray_combine('append', varargin{:})};
            return
        case 'num2cell'
            texts = num2cell(functray_texts(varargin{1}), varargin{2:end});
            varargout = {cellfun(@(part) functray_string(part, 'texts'), texts, ...
                                 'UniformOutput', false)};
            return
        case 'regexptranslate'
            gives_strings = isstring(varargin{2});
        case 'strjoin'
            if gives_strings
                given{1} = functray_present(functray_texts(varargin{1}));
            end
        case 'validatestring'
            gives_strings = isstring(varargin{2});
            if gives_strings
                given{2} = cellstr(varargin{2});
            end
    end
    [varargout{1:max(nargout, 1)}] = feval(name, given{:});
    for k = find(gives_strings & ~cellfun('islogical', varargout))
        varargout{k} = functray_string(varargout{k});
    end
end
