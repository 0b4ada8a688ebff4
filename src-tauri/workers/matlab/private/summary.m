function marked = summary(value, varargin)
    % SUMMARY Gives the value's class and size with these further fields, marked for tape.rs.
    fields.class = strrep(class(value), 'functray_', '');
    fields.size = num2cell(size(value));
    for k = 1:2:numel(varargin)
        fields.(varargin{k}) = varargin{k + 1};
    end
    marked.functray_summary = fields;
end
