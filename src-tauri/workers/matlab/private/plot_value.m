function plot_value(value)
    % PLOT_VALUE Draws a vector or a narrow matrix as lines, and a wider one as an image.
    if ~(isnumeric(value) || islogical(value)) || isobject(value) || ndims(value) > 3
        error('Only numbers can be plotted. Select a vector or a matrix.');
    end
    figure();
    is_complex = ~isreal(value);
    if is_complex
        value = abs(value);
    end
    if ~ismatrix(value)
        image(value);
    elseif min(size(value)) > 10
        imagesc(double(full(value)));
        colorbar();
    else
        if size(value, 1) < size(value, 2)
            value = value';
        end
        [positions, value] = envelope(double(full(value)));
        plot(positions, value);
        grid('on');
    end
    if is_complex
        title('Magnitude');
    end
end

function [positions, lines] = envelope(lines)
    % A million points take long to draw, and look the same as the extremes of each pixel.
    [count, width] = size(lines);
    span = ceil(count / 2000);
    positions = (1:count)';
    if span > 2
        spans = ceil(count / span);
        lines(end + 1:span * spans, :) = NaN;
        lines = reshape(lines, span, spans, width);
        lines = reshape([min(lines, [], 1); max(lines, [], 1)], [], width);
        positions = repelem((1:span:count)', 2, 1);
    end
end
