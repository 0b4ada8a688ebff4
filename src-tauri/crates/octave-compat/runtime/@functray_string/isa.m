function yes = isa(value, name)
    if isstring(value)
        yes = strcmp(name, 'string');
    else
        yes = isa(value, char(name));
    end
end
