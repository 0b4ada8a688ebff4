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
    if ~state.octave && ~isempty(what.classes)
        cellfun(@functray_forget, what.classes);
        [~, ~, remaining] = inmem();
        is_done = ~any(ismember(what.classes, remaining));
    end
    for k = 1:numel(state.targets)
        if has_changed || isempty(state.targets{k}.file)
            state.targets{k}.found_from = '';
        end
    end
end
