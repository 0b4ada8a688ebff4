function same = eq(left, right)
    [left, right] = functray_compared(left, right);
    same = strcmp(left, right);
end
