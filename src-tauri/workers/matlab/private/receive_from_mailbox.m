function message = receive_from_mailbox(state)
    % RECEIVE_FROM_MAILBOX Waits for the next request file, quickly at first and then at ease.
    name = sprintf('%s%srequest-%d', state.home, filesep(), state.served);
    % With pauses turned off, this loop would spin.
    pausing = pause('on');
    looks = 0;
    file = fopen(name, 'r');
    while file < 0 && isfolder(state.home)
        looks = looks + 1;
        pause(min(0.02, looks / 10000));
        file = fopen(name, 'r');
    end
    pause(pausing);
    message = [];
    if file >= 0
        message = fread(file, [1, Inf], '*uint8');
        fclose(file);
    end
end
