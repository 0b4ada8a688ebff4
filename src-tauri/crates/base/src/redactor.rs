//! Keeps tokens and `env` values out of the history and the log.

use std::{borrow::Cow, collections::BTreeSet, ffi::OsString, sync::LazyLock};

use regex::{Match, Regex};

use crate::Value;

const HIDDEN: &str = "[hidden]";
/// Shorter values, such as the `1` of `DEBUG=1`, are everywhere, and hiding them would hide nothing.
const SHORTEST_VALUE: usize = 6;
/// Where its name says that it is a secret, as for a PIN.
const SHORTEST_SECRET: usize = 4;

/// Of a parameter or a variable. `passband` and `max_tokens` are not among them.
const SECRET_NAME: &str = r"(?i-u:\w*(?:password|passwd|passphrase|secret|token|credentials?|(?:api|access|private)[_-]?key)(?:_\w*)?)";

static IS_SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("^{SECRET_NAME}$")));
static URL_PASSWORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"://[^/\s:@]*:([^/\s]+)@"));

/// Secrets that their surroundings give away. A home with no keychain knows its tokens only so.
static TELLTALE: LazyLock<Regex> = LazyLock::new(|| {
    let in_json = format!(r#""{SECRET_NAME}": ?(?:"((?:[^"\\]|\\.)+)|([0-9]+))"#);
    pattern(&format!("atk-[0-9a-f]+:([0-9a-f]+)|{}|{in_json}", *URL_PASSWORD))
});

/// A home with no keychain takes its `env` values from the environment, where only a name or a URL
/// tells a secret from a path.
static INHERITED: LazyLock<Vec<String>> = LazyLock::new(|| {
    let secret = |(name, value): (OsString, OsString)| {
        let name = name.to_string_lossy().to_uppercase();
        let is_secret =
            ["KEY", "TOKEN", "SECRET", "PASS", "CREDENTIAL"].iter().any(|word| name.contains(word));
        let value = value.into_string().ok()?;
        let secret = if is_secret { Some(value.as_str()) } else { url_password(&value) };
        secret.filter(|secret| secret.len() >= SHORTEST_VALUE).map(str::to_owned)
    };
    std::env::vars_os().filter_map(secret).collect()
});

/// Knows every spelling of every secret.
#[derive(Clone)]
pub struct Redactor(BTreeSet<String>);

impl Redactor {
    /// Takes `env` values by name.
    pub fn new<'a>(variables: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut redactor = Self(BTreeSet::new());
        INHERITED.iter().for_each(|secret| redactor.add(secret));
        for (name, value) in variables {
            let shortest = if is_secret_name(name) || name.ends_with("PIN") {
                SHORTEST_SECRET
            } else {
                SHORTEST_VALUE
            };
            let secrets = url_password(value).into_iter().chain([value]);
            secrets
                .filter(|secret| secret.trim().len() >= shortest)
                .for_each(|secret| redactor.add(secret));
        }
        redactor
    }

    pub fn add(&mut self, secret: &str) {
        // Windows' `echo` pipes a space after the value, which a function may well strip.
        if !secret.trim().is_empty() {
            self.0.extend(spellings(secret.trim()));
        }
    }

    /// Also learns the values of the arguments that are named as secrets, to hide them in a result.
    pub fn with_arguments(&self, json: &str) -> Cow<'_, Self> {
        let mut redactor = Cow::Borrowed(self);
        for found in telltale(json).filter(|found| found.len() >= SHORTEST_SECRET) {
            let text = serde_json::from_str::<String>(&format!("\"{}\"", found.as_str()));
            redactor.to_mut().add(text.as_deref().unwrap_or(found.as_str()));
        }
        redactor
    }

    pub fn redact_value(&self, value: &Value) -> Value {
        let field = |(name, field): &(String, Value)| (self.redact(name), self.redact_value(field));
        match value {
            Value::Text(text) => Value::Text(self.redact(text)),
            Value::List(items) => {
                Value::List(items.iter().map(|item| self.redact_value(item)).collect())
            }
            Value::Record(fields) => Value::Record(fields.iter().map(field).collect()),
            other => other.clone(),
        }
    }

    pub fn redact(&self, text: &str) -> String {
        let known = self.0.iter().flat_map(|secret| text.match_indices(secret));
        let mut spans: Vec<_> = telltale(text)
            .map(|found| (found.start(), found.end()))
            .chain(known.map(|(start, secret)| (start, start + secret.len())))
            .collect();
        // All are found before any is replaced, since they may overlap.
        spans.sort_unstable();
        let (mut clean, mut done) = (String::new(), 0);
        for (start, end) in spans {
            if start >= done {
                clean.extend([&text[done..start], HIDDEN]);
            }
            done = done.max(end);
        }
        clean + &text[done..]
    }
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

