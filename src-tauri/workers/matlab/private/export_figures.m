function images = export_figures(before, shared, state)
    % EXPORT_FIGURES Gives the figures that are new or changed as PNG in base64, the oldest first.
    %   A tool's own figures are then closed. Those in the shared workspace stay for more work.
    most = 20;
    images = {};
    file = fullfile(state.home, 'figure.png');
    for drawn = fliplr(note_figures(true))
        is_same = @(old) old.handle == drawn.handle;
        old = [];
        if ~isempty(before)
            old = before(arrayfun(is_same, before));
        end
        is_changed = isempty(old) || ~isequaln(old.content, drawn.content);
        if is_changed && ~isempty(drawn.content)
            try
                if numel(images) >= most
                    error('one call returns at most %d figures.', most);
                end
                images{end + 1} = render(drawn.handle, file, state.octave); %#ok<AGROW>
            catch cause
                fprintf('A figure could not be returned: %s\n', cause.message);
            end
        end
        if isempty(old) && ~shared
            delete(drawn.handle);
        end
    end
end

function image = render(handle, name, octave)
    if ~octave
        exportgraphics(handle, name, 'Resolution', 120);
    elseif strcmp(graphics_toolkit(handle), 'gnuplot')
        % Its notes about fonts and Ghostscript are no part of the call's output.
        evalc('print(handle, ''-dpngcairo'', ''-S900,600'', name)');
    else
        print(handle, '-dpng', name);
    end
    file = fopen(name, 'r');
    bytes = fread(file, [1, Inf], '*uint8');
    fclose(file);
    delete(name);
    image = matlab.net.base64encode(bytes);
end
