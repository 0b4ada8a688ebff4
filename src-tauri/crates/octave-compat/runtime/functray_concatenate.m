function value = functray_concatenate(name, varargin)
    % horzcat, vertcat and cat.
    first = 1 + strcmp(name, 'cat');
    for k = first:numel(varargin)
        varargin{k} = functray_converted(varargin{k});
    end
    value = functray_string(feval(name, varargin{:}), 'texts');
end
