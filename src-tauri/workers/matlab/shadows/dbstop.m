function dbstop(varargin)
    % DBSTOP Does nothing, since the debugger would wait for ever.
    warning('functray:noDebugger', 'dbstop is ignored in a tool call.');
end
