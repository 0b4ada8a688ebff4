function [state, is_done] = forget(state, what)
    % FORGET Drops loaded code, since file times are too coarse for the engine to see every edit.
    %   IS_DONE is false if a class remains that must go. loaded.rs describes WHAT.
    is_done = true;
    has_changed = what.all_functions || ~isempty(what.functions);
    if has_changed
        % The current folder may have been deleted and made again.
        evalc('cd(state.home)');
        cellfun(@functray_forget, what.functions);
    end
    if what.all_functions
        clear('functions');
    end
    if state.octave && ~isempty(what.edited_classes)
        % An object keeps the methods that it was made with.
        is_done = ~has_instance(held(), what.edited_classes, 0);
    elseif ~state.octave && ~isempty(what.classes)
        cellfun(@functray_forget, what.classes);
        [~, ~, remaining] = inmem();
        is_done = ~any(ismember(what.classes, remaining));
    end
    for k = 1:numel(state.targets)
        if has_changed || isempty(state.targets{k}.file)
            % If Octave let go of an old constructor later, it would lose the new class with it.
            state.targets{k}.handle = [];
            state.targets{k}.found_from = '';
        end
    end
end

function found = has_instance(value, classes, depth)
    if isstruct(value)
        value = struct2cell(value);
    end
    if iscell(value)
        found = depth < 64 && ...
                any(cellfun(@(part) has_instance(part, classes, depth + 1), value(:)));
    else
        found = any(cellfun(@(name) isa(value, name), classes));
    end
end
