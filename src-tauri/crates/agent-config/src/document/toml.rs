use std::ops::Range;

use serde_json::Value;
use toml_edit::{Document, Item, Key, Table, TableLike};

use super::{
    Cause, braces::Braces, indent_at, line_end, line_start, nest, newline_of, splice,
    without_last_newline,
};

pub fn parse(text: &str) -> Result<Value, Cause> {
    toml_edit::de::from_document(document(text)?).map_err(|error| error.message().into())
}

pub fn set(text: &str, path: &[&str], value: &Value) -> Result<String, Cause> {
    let root = document(text)?.into_item();
    let chain = chain(&root, path);
    if let Some(&old) = chain.get(path.len()) {
        return match remove_one(text, path)? {
            Some(text) if !old.is_value() || is_dotted(old) => set(&text, path, value),
            _ => Ok(splice(text, span(old), &inline(value))),
        };
    }
    let (depth, holder) = holder(&chain);
    let (known, missing) = path.split_at(chain.len());
    let member = format!("{} = {}", dotted(&known[depth..]), inline(&nest(missing, value)));
    Ok(match holder {
        Item::Value(_) => {
            let members = braces(text, holder);
            match members.member_indent() {
                Some(indent) => members.append_on_new_line(indent, &member),
                None => members.append_on_same_line(&member),
            }
        }
        // A server gets a `[header]`; so does a table that until now only its sub-tables implied.
        _ if path.len() <= 2 => append_table(text, path, value),
        Item::Table(table) if table.is_implicit() => {
            append_table(text, &path[..depth], &nest(&path[depth..], value))
        }
        _ => {
            let end = section_end(text, holder);
            let line = format!("{}{}{member}", newline_of(text), indent_at(text, end));
            splice(text, end..end, &line)
        }
    })
}

/// Removes one of the places that define `path`.
pub fn remove_one(text: &str, path: &[&str]) -> Result<Option<String>, Cause> {
    let root = document(text)?.into_item();
    let chain = chain(&root, path);
    Ok(chain.get(path.len()).map(|item| remove_part(text, holder(&chain[..path.len()]).1, item)))
}

fn remove_part(text: &str, holder: &Item, item: &Item) -> String {
    if let Some(last) = item.as_array_of_tables().and_then(|tables| tables.iter().last()) {
        return remove_part(text, holder, &Item::Table(last.clone()));
    }
    // A dotted or implied table has no text of its own, and sub-tables have theirs elsewhere.
    let has_text = !is_dotted(item) && !item.as_table().is_some_and(Table::is_implicit);
    let mut inside = item.as_table_like().into_iter().flat_map(TableLike::iter);
    let span = span(item);
    match inside.find(|(_, inner)| !has_text || !inner.is_value() && !is_dotted(inner)) {
        Some((_, inner)) => remove_part(text, if is_dotted(item) { holder } else { item }, inner),
        None if item.is_table() => remove_section(text, item),
        None if holder.is_value() => {
            let members = braces(text, holder);
            members.remove(members.ends.partition_point(|&end| end < span.end))
        }
        None => remove_lines(text, line_start(text, span.start)..line_end(text, span.end)),
    }
}

fn document(text: &str) -> Result<Document<String>, Cause> {
    Document::parse(text.to_owned()).map_err(|error| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        format!("line {}: {}", before.filter(|&byte| byte == b'\n').count() + 1, error.message())
    })
}

/// The root, then the item at each key of `path` for as far as they exist.
fn chain<'a>(root: &'a Item, path: &[&str]) -> Vec<&'a Item> {
    let mut keys = path.iter();
    std::iter::successors(Some(root), |item| item.get(keys.next()?)).collect()
}

/// The last table of the chain that holds its keys' text itself, and its depth.
fn holder<'a>(chain: &[&'a Item]) -> (usize, &'a Item) {
    let depth = chain.iter().rposition(|item| !is_dotted(item)).unwrap_or(0);
    (depth, chain[depth])
}

fn is_dotted(item: &Item) -> bool {
    item.as_table_like().is_some_and(TableLike::is_dotted)
}

fn span(item: &Item) -> Range<usize> {
    item.span().unwrap_or_default()
}

fn value_ends(table: &Item) -> Vec<usize> {
    let values = table.as_table_like().map(TableLike::get_values).unwrap_or_default();
    let mut ends: Vec<_> = values.iter().filter_map(|(_, value)| Some(value.span()?.end)).collect();
    ends.sort_unstable();
    ends
}

fn braces<'t>(text: &'t str, inline_table: &Item) -> Braces<'t> {
    Braces { text, range: span(inline_table), ends: value_ends(inline_table) }
}

/// The end of the table's last line. Comments below it may speak of the next table.
fn section_end(text: &str, table: &Item) -> usize {
    line_end(text, value_ends(table).pop().unwrap_or(span(table).start))
}

fn append_table(text: &str, path: &[&str], keys: &Value) -> String {
    let newline = newline_of(text);
    let lines = keys.as_object().into_iter().flat_map(members);
    let lines: Vec<_> = [format!("[{}]", dotted(path))].into_iter().chain(lines).collect();
    if text.is_empty() {
        return lines.join(newline) + newline;
    }
    let end = without_last_newline(text).len();
    splice(text, end..end, &[newline, newline, &lines.join(newline)].concat())
}

fn remove_section(text: &str, table: &Item) -> String {
    let header = line_start(text, span(table).start);
    let above = without_last_newline(&text[..header]);
    let start = if above.ends_with('\n') { above.len() } else { header };
    remove_lines(text, start..section_end(text, table))
}

/// Takes the line break before the lines, so that a file with no final one gains none.
fn remove_lines(text: &str, lines: Range<usize>) -> String {
    match (&text[..lines.start], &text[lines.end..]) {
        ("", below) => below.split_once('\n').map_or("", |(_, rest)| rest).to_owned(),
        (above, below) => [without_last_newline(above), below].concat(),
    }
}

fn dotted(keys: &[&str]) -> String {
    keys.iter().map(|key| Key::new(*key).to_string()).collect::<Vec<_>>().join(".")
}

fn members(table: &functray_base::JsonObject) -> impl Iterator<Item = String> {
    table.iter().map(|(key, value)| format!("{} = {}", dotted(&[key]), inline(value)))
}

fn inline(value: &Value) -> String {
    match value {
        Value::Object(table) => format!("{{ {} }}", members(table).collect::<Vec<_>>().join(", ")),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", "))
        }
        Value::String(text) => toml_edit::Value::from(text).to_string(),
        _ => value.to_string(),
    }
}
