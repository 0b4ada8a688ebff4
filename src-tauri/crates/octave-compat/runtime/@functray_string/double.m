function numbers = double(value)
    numbers = zeros(size(value));
    numbers(:) = str2double(cellstr(value));
end
