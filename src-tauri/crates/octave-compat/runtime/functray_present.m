function texts = functray_present(texts)
    % Refuses a missing string where its letters are needed.
    if ~iscellstr(texts)
        error('functray:string', 'A <missing> string cannot be converted to char.');
    end
end
