function value = held(name, value)
    % HELD Keeps values between calls, where clear all cannot reach them.
    %   With VALUE it stores that. Otherwise it gives the value, or with no output lets go of it.
    %   With no NAME it does so for all.
    persistent values
    mlock();
    if isempty(values) || nargin + nargout == 0
        values = struct();
    end
    if nargin == 0
        value = values;
    elseif nargin > 1
        values.(name) = value;
    elseif nargout > 0
        value = values.(name);
    elseif isfield(values, name)
        values = rmfield(values, name);
    end
end
