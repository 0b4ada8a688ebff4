function varargout = functray_make(name, varargin)
    % The functions that make strings, or turn them into text.
    varargout = varargin;
    switch name
        case 'string'
            if numel(varargin) ~= 1
                error('functray:string', 'On Octave, string takes exactly one input.');
            end
            varargout = {functray_string(varargin{1})};
        case 'strings'
            varargout = {functray_string(repmat({''}, size(zeros(varargin{:}))))};
        case 'missing'
            % NaN is a missing number, and converts to a missing string.
            varargout = {NaN};
        case 'readlines'
            if numel(varargin) ~= 1
                error('functray:string', 'On Octave, readlines takes no options.');
            end
            text = functray_string(fileread(char(varargin{1})));
            varargout = {functray_divide('splitlines', text)};
        case 'convertContainedStringsToChars'
            varargout = functray_text(varargin{:});
        case 'convertStringsToChars'
            strings = cellfun('isclass', varargin, 'functray_string');
            varargout(strings) = functray_text(varargin{strings});
        case 'convertCharsToStrings'
            for k = find(cellfun(@(value) ischar(value) || iscellstr(value), varargin))
                if ischar(varargin{k})
                    varargin{k} = varargin{k}(:)';
                end
                varargout{k} = functray_string(varargin{k});
            end
    end
end
