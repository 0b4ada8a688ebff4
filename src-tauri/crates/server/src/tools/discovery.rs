//! `list-func`, `search-func` and `call-func`, which keep a large catalog out of a model's context.

use functray_base::{JsonObject, text::shorten};
use functray_catalog::{Annotations, FunctionRecord, HELPER_SET, InputSchema};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{Helper, Mode};
use crate::{
    access::{Tool, View},
    tools::Answer,
};

pub(super) const LIST: &str = "list-func";
pub(super) const SEARCH: &str = "search-func";
pub(super) const CALL: &str = "call-func";

const PAGE_BYTES: usize = 9_500;
const MOST_HITS: usize = 50;

/// What the server tells a model about itself.
pub fn instructions(mode: Mode, has_handles: bool) -> String {
    let how = match mode {
        Mode::Basic => "Each tool is one of the user's own MATLAB, Octave or Python functions.",
        Mode::List => {
            "This server runs the user's own MATLAB, Octave and Python functions. Call list-func to see them, \
             then call-func with a function's id and arguments that match its inputSchema."
        }
        Mode::Search => {
            "This server runs the user's own MATLAB, Octave and Python functions. Call search-func with a few \
             keywords for the task, then call-func with a function's id and arguments that match its inputSchema."
        }
    };
    let helpers = match mode {
        Mode::Basic => "",
        Mode::List | Mode::Search => {
            " Any `helpers` in an answer are Functray's own tools: run one through call-func, with its name as the id."
        }
    };
    let handles = "\n\nObjects and large values stay in their engine, and a result names them by a handle. Never copy \
        such data into a call. For any argument, whatever its schema says, you can send {\"$handle\": \"ID\"}, \
        with \"select\": \".bus(:,8)\" for a part; {\"$file\": \"PATH\", \"name\": \"COLUMN\"} for a .mat, .npy or \
        .csv file; or {\"$function\": \"ID\"} for another of these functions. read-value shows or plots a part, and \
        change-value changes, saves or releases one. A class is a function that returns a handle, which its \
        methods take as `self`. Release an object, such as an instrument, when you are done with it.";
    let handles = if has_handles { handles } else { "" };
    format!(
        "{how}{helpers} Prefer them to writing the same calculation anew. They do not run in your working folder, so give \
         files as absolute paths. A list of numbers is a row, [[1], [2]] is a column, and a list of rows is a \
         matrix. NaN and infinities are the strings \"NaN\", \"Inf\" and \"-Inf\". The first MATLAB call can take \
         half a minute.{handles}"
    )
}

/// The two tools of the list or search mode.
pub(super) fn tools(mode: Mode) -> Vec<FunctionRecord> {
    let tool = |name: &str, title: &str, description: &str, properties, required: &[&str]| {
        FunctionRecord {
            name: name.to_owned(),
            title: title.to_owned(),
            description: description.to_owned(),
            input_schema: InputSchema::of_properties(properties, required),
            annotations: if name == CALL { Annotations::default() } else { Annotations::READ_ONLY },
            ..FunctionRecord::default()
        }
    };
    let finder = match mode {
        Mode::Search => tool(
            SEARCH,
            "Search the user's functions",
            "Finds the user's MATLAB, Octave and Python functions that fit a task, best first, each with its id, \
             description and inputSchema. Run one with call-func. If none fits, search again with other words.",
            json!({
                "query": {"type": "string", "description": "A function's name, or a few keywords for what it should do, such as \"beam deflection\"."},
                "limit": {"type": "integer", "minimum": 1, "maximum": MOST_HITS, "default": 5, "description": "The most functions to return."},
            }),
            &["query"],
        ),
        _ => tool(
            LIST,
            "List the user's functions",
            "Lists the user's MATLAB, Octave and Python functions, each with its id, description and inputSchema. \
             Run one with call-func. If the answer has a nextCursor, there are more: pass it as cursor.",
            json!({
                "category": {"type": "string", "description": "Only this category. Leave it out for all."},
                "cursor": {"type": "string", "description": "The nextCursor of the last answer. Leave it out for the first page."},
            }),
            &[],
        ),
    };
    let call = tool(
        CALL,
        "Run one of the user's functions",
        &format!(
            "Runs a function that {} found, and returns what it printed, its value and its figures.",
            finder.name
        ),
        json!({
            "id": {"type": "string", "description": format!("The function's id, exactly as {} gave it.", finder.name)},
            "arguments": {"type": "object", "additionalProperties": true, "description": "The function's arguments by name, matching its inputSchema."},
        }),
        &["id"],
    );
    vec![finder, call]
}

