function [file, handle] = functray_lookup(varargin)
    % FUNCTRAY_LOOKUP Finds what a name means to the user's code.
    %   From here no variable, local function or private function of the worker can take its place.
    [file, handle] = deal(which(varargin{1}), str2func(varargin{1}));
end
