function ancestors = lineage(value)
    % LINEAGE Gives an object's class and then its bases, each with its file.
    names = {class(value)};
    if isa(value, 'function_handle')
        names = {};
    elseif is_classdef(value)
        names = with_bases(metaclass(value));
    elseif isobject(value) && exist('OCTAVE_VERSION', 'builtin')
        names = [names, feval('__parent_classes__', value)];
    end
    names = names(~strcmp(names, 'handle'));
    ancestors = cellfun(@(name) struct('name', name, 'file', functray_lookup(name)), names, ...
                        'UniformOutput', false);
end

function names = with_bases(about)
    names = {about.Name};
    bases = about.SuperclassList;
    if ~iscell(bases)
        bases = num2cell(bases);
    end
    for k = 1:numel(bases)
        names = [names, with_bases(bases{k})]; %#ok<AGROW>
    end
end
