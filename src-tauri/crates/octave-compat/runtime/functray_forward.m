function varargout = functray_forward(name, varargin)
    % Calls Octave's function with text in place of strings, except those that it only holds.
    switch name
        case 'struct'
            held = 2:2:numel(varargin);
        case 'setfield'
            held = [1, numel(varargin)];
        case {'assignin', 'setappdata'}
            held = 3;
        case {'getfield', 'isfield', 'rmfield', 'orderfields', 'cell2struct', 'validateattributes'}
            held = 1;
        otherwise
            held = [];
    end
    given = varargin;
    others = true(size(given));
    others(held) = false;
    given(others) = functray_text(given{others});
    if strcmp(name, 'validateattributes')
        for k = 1 + find(cellfun('isclass', given(2:3), 'char'))
            given{k} = given(k);
        end
    end
    [varargout{1:nargout}] = builtin(name, given{:});
end
