function varargout = functray_by_rank(name, varargin)
    % Functions that only order, select or move items. They are run on the ranks of the strings.
    count = 1;
    returned = 1;
    switch name
        case {'union', 'intersect', 'setdiff', 'setxor'}
            count = 2;
        case 'ismember'
            count = 2;
            returned = 0;
        case 'issorted'
            returned = 0;
        case {'meshgrid', 'ndgrid'}
            count = numel(varargin);
            returned = max(nargout, 1);
    end
    arrays = varargin(1:count);
    options = functray_text(varargin{count + 1:end});
    if ~any(cellfun('isclass', arrays, 'functray_string'))
        [varargout{1:max(nargout, 1)}] = feval(name, arrays{:}, options{:});
        return
    end

    [ranks, sorted] = functray_ranks(arrays);
    if strcmp(name, 'unique') && ~any(ismember(options, {'stable', 'first', 'last'}))
        options{end + 1} = 'first';
    end
    [varargout{1:max(nargout, 1)}] = feval(name, ranks{:}, options{:});
    for k = 1:returned
        found = varargout{k};
        found(isnan(found)) = numel(sorted) + 1;
        texts = [sorted, {[]}];
        varargout{k} = functray_string(reshape(texts(found), size(found)), 'texts');
    end
    if strcmp(name, 'unique')
        varargout(2:end) = cellfun(@(at) at(:), varargout(2:end), 'UniformOutput', false);
    end
end
