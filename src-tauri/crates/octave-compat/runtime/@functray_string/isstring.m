function yes = isstring(~)
    yes = true;
end
