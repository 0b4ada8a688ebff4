function varargout = functray_validate(name, value, varargin)
    % MATLAB's validators that Octave lacks, or that must know strings.
    varargout = {};
    options = functray_text(varargin{:});
    is_row = ischar(value) && size(value, 1) <= 1;
    is_text = is_row || iscellstr(value) || isstring(value);
    all_texts = @(test) is_text && (is_row || ~isempty(value)) && ...
        all(cellfun(@(text) ischar(text) && test(text), reshape(functray_texts(value), 1, [])));
    switch name
        case {'mustBeA', 'mustBeUnderlyingType'}
            classes = cellstr(options{1});
            require(any(cellfun(@(type) isa(value, type), classes)), ...
                    ['of class ', strjoin(classes, ' or ')]);
        case 'mustBeMember'
            must_be_member(value, varargin{1});
        case 'mustBeInRange'
            must_be_in_range(value, options{:});
        case 'mustBeText'
            require(is_text, 'text');
        case 'mustBeTextScalar'
            require(is_row || isstring(value) && isscalar(value), 'one piece of text');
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
            require(~(isfloat(value) || isstring(value)) || ...
                    ~functray_inspect('anymissing', value), 'free of missing data');
        case 'mustBeScalarOrEmpty'
            require(numel(value) <= 1, 'a scalar or empty');
        case 'mustBeVector'
            require(isvector(value) || isempty(value) && ~isempty(varargin), 'a vector');
        case 'mustBeRow'
            require(isrow(value), 'a row');
        case 'mustBeColumn'
            require(iscolumn(value), 'a column');
        case 'mustBeMatrix'
            require(ismatrix(value), 'a matrix');
    end
end

function must_be_member(value, allowed)
    is_text = @(side) ischar(side) || iscellstr(side) || isstring(side);
    if is_text(value) && is_text(allowed) && ~(ischar(value) && ischar(allowed))
        found = ismember(functray_string(value), allowed);
    else
        found = is_text(value) == is_text(allowed) && all(ismember(value(:), allowed));
    end
    if ~all(found(:))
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
