function given = functray_script(script)
    % The inputs of run. A script that is named at run time is not adapted, so it is checked.
    file = char(script);
    given = {file};
    found = file;
    if ~isfile(found)
        found = file_in_loadpath({file, [file, '.m']});
    end
    if ~isempty(found)
        functray_code(fileread(found));
    end
end
