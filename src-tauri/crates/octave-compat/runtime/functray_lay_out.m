function value = functray_lay_out(name, subject, varargin)
    % strip, pad and reverse.
    [texts, form] = functray_texts(subject);
    options = functray_text(varargin{:});
    lengths = functray_inspect('strlength', subject);
    width = max([0, lengths(:)']);
    if strcmp(name, 'pad') && ~isempty(options) && isnumeric(options{1})
        width = options{1};
        options(1) = [];
    end
    defaults = struct('pad', 'right', 'strip', 'both', 'reverse', '');
    side = defaults.(name);
    if ~isempty(options) && any(strcmpi(options{1}, {'left', 'right', 'both'}))
        side = lower(options{1});
        options(1) = [];
    end
    if numel(options) > 1 || ~isempty(options) && functray_inspect('strlength', options{1}) ~= 1
        error('functray:string', '%s takes a side (left, right or both) and one letter.', name);
    end
    for k = find(cellfun('isclass', texts(:)', 'char'))
        switch name
            case 'reverse'
                letters = regexp(texts{k}, '.', 'match');
                texts{k} = ['', letters{end:-1:1}];
            case 'strip'
                texts{k} = stripped(texts{k}, side, options);
            case 'pad'
                texts{k} = padded(texts{k}, max(width - lengths(k), 0), side, [options, {' '}]);
        end
    end
    value = functray_formed(texts, form);
end

function text = stripped(text, side, letter)
    run = '\s+';
    if ~isempty(letter)
        run = ['(?:', any_of(letter), ')+'];
    end
    sides = struct('left', ['\A', run], 'right', [run, '\z'], 'both', ['\A', run, '|', run, '\z']);
    text = regexprep(text, sides.(side), '');
end

function text = padded(text, count, side, letter)
    before = struct('left', count, 'right', 0, 'both', floor(count / 2));
    text = [repmat(letter{1}, 1, before.(side)), text, repmat(letter{1}, 1, count - before.(side))];
end
