function value = held(name, value)
    % HELD Keeps values between calls, where clear all cannot reach them.
    %   With VALUE it stores that. With no output it lets go of the value, if there is one,
    %   and with no NAME of all.
    persistent values
    mlock();
    if isempty(values) || nargin == 0
        values = struct();
    end
    if nargin > 1
        values.(name) = value;
    elseif nargout > 0
        value = values.(name);
    elseif nargin > 0 && isfield(values, name)
        values = rmfield(values, name);
    end
end
