function functray_lend(varargin)
    % Shows these variables of the base workspace to Octave code as text. Those that were lent
    % before get their strings back first, unless that code changed them.
    for loan = reshape(getappdata(0, 'functray_lent'), 1, [])
        if evalin('base', ['exist(''', loan.name, ''', ''var'')']) && ...
           isequaln(evalin('base', loan.name), loan.text)
            assignin('base', loan.name, loan.value);
        end
    end
    lent = struct('name', {}, 'value', {}, 'text', {});
    for name = varargin
        value = evalin('base', name{1});
        if isstring(value) || iscell(value) || isstruct(value)
            text = functray_text(value);
            lent(end + 1) = struct('name', name, 'value', {value}, 'text', text); %#ok<AGROW>
            assignin('base', name{1}, text{1});
        end
    end
    % A persistent variable would be lost if Octave read this file again.
    setappdata(0, 'functray_lent', lent);
end
