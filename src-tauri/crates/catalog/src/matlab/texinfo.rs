//! Texinfo help, as plain text.

/// The ways to call the function, and the rest of the text.
pub fn to_plain(lines: &[&str]) -> (String, String) {
    let (mut usage, mut text) = (String::new(), String::new());
    let mut skipping: Option<&str> = None;
    let mut lines = lines.iter().map(|line| line.strip_prefix(' ').unwrap_or(line));
    while let Some(line) = lines.next() {
        let (command, rest) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
        if let Some(block) = skipping {
            skipping = ((command, rest.trim()) != ("@end", block)).then_some(block);
            continue;
        }
        match command {
            "@tex" | "@iftex" | "@ifhtml" | "@html" | "@ifnotinfo" | "@ignore" | "@macro" => {
                skipping = command.strip_prefix('@');
            }
            "@deftypefn" | "@deftypefnx" => {
                // The first braces hold a category, such as "Function File".
                let mut call = rest.split_once('}').map_or(rest, |(_, call)| call).to_owned();
                while call.ends_with('@') {
                    call.pop();
                    call += lines.next().unwrap_or_default();
                }
                usage += &inline(&call).split_whitespace().collect::<Vec<_>>().join(" ");
                usage.push('\n');
            }
            "@item" | "@itemx" | "@headitem" => text += &format!("- {rest}\n"),
            "@subheading" | "@heading" | "@center" | "@caption" => text += &format!("{rest}\n"),
            _ if is_block_command(command) => {}
            _ => text += &format!("{line}\n"),
        }
    }
    (usage, inline(&text))
}

fn is_block_command(word: &str) -> bool {
    let name = word.strip_prefix('@').filter(|name| !name.is_empty() && *name != "tab");
    name.is_some_and(|name| name.chars().all(|letter| letter.is_ascii_lowercase()))
}

/// What stands before and after the argument of `@command{...}`.
fn surroundings(command: &str) -> (&'static str, &'static str) {
    match command {
        "seealso" => ("See also: ", "."),
        "xref" => ("See ", ""),
        "pxref" => ("see ", ""),
        "dots" | "enddots" => ("...", ""),
        "result" | "expansion" => ("=>", ""),
        "equiv" => ("==", ""),
        "print" => ("-|", ""),
        "error" => ("error->", ""),
        "leq" => ("<=", ""),
        "geq" => (">=", ""),
        "minus" => ("-", ""),
        "tie" => (" ", ""),
        "tab" => ("|", ""),
        "times" => ("x", ""),
        "textdegree" | "deg" => ("°", ""),
        "backslashchar" => ("\\", ""),
        "TeX" => ("TeX", ""),
        "LaTeX" => ("LaTeX", ""),
        "footnote" => (" (", ")"),
        _ => ("", ""),
    }
}

fn inline(texinfo: &str) -> String {
    let mut text = String::new();
    // For each open brace: its command, and where its argument begins in `text`.
    let mut braces: Vec<(&str, usize)> = Vec::new();
    let mut rest = texinfo;
    while let Some(at) = rest.find(['@', '{', '}']) {
        text += &rest[..at];
        let mark = rest.as_bytes()[at];
        rest = &rest[at + 1..];
        if mark == b'{' {
            braces.push(("", text.len()));
        } else if mark == b'}' {
            let Some((command, start)) = braces.pop() else { continue };
            match command {
                // Of `@ref{node,,label}`, a reader needs the label.
                "ref" | "xref" | "pxref" => {
                    let label = text[start..].rfind(',').map_or(0, |comma| comma + 1);
                    text.replace_range(start..start + label, "");
                }
                "anchor" => text.truncate(start),
                _ => text += surroundings(command).1,
            }
        } else {
            let length =
                rest.find(|letter: char| !letter.is_ascii_alphabetic()).unwrap_or(rest.len());
            let command;
            (command, rest) = rest.split_at(length);
            text += surroundings(command).0;
            let mut after = rest.chars();
            match (command, after.next()) {
                ("", Some(letter @ ('@' | '{' | '}' | '.' | '!' | '?' | ' ' | '\n'))) => {
                    text.push(letter)
                }
                ("", Some('*')) => text.push(' '),
                // Accents, and hints on spacing and hyphens.
                ("", _) => {}
                (_, Some('{')) => braces.push((command, text.len())),
                _ => continue,
            }
            rest = after.as_str();
        }
    }
    text + rest
}
