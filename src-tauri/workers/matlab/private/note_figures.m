function figures = note_figures(shared)
    % NOTE_FIGURES Describes the open figures, so that those which a call changes can be told.
    handles = get(0, 'Children');
    figures = struct('handle', {}, 'content', {});
    for k = 1:numel(handles)
        parts = findall(get(handles(k), 'Children'));
        figures(k).handle = handles(k);
        figures(k).content = arrayfun(@get, parts, 'UniformOutput', false);
    end
    if ~shared
        % A tool must not draw over the figure that evaluated code is working on.
        set(0, 'CurrentFigure', []);
    end
end
