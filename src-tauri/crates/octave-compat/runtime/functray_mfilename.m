function name = functray_mfilename(original, option)
    % What mfilename gives in the file that an adapted copy was made from.
    [folder, name] = fileparts(original);
    if nargin > 1 && strcmp(option, 'fullpath')
        name = fullfile(folder, name);
    elseif nargin > 1 && strcmp(option, 'fullpathext')
        name = original;
    end
end
