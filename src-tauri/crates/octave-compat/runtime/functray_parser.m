classdef functray_parser < inputParser % mh:ignore_style
    % An inputParser that takes strings as names, and leaves them strings as values.

    methods

        function addRequired(parser, name, varargin)
            parser.positional = parser.positional + 1;
            addRequired@inputParser(parser, char(name), varargin{:});
        end

        function addOptional(parser, name, varargin)
            parser.positional = parser.positional + 1;
            addOptional@inputParser(parser, char(name), varargin{:});
        end

        function addParameter(parser, name, varargin)
            parser.option_names{end + 1} = char(name);
            addParameter@inputParser(parser, char(name), varargin{:});
        end

        function parse(parser, varargin)
            % The name-value pairs come last.
            for k = numel(varargin) - 1:-2:1
                name = varargin{k};
                if isstring(name) && isscalar(name) && ...
                   (parser.KeepUnmatched && k > parser.positional || ...
                    any(strcmpi(name, parser.option_names)))
                    varargin{k} = char(name);
                end
            end
            parse@inputParser(parser, varargin{:});
        end

        function name = class(~)
            name = 'inputParser';
        end

    end

    properties (Hidden)
        % How many of the parameters are passed by position.
        positional = 0
        option_names = {}
    end
end