fn is_secret_name(name: &str) -> bool {
    IS_SECRET_NAME.is_match(name)
}

fn url_password(text: &str) -> Option<&str> {
    text.contains("://").then(|| Some(URL_PASSWORD.captures(text)?.get(1)?.as_str()))?
}

fn telltale(text: &str) -> impl Iterator<Item = Match<'_>> {
    TELLTALE.captures_iter(text).filter_map(|found| found.iter().skip(1).flatten().next())
}

/// As it is, in JSON, in Python's `json.dumps` and `repr`, and in a URL: error messages hold those.
fn spellings(secret: &str) -> [String; 6] {
    let json = serde_json::Value::from(secret).to_string();
    let json = &json[1..json.len() - 1];
    let ascii_json = json.encode_utf16().map(|unit| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    });
    let url =
        secret.bytes().map(|byte| match byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
            true => char::from(byte).to_string(),
            false => format!("%{byte:02X}"),
        });
    let repr = json.replace("\\\"", "\"");
    [
        secret.into(),
        json.into(),
        ascii_json.collect(),
        repr.replace('\'', "\\'"),
        repr,
        url.collect(),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(values: &[&str], text: &str, expected: &str) {
        let mut redactor = Redactor::new([]);
        values.iter().for_each(|value| redactor.add(value));
        assert_eq!(redactor.redact(text), expected);
    }

    #[test]
    fn a_value_is_hidden_however_a_function_spells_it() {
        for spelling in
            [r#"ä\"'/+"#, r#"ä\\\"'/+"#, r#"\u00e4\\\"'/+"#, r#"ä\\"\'/+"#, "%C3%A4%5C%22%27%2F%2B"]
        {
            check(&[r#"ä\"'/+"#], &format!("<{spelling}>"), "<[hidden]>");
        }
        check(&["key ", " "], "a key.", "a [hidden].");
    }

    #[test]
    fn names_and_urls_give_secrets_away_and_short_values_are_none() {
        let variables = [("DEBUG", "1"), ("RIG_PIN", "4711"), ("DB", "pg://ann:hunter2@lab/x")];
        let redactor = Redactor::new(variables);
        let arguments = r#"{"db_password":"a\"bc","apiKey":7,"passband":"wide","max_tokens":1}"#;
        assert_eq!(
            redactor.redact(arguments),
            r#"{"db_password":"[hidden]","apiKey":[hidden],"passband":"wide","max_tokens":1}"#
        );
        assert_eq!(
            redactor.with_arguments(arguments).redact(r#"1 4711 hunter2 a"bc ftp://bo:pw@host"#),
            "1 [hidden] [hidden] [hidden] ftp://bo:[hidden]@host"
        );
    }

    #[test]
    fn secrets_that_overlap_leave_no_part() {
        check(&["abcd", "cdef", "bc"], "<abcdef>", "<[hidden]>");
        check(&["secret", "d"], "secret, d", "[hidden], [hidden]");
        check(&["2"], "atk-1f:0a2b.", "atk-1f:[hidden].");
    }
}
