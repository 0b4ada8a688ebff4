function validator = functray_validator(name)
    % MATLAB's validator of this name, for those that Octave lacks or that must know strings.
    validator = @(value, varargin) validate(name, value, varargin{:});
end

function validate(name, value, varargin)
    is_text = ischar(value) && size(value, 1) <= 1;
    texts = {};
    if is_text
        texts = {value};
    elseif iscellstr(value)
        texts = value(:);
    end
    all_texts = @(test) ~isempty(texts) && all(cellfun(test, texts));
    switch name
        case 'mustBeA'
            classes = cellstr(varargin{1});
            require(any(cellfun(@(type) isa(value, type), classes)) || ...
                    ~isempty(texts) && any(strcmp(classes, 'string')), ...
                    ['of class ', strjoin(classes, ' or ')]);
        case 'mustBeUnderlyingType'
            validate('mustBeA', value, varargin{:});
        case 'mustBeMember'
            must_be_member(value, varargin{1});
        case 'mustBeInRange'
            must_be_in_range(value, varargin{:});
        case 'mustBeText'
            require(is_text || iscellstr(value), 'text');
        case 'mustBeTextScalar'
            require(is_text, 'one piece of text');
        case 'mustBeNonzeroLengthText'
            require(all_texts(@(text) ~isempty(text)), 'text with one or more characters');
        case 'mustBeValidVariableName'
            require(all_texts(@isvarname), 'a valid variable name');
        case 'mustBeFile'
            require(all_texts(@isfile), 'a file that exists');
        case 'mustBeFolder'
            require(all_texts(@isfolder), 'a folder that exists');
        case 'mustBeFloat'
            require(isfloat(value), 'a floating-point array');
        case 'mustBeNonmissing'
            require(~isfloat(value) || ~any(isnan(value(:))), 'free of missing data');
        case 'mustBeScalarOrEmpty'
            require(is_text || numel(value) <= 1, 'a scalar or empty');
        case 'mustBeVector'
            require(is_text || isvector(value) || isempty(value) && ~isempty(varargin), 'a vector');
        case 'mustBeRow'
            require(is_text || isrow(value), 'a row');
        case 'mustBeColumn'
            require(iscolumn(value), 'a column');
        case 'mustBeMatrix'
            require(ismatrix(value), 'a matrix');
    end
end

function must_be_member(value, allowed)
    % Of two texts, one letter may be among the letters of the other. Longer ones are strings.
    if ischar(allowed) && ischar(value) && ~isscalar(value)
        allowed = {allowed};
    end
    comparable = ~iscell(allowed) || ischar(value) || iscellstr(value);
    if iscell(allowed) && ischar(value)
        found = any(strcmp(value, allowed));
    else
        found = comparable && all(ismember(value(:), allowed));
    end
    if ~found
        require(false, ['one of: ', strjoin(cellstr(functray_string(allowed(:).')), ', ')]);
    end
end

function must_be_in_range(value, low, high, varargin)
    open_low = any(ismember(varargin, {'exclusive', 'exclude-lower'}));
    open_high = any(ismember(varargin, {'exclusive', 'exclude-upper'}));
    require((isnumeric(value) || islogical(value)) && isreal(value), 'a real number');
    inside = (value > low | ~open_low & value == low) & (value < high | ~open_high & value == high);
    above = {'at least', 'greater than'};
    below = {'at most', 'less than'};
    require(all(inside(:)), ...
            sprintf('%s %g and %s %g', above{open_low + 1}, low, below{open_high + 1}, high));
end

function require(holds, what)
    if ~holds
        error('functray:badArgument', 'Value must be %s.', what);
    end
end
