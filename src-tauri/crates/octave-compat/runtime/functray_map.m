classdef functray_map < containers.Map % mh:ignore_style
    % A containers.Map that takes strings as keys.

    methods

        function map = functray_map(varargin)
            given = functray_text(varargin{:});
            if nargin > 1 && iscell(varargin{2})
                given{2} = varargin{2};
            end
            map@containers.Map(given{:});
        end

        function varargout = subsref(map, steps)
            for k = 1:min(numel(steps), 1 + (steps(1).type(1) == '.'))
                if iscell(steps(k).subs)
                    steps(k).subs = functray_text(steps(k).subs{:});
                end
            end
            [varargout{1:max(nargout, 1)}] = subsref@containers.Map(map, steps);
        end

        function map = subsasgn(map, steps, value)
            if iscell(steps(1).subs)
                steps(1).subs = functray_text(steps(1).subs{:});
            end
            if isstring(value) && strcmp(map.ValueType, 'char')
                value = char(value);
            end
            map = subsasgn@containers.Map(map, steps, value);
        end

        function name = class(~)
            name = 'containers.Map';
        end

    end
end
