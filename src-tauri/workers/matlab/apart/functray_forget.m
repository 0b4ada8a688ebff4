function functray_forget(varargin)
    % FUNCTRAY_FORGET Drops a function from memory, even a locked one.
    %   It sees no variable or private function that could be cleared in the function's place.
    try %#ok<TRYNC>
        if mislocked(varargin{1})
            munlock(varargin{1});
        end
    end
    clear(varargin{1});
end
