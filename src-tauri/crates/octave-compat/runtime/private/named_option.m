function value = named_option(given, name, value)
    % The value of a function's only name-value option, or its default.
    given = functray_text(given{:});
    if numel(given) == 2 && ischar(given{1}) && strncmpi(given{1}, name, max(numel(given{1}), 1))
        value = given{2};
    elseif ~isempty(given)
        error('functray:string', 'The only option here is %s, with its value.', name);
    end
end
