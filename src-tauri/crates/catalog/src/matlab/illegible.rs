//! Keeps the letters of a comment that could not be decoded away from agents.

use functray_base::JsonObject;
use functray_matlab_syntax::Syntax;
use serde_json::Value;

use super::help::Help;

const UNDECODED: char = char::REPLACEMENT_CHARACTER;

/// Puts `…` for each word with such a letter: what is left of `µm` would mislead. Returns the line
/// of the first such comment, if anything that agents see has changed.
pub fn elide(
    syntax: &Syntax,
    name: &str,
    help: &mut Help,
    schema: &mut JsonObject,
) -> Option<usize> {
    let first = syntax.comments.iter().find(|comment| comment.text.contains(UNDECODED))?;
    let properties = schema.get_mut("properties")?.as_object_mut()?.values_mut();
    let descriptions = properties.filter_map(|property| match property.get_mut("description") {
        Some(Value::String(description)) => Some(description),
        _ => None,
    });
    let mut changed = help.category.take_if(|category| category.contains(UNDECODED)).is_some();
    let texts = descriptions.chain([&mut help.title, &mut help.description]);
    for text in texts.filter(|text| text.contains(UNDECODED)) {
        *text = text.split_inclusive(char::is_whitespace).map(elided_word).collect();
        changed = true;
    }
    if changed && !help.title.contains(char::is_alphanumeric) {
        help.title = name.to_owned();
    }
    changed.then_some(first.line)
}

/// `word` ends with the space that follows it.
fn elided_word(word: &str) -> String {
    match word.contains(UNDECODED) {
        true => word.replacen(word.trim_end(), "…", 1),
        false => word.to_owned(),
    }
}
