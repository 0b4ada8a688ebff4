//! A config file's text, changed one key at a time so that every other byte stays.
//!
//! The parsers only say where things are, because their own editors change more than is asked.
//! `toml_edit` changes line ends and the order of dotted keys. The CST of `jsonc-parser` deletes
//! the comments beside a key that it removes, drops blank lines, and breaks up one-line objects.

mod braces;
mod json;
#[cfg(test)]
pub mod samples;
#[cfg(test)]
mod tests;
mod toml;

use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Json,
    /// JSON with comments and trailing commas.
    Jsonc,
    Toml,
}

/// Why a file cannot be edited, with the line where there is one.
pub type Cause = String;

const BOM: &str = "\u{feff}";

#[derive(Clone, Debug)]
pub struct Document {
    syntax: Syntax,
    bom: &'static str,
    text: String,
    value: Value,
}

impl Document {
    pub fn parse(syntax: Syntax, text: &str) -> Result<Self, Cause> {
        let (bom, text) = text.strip_prefix(BOM).map_or(("", text), |rest| (BOM, rest));
        let value = match syntax {
            Syntax::Toml => toml::parse(text),
            _ => json::parse(text, syntax),
        }?;
        Ok(Self { syntax, bom, text: text.to_owned(), value })
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.bom, self.text)
    }

    pub fn get(&self, path: &[&str]) -> Option<&Value> {
        path.iter().try_fold(&self.value, |value, key| value.get(key))
    }

    /// Makes `path` hold `wanted`, touching only the keys that differ.
    pub fn put(&mut self, path: &[&str], wanted: &Value) -> Result<(), Cause> {
        for parent in (1..path.len()).map(|depth| &path[..depth]) {
            if self.get(parent).is_some_and(|value| !value.is_object()) {
                return Err(format!("`{}` holds no table of servers", parent.join(".")));
            }
        }
        match (self.get(path).cloned(), wanted) {
            (Some(held), _) if held == *wanted => Ok(()),
            (Some(Value::Object(held)), Value::Object(wanted)) => {
                // Additions go first: a TOML table made of dotted keys vanishes with its last one.
                for (key, value) in wanted {
                    self.put(&[path, &[key]].concat(), value)?;
                }
                let mut unwanted = held.keys().filter(|key| !wanted.contains_key(*key));
                unwanted.try_for_each(|key| self.remove(&[path, &[key]].concat()))
            }
            _ => self.edit(match self.syntax {
                Syntax::Toml => toml::set(&self.text, path, wanted),
                syntax => json::set(&self.text, syntax, path, wanted),
            }?),
        }
    }

    pub fn remove(&mut self, path: &[&str]) -> Result<(), Cause> {
        // JSON may repeat a key, and TOML may spread a table over several places.
        while let Some(text) = match self.syntax {
            Syntax::Toml => toml::remove_one(&self.text, path),
            syntax => json::remove_one(&self.text, syntax, path),
        }? {
            self.edit(text)?;
        }
        Ok(())
    }

    /// Text that does not parse never becomes the document, so it never reaches a file.
    fn edit(&mut self, text: String) -> Result<(), Cause> {
        *self = Self { bom: self.bom, ..Self::parse(self.syntax, &text)? };
        Ok(())
    }
}

/// `value`, inside one object for each key of `path`.
fn nest(path: &[&str], value: &Value) -> Value {
    path.iter().rfold(value.clone(), |inner, key| serde_json::json!({ *key: inner }))
}

fn splice(text: &str, range: std::ops::Range<usize>, new: &str) -> String {
    [&text[..range.start], new, &text[range.end..]].concat()
}

fn newline_of(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |newline| newline + 1)
}

/// Where the line that holds `at` ends, before its line break.
fn line_end(text: &str, at: usize) -> usize {
    at + text[at..].find(['\r', '\n']).unwrap_or(text.len() - at)
}

fn indent_at(text: &str, at: usize) -> &str {
    let line = &text[line_start(text, at)..at];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn without_last_newline(text: &str) -> &str {
    text.strip_suffix("\r\n").or_else(|| text.strip_suffix('\n')).unwrap_or(text)
}
