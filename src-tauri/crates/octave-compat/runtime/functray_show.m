function varargout = functray_show(name, value)
    % disp and func2str, which would otherwise show how the code was adapted.
    if strcmp(name, 'func2str')
        varargout = {as_written(value)};
    elseif isstring(value)
        [varargout{1:nargout}] = disp(value);
    else
        shown = functray_text(value);
        [varargout{1:nargout}] = disp(shown{1});
    end
end

function text = as_written(handle)
    about = functions(handle);
    if isfield(about, 'workspace') && isfield(about.workspace{1}, 'functray_target')
        handle = about.workspace{1}.functray_target;
    end
    text = func2str(handle);
    text = regexprep(text, 'functray_(matlab_|adapted_(0_)?(m[0-9a-f]{16}_)?)', '');
    text = regexprep(text, 'functray_string \(''((?:[^'']|'''')*)''\)', '"$1"');
    wrapped = 'functray_(?:text|call|code|handle) \(((?:[^()]|\((?1)\))*)\)(?: ?\{:\})?';
    while ~isempty(regexp(text, wrapped, 'once'))
        text = regexprep(text, wrapped, '$1');
    end
end
