function send_to_mailbox(state, message)
    % SEND_TO_MAILBOX Writes the reply file, then marks the end of the call's output.
    file = fopen(sprintf('%s%sreply-%d', state.home, filesep(), state.served), 'w');
    fwrite(file, message, 'uint8');
    fclose(file);
    fprintf('%s!\n', state.marker);
end
