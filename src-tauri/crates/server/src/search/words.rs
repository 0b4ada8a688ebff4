//! Cuts text into the lower-case words that are indexed and searched for.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Copy, PartialEq)]
enum Script {
    /// Any script that puts spaces between its words.
    Spaced,
    Digit,
    Han,
    Hiragana,
    /// Katakana, Hangul and Thai.
    Syllabic,
    Separator,
}

impl Script {
    fn of(c: char) -> Self {
        match c {
            'a'..='z' | 'A'..='Z' => Self::Spaced,
            '0'..='9' => Self::Digit,
            '\0'..='\x7f' | '・' => Self::Separator,
            '々' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{323af}' => Self::Han,
            '\u{3041}'..='\u{309f}' => Self::Hiragana,
            '\u{30a1}'..='\u{30ff}' | '\u{ac00}'..='\u{d7a3}' | '\u{e01}'..='\u{e4e}' => {
                Self::Syllabic
            }
            _ if c.is_alphanumeric() => Self::Spaced,
            _ => Self::Separator,
        }
    }
}

/// Whether `word` is spelled with letters, and so has forms, prefixes and typos.
pub fn is_spelled(word: &str) -> bool {
    word.starts_with(|c| Script::of(c) == Script::Spaced)
}

/// Calls `visit` with each word of `text`, in order.
///
/// Scripts without spaces give overlapping pairs of characters, which needs no dictionary.
pub fn split(text: &str, mut visit: impl FnMut(&str)) {
    let text = fold(text);
    let mut lower = String::new();
    let mut rest = &*text;
    while let Some(first) = rest.chars().next() {
        let script = Script::of(first);
        let end = rest.find(|c| Script::of(c) != script).unwrap_or(rest.len());
        let run;
        (run, rest) = rest.split_at(end);
        match script {
            Script::Spaced => split_camel_case(run, |part| {
                lower.clear();
                if part.is_ascii() {
                    lower.push_str(part);
                    lower.make_ascii_lowercase();
                } else {
                    lower.push_str(&part.to_lowercase());
                }
                visit(&lower);
            }),
            Script::Digit => visit(run),
            Script::Han => {
                windows(run, 1).for_each(&mut visit);
                windows(run, 2).for_each(&mut visit);
            }
            Script::Hiragana | Script::Syllabic => windows(run, 2).for_each(&mut visit),
            Script::Separator => {}
        }
    }
}

/// Gives full-width and half-width characters their usual form, and drops accents.
pub fn fold(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
    text.nfkd().filter(|c| !is_accent(c)).nfc().collect()
}

/// `readCSVFile` gives `read`, `CSV` and `File`; the plural in `PDFs` stays whole.
fn split_camel_case(run: &str, mut visit: impl FnMut(&str)) {
    let mut start = 0;
    let mut after_capital = true;
    for (at, c) in run.char_indices() {
        let capital = c.is_uppercase();
        if capital && at > 0 {
            let mut following = run[at..].chars().skip(1).map(char::is_lowercase);
            let opens_word = following.next() == Some(true)
                && (following.next() == Some(true) || !run[at + c.len_utf8()..].starts_with('s'));
            if !after_capital || opens_word {
                visit(&run[start..at]);
                start = at;
            }
        }
        after_capital = capital;
    }
    visit(&run[start..]);
}

/// Every stretch of `size` characters.
fn windows(run: &str, size: usize) -> impl Iterator<Item = &str> {
    let bounds = || run.char_indices().map(|(at, _)| at).chain([run.len()]);
    bounds().zip(bounds().skip(size)).map(|(start, end)| &run[start..end])
}
