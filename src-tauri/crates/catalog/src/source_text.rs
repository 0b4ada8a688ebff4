//! The text of a user's source file, in the encoding that the file itself states, or else UTF-8.
//! An encoding is never guessed.

use std::{io, path::Path, sync::LazyLock};

use functray_base::{
    Problem,
    files::{self, has_extension},
    text::{self, Decoded, Encoding, UTF_8},
};
use functray_matlab_syntax::first_line_of_non_ascii_code;
use regex::bytes::Regex;

#[derive(Debug)]
pub enum Unreadable {
    Io(io::Error),
    /// The engine would misread the file, or nobody can tell what its letters are.
    Encoding(Problem),
}

/// In a `.m` file whose only invalid bytes are in comments, each letter outside ASCII becomes U+FFFD.
pub fn read(file: &Path) -> Result<String, Unreadable> {
    let bytes = files::read_bytes(file).map_err(Unreadable::Io)?;
    checked_text(file, &bytes).map_err(Unreadable::Encoding)
}

/// The text as far as it can be shown, whether or not it can be served.
pub(crate) fn decode(file: &Path, bytes: &[u8]) -> Decoded {
    text::decode(bytes, coding_line(file, bytes).and_then(python_codec).unwrap_or(UTF_8))
}

fn checked_text(file: &Path, bytes: &[u8]) -> Result<String, Problem> {
    const SAVE_AS_UTF_8: &str = "Save the file as UTF-8.";
    let Decoded { text, encoding, is_malformed } = decode(file, bytes);
    let is_code = has_extension(file, "m") || has_extension(file, "py");
    let refusal = |cause: String, fix, line| Err(Problem::new(file, cause, fix).at(line));

    if text.contains('\0') {
        let cause = "The file's encoding is not UTF-8: it has zero bytes, as UTF-16 and UTF-32 do.";
        return refusal(cause.into(), SAVE_AS_UTF_8, line_of(&text, '\0'));
    }
    if is_code && !encoding.is_ascii_compatible() {
        let cause = format!("The file's encoding is {}, which code cannot have.", encoding.name());
        return refusal(cause, SAVE_AS_UTF_8, 1);
    }
    if let Some(codec) = coding_line(file, bytes)
        && python_codec(codec).is_none()
        && let Some(letter) = text.chars().find(|letter| !letter.is_ascii())
    {
        let cause = format!("Functray cannot read this line in the stated encoding, `{codec}`.");
        let fix = "Save the file as UTF-8, without its coding line.";
        return refusal(cause, fix, line_of(&text, letter));
    }
    if !is_malformed {
        return Ok(text);
    }

    let cause = format!(
        "The file's encoding is not {}, so the letters on this line are ambiguous: they may be \
         Windows-1252, Shift-JIS, GBK or another.",
        encoding.name()
    );
    let first_invalid_line = line_of(&text, char::REPLACEMENT_CHARACTER);
    if has_extension(file, "py") {
        let fix = "Save the file as UTF-8, or name its encoding in a first line such as \
                   `# coding: cp1252`.";
        return refusal(cause, fix, first_invalid_line);
    }
    if !has_extension(file, "m") {
        return refusal(cause, SAVE_AS_UTF_8, first_invalid_line);
    }
    // Many letters of GBK and Shift-JIS are also valid UTF-8, so none outside ASCII is trusted.
    match first_line_of_non_ascii_code(&text) {
        Some(line) => refusal(cause, SAVE_AS_UTF_8, line),
        None => Ok(text.replace(|letter: char| !letter.is_ascii(), "\u{fffd}")),
    }
}

fn line_of(text: &str, letter: char) -> usize {
    1 + text.chars().take_while(|&it| it != letter).filter(|&it| it == '\n').count()
}

/// The codec that a Python file names in one of its first two lines, as PEP 263 defines it.
fn coding_line<'a>(file: &Path, bytes: &'a [u8]) -> Option<&'a str> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?-u)\A(?:[ \t\f]*(?:#.*)?\r?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let found = has_extension(file, "py").then(|| LINE.captures(bytes))??;
    str::from_utf8(found.get(1)?.as_bytes()).ok()
}

/// Python spells some encodings differently from the Encoding Standard.
fn python_codec(name: &str) -> Option<&'static Encoding> {
    let name = name.to_ascii_lowercase().replace('_', "-");
    let label = match name.replace('-', "").as_str() {
        // The Encoding Standard takes ASCII to mean Windows-1252.
        "ascii" | "usascii" => return None,
        "cp932" => "shift_jis",
        "cp936" => "gbk",
        "cp949" => "euc-kr",
        "cp950" => "big5",
        "eucjp" => "euc-jp",
        "macroman" => "macintosh",
        _ if name.starts_with("utf-8") => "utf-8",
        _ if name == "latin-1" || name.starts_with("latin-1-") => "latin1",
        _ => &name,
    };
    Encoding::for_label_no_replacement(label.as_bytes())
}
