function yes = functray_compare(name, varargin)
    % The comparisons other than == and ~=.
    switch name
        case {'lt', 'le', 'gt', 'ge'}
            ranks = functray_ranks(varargin);
            yes = feval(name, ranks{:});
        case {'isequal', 'isequaln'}
            yes = all(cellfun(@is_text, varargin));
            if yes
                ranks = functray_ranks(varargin);
                yes = feval(name, ranks{:});
            end
        otherwise
            yes = false;
            if is_text(varargin{1}) && is_text(varargin{2})
                yes = feval(name, functray_converted(varargin{1}), ...
                            functray_converted(varargin{2}), varargin{3:end});
            elseif iscell(varargin{1}) || iscell(varargin{2})
                given = functray_text(varargin{:});
                yes = feval(name, given{:});
            end
    end
end

function yes = is_text(value)
    yes = ischar(value) || iscellstr(value) || isstring(value);
end