pub(super) fn list(view: &View, arguments: JsonObject) -> Result<Answer, String> {
    #[derive(Deserialize)]
    struct Request {
        category: Option<String>,
        cursor: Option<String>,
    }
    let Request { category, cursor } = parse(LIST, arguments)?;
    let category = category
        .map(|category| category.trim().to_lowercase())
        .filter(|category| !category.is_empty());
    if category.as_deref() == Some(HELPER_SET) && !view.helpers.is_empty() {
        return Ok(described(&view.helpers));
    }
    // The cursor is the id of the page's first function, so a reload does not shift the pages.
    let first = match cursor.filter(|cursor| !cursor.is_empty()) {
        Some(cursor) => view
            .position(&cursor)
            .ok_or("That cursor is not valid any more. Call list-func without one.")?,
        None => 0,
    };
    let in_category = |tool: &&Tool| {
        category.as_ref().is_none_or(|category| tool.function.category.to_lowercase() == *category)
    };
    let (mut page, next) = page(view, view.tools[first..].iter().filter(in_category));
    if let Some(next) = next {
        page["nextCursor"] = next.function.id.as_str().into();
    }
    Ok(if first == 0 { with_helpers(page, view) } else { Answer::structured(page) })
}

pub(super) fn search(view: &View, arguments: JsonObject) -> Result<Answer, String> {
    #[derive(Deserialize)]
    struct Request {
        query: String,
        limit: Option<f64>,
    }
    let Request { query, limit } = parse(SEARCH, arguments)?;
    if let Some(helper) = view.helper(query.trim()) {
        return Ok(described(&[helper]));
    }
    let hits = view.search(&query, limit.map_or(5, |limit| (limit as usize).clamp(1, MOST_HITS)));
    Ok(with_helpers(page(view, hits.into_iter()).0, view))
}

/// Helpers in full, for a caller that asked for them.
fn described(helpers: &[Helper]) -> Answer {
    let records = Vec::from_iter(helpers.iter().map(|helper| helper.record()));
    Answer::structured(json!({"functions": records}))
}

fn with_helpers(mut page: Value, view: &View) -> Answer {
    if !view.helpers.is_empty() {
        page["helpers"] = view.helpers.iter().map(|helper| helper.synopsis()).collect();
    }
    Answer::structured(page)
}

/// The function and the arguments that a call of `tool` names.
/// On failure the call is left whole, for the history.
pub(super) fn unwrap_call(
    tool: &str,
    call: &mut JsonObject,
) -> Result<(String, JsonObject), String> {
    let Some(Value::String(id)) = call.get("id").cloned() else {
        return Err(format!(
            r#"{tool} needs the function's id: {{"id": "...", "arguments": {{...}}}}."#
        ));
    };
    if let Some(stray) = call.keys().find(|key| *key != "id" && *key != "arguments") {
        return Err(format!(
            "{tool} takes no `{}`. Put the function's arguments inside `arguments`.",
            shorten(stray, 80)
        ));
    }
    let arguments = match call.get_mut("arguments") {
        None | Some(Value::Null) => JsonObject::new(),
        Some(Value::Object(arguments)) => std::mem::take(arguments),
        Some(Value::String(json)) if json.trim().is_empty() => JsonObject::new(),
        Some(Value::String(json)) => serde_json::from_str(json)
            .map_err(|fault| format!("`arguments` is not a valid JSON object: {fault}."))?,
        Some(_) => {
            return Err(
                "`arguments` must be an object, with the function's arguments by name.".to_owned()
            );
        }
    };
    Ok((id, arguments))
}

/// As many records as fit, but at least one, and the first tool that did not fit.
fn page<'a>(view: &View, tools: impl Iterator<Item = &'a Tool>) -> (Value, Option<&'a Tool>) {
    let (mut records, mut bytes) = (Vec::new(), 0);
    for tool in tools {
        let mut record = tool.record();
        record.description = shorten(&record.description, PAGE_BYTES / 4).into_owned();
        let record = json!(record);
        bytes += record.to_string().len() + 1;
        if bytes > PAGE_BYTES && !records.is_empty() {
            return (json!({"functions": records}), Some(tool));
        }
        records.push(record);
    }
    if records.is_empty() {
        let categories = Vec::from_iter(view.categories()).join(", ");
        let hint = match categories.as_str() {
            "" => "No functions are available to this connection.".to_owned(),
            categories => format!(
                "Nothing matched. The categories are: {}",
                shorten(categories, PAGE_BYTES / 2)
            ),
        };
        return (json!({"functions": [], "hint": hint}), None);
    }
    (Value::from_iter([("functions", records)]), None)
}

pub(super) fn parse<T: DeserializeOwned>(tool: &str, arguments: JsonObject) -> Result<T, String> {
    serde_path_to_error::deserialize(Value::Object(arguments)).map_err(|fault| {
        format!("Wrong arguments for {tool}: {}.", shorten(&fault.to_string(), 300))
    })
}
