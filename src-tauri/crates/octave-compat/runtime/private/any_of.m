function expression = any_of(texts)
    % A regular expression for any one of these texts, which tries them in order.
    if isempty(texts)
        expression = '(?!)';
    else
        escaped = regexprep(texts(:)', '([][(){}.*+?^$|\\])', '\\$1');
        expression = ['(?:', strjoin(escaped, '|'), ')'];
    end
end
