function varargout = functray_refuse(name, varargin) %#ok<STOUT>
    % What a string cannot do.
    uses = struct('logical', 'as a condition', 'subsindex', 'as an index');
    use = ['with ', name];
    if isfield(uses, name)
        use = uses.(name);
    end
    error('functray:string', 'A string cannot be used %s.', use);
end
