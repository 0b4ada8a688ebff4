function different = ne(left, right)
    different = ~eq(left, right);
end
