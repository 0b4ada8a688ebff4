function names = property_names(value)
    % PROPERTY_NAMES Gives an object's public properties. A class of the old kind declares none.
    names = {};
    if is_classdef(value)
        names = reshape(properties(value), 1, []);
    end
end
