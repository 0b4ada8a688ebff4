function yes = isobject(~)
    yes = false;
end
