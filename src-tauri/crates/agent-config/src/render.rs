//! Entries as the user sees them. Nothing else of a file is shown, since it may hold other secrets.

use functray_base::{Result, TOKEN_HEADER};
use serde_json::{Value, json};
use similar::algorithms::{Capture, lcs};

use super::{
    entry::{Entry, NAME, TOKEN_VARIABLE, token_in},
    layer::{Contents, Layer},
};

const MASK: &str = "********";

/// A file of the layer's kind with nothing but this entry.
pub fn entry_only(layer: &Layer, keys: Option<&Value>) -> Result<String> {
    Ok(layer.parse(None)?.with_keys(keys)?.text().unwrap_or_default())
}

/// Every line of the two entries, after `-`, `+` or a space.
pub fn diff(current: &Contents, new: &Value) -> Result<String> {
    let old = current.keys().map(|old| masked(old, new));
    let old = entry_only(current.layer, old.as_ref())?;
    let new = entry_only(current.layer, Some(&masked(new, new)))?;
    if old == new {
        return Ok(String::new());
    }
    // `TextDiff` would build all of the library's algorithms into the program.
    let (old, new) = (Vec::from_iter(old.lines()), Vec::from_iter(new.lines()));
    let mut steps = Capture::new();
    let Ok(()) = lcs::diff(&mut steps, &old, 0..old.len(), &new, 0..new.len());
    let changes = steps.ops().iter().flat_map(|step| step.iter_changes(&old, &new));
    Ok(changes.map(|change| format!("{}{}\n", change.tag(), change.value())).collect())
}

/// Hides every header and variable, the user's own too, and tells an outgoing one from its replacement.
fn masked(keys: &Value, new: &Value) -> Value {
    let mut keys = keys.clone();
    for (table, values) in keys.as_object_mut().into_iter().flatten() {
        if table == "bearer_token" {
            *values = MASK.into();
        }
        for word in values.as_array_mut().into_iter().flatten() {
            if let Some((id, _)) = word
                .as_str()
                .and_then(|text| text.rsplit_once(':'))
                .filter(|(id, _)| id.contains("atk-"))
            {
                *word = format!("{id}:{MASK}").into();
            }
        }
        for (name, value) in values.as_object_mut().into_iter().flatten() {
            if value.as_str().is_some_and(|text| !text.contains(TOKEN_VARIABLE)) {
                let id = token_in(value).and_then(|token| token.split_inclusive(':').next());
                let age = if new[table][name] == *value { "" } else { " (old)" };
                *value = format!("{}{MASK}{age}", id.unwrap_or_default()).into();
            }
        }
    }
    keys
}

/// The shape that most other clients read.
pub fn generic_snippet(entry: &Entry) -> String {
    let keys = match entry {
        Entry::Stdio { command, args } => json!({ "command": command, "args": args }),
        Entry::Http { url, .. } => {
            let variable = format!("${{{TOKEN_VARIABLE}}}");
            json!({ "url": url, "headers": { TOKEN_HEADER: entry.secret().unwrap_or(&variable) } })
        }
    };
    format!("{:#}\n", json!({ "mcpServers": { NAME: keys } }))
}
