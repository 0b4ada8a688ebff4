//! Keeps tokens and `env` values out of the history and the log.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;

const HIDDEN: &str = "[hidden]";

/// A home with no keychain takes its `env` values from the environment, where only a name tells a
/// secret from a path.
static INHERITED: LazyLock<Vec<String>> = LazyLock::new(|| {
    let is_secret = |name: &str| {
        ["KEY", "TOKEN", "SECRET", "PASS", "CREDENTIAL"].iter().any(|word| name.contains(word))
    };
    let secret =
        std::env::vars_os().filter(|(name, _)| is_secret(&name.to_string_lossy().to_uppercase()));
    secret
        .filter_map(|(_, value)| value.into_string().ok())
        .filter(|value| value.len() >= 6)
        .collect()
});

/// Knows every spelling of every secret.
pub struct Redactor(BTreeSet<String>);

impl Redactor {
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a str>) -> Self {
        // Windows' `echo` pipes a space after the value, which a function may well strip.
        let secrets = secrets.into_iter().map(str::trim);
        let secrets = secrets.filter(|secret| !secret.is_empty());
        Self(secrets.chain(INHERITED.iter().map(String::as_str)).flat_map(spellings).collect())
    }

    pub fn redact(&self, text: &str) -> String {
        // A home with no keychain knows its tokens by their form alone.
        static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new("atk-[0-9a-f]+:([0-9a-f]+)").expect("the pattern is valid")
        });

        let suspects = text.contains("atk-").then(|| TOKEN.captures_iter(text));
        let tokens = suspects.into_iter().flatten().filter_map(|found| found.get(1));
        let known = self.0.iter().flat_map(|secret| text.match_indices(secret));
        let mut spans: Vec<_> = tokens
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
        assert_eq!(Redactor::new(values.iter().copied()).redact(text), expected);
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
    fn secrets_that_overlap_leave_no_part() {
        check(&["abcd", "cdef", "bc"], "<abcdef>", "<[hidden]>");
        check(&["secret", "d"], "secret, d", "[hidden], [hidden]");
        check(&["2"], "atk-1f:0a2b.", "atk-1f:[hidden].");
    }
}
