function joined = plus(left, right)
    [left, right] = functray_expanded(functray_converted(left), functray_converted(right));
    joined = cell(size(left));
    for k = 1:numel(left)
        if ischar(left{k}) && ischar(right{k})
            joined{k} = [left{k}, right{k}];
        end
    end
    joined = class(struct('text', joined), 'functray_string');
end
