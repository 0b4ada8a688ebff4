function name = class(~)
    name = 'string';
end
