//! Values that arrive spelled as strings, as agents often send them and as engineers type them.

use functray_base::non_finite;
use serde_json::{Number, Value as Json};

/// What the text stands for if it is no text. NaN and the infinities stay strings, as in JSON.
pub fn parse(text: &str) -> Option<Json> {
    let text = text.trim();
    match serde_json::from_str(text) {
        Ok(Json::String(_)) => None,
        Ok(json) => Some(json),
        Err(_) => match text.to_lowercase().as_str() {
            "true" => Some(true.into()),
            "false" => Some(false.into()),
            _ => number(text).or_else(|| matrix(text)),
        },
    }
}

/// Also `.5`, `5.`, `+5`, `007` and `inf`, which JSON does not allow.
fn number(text: &str) -> Option<Json> {
    if let Ok(whole) = text.parse::<i64>() {
        return Some(whole.into());
    }
    let float = text.parse::<f64>().ok()?;
    let is_spelling = |name: &&str| {
        non_finite(name).is_some_and(|it| it == float || it.is_nan() && float.is_nan())
    };
    let by_name = || ["NaN", "Inf", "-Inf"].into_iter().find(is_spelling).map(Json::from);
    Number::from_f64(float).map(Json::from).or_else(by_name)
}

/// MATLAB's `[1 2; 3 4]`.
fn matrix(text: &str) -> Option<Json> {
    let inside = text.strip_prefix('[')?.strip_suffix(']')?;
    let row = |row: &str| -> Option<Json> {
        let items = row.split(|letter: char| letter == ',' || letter.is_whitespace());
        items.filter(|item| !item.is_empty()).map(number).collect()
    };
    let rows = inside.split([';', '\n']).filter(|row| !row.trim().is_empty());
    let mut rows: Vec<_> = rows.map(row).collect::<Option<_>>()?;
    if rows.len() == 1 { rows.pop() } else { Some(rows.into()) }
}
