function [classes, widths] = array_classes()
    % ARRAY_CLASSES Lists the classes that travel as bytes, in the order of Functray's own list.
    classes = {'double', 'single', 'logical', 'int8', 'int16', 'int32', 'int64', ...
               'uint8', 'uint16', 'uint32', 'uint64'};
    widths = [8, 4, 1, 1, 2, 4, 8, 1, 2, 4, 8];
end
