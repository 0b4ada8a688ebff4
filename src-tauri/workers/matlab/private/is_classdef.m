function found = is_classdef(value)
    % IS_CLASSDEF Tells an object of a classdef class from one that class() made of a struct.
    try
        found = ~isempty(metaclass(value));
    catch
        found = false;
    end
end
