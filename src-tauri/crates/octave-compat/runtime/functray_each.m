function varargout = functray_each(name, varargin)
    % Octave's functions from text to text, run on each string. They give strings for strings.
    switch name
        case {'strrep', 'fullfile'}
            count = numel(varargin);
        otherwise
            count = 1;
    end
    options = functray_text(varargin{count + 1:end});
    if ~any(cellfun('isclass', varargin(1:count), 'functray_string'))
        [varargout{1:max(nargout, 1)}] = feval(name, varargin{1:count}, options{:});
        return
    end

    arrays = cellfun(@functray_texts, varargin(1:count), 'UniformOutput', false);
    % The first round finds the common size, and the second gives it to all.
    for k = [2:count, 2:count]
        [arrays{1}, arrays{k}] = functray_expanded(arrays{1}, arrays{k});
    end
    results = cell(max(nargout, 1), numel(arrays{1}));
    for k = 1:numel(arrays{1})
        texts = cellfun(@(array) array(k), arrays);
        if iscellstr(texts)
            [results{:, k}] = feval(name, texts{:}, options{:});
        end
    end
    for k = 1:size(results, 1)
        varargout{k} = functray_string(reshape(results(k, :), size(arrays{1})), 'texts');
    end
end
