//! Reads a call's arguments, checks them, and lays them out for its function's signature. MCP, the
//! command line and the window all come through here.

mod expected;
mod layout;
mod read;
mod reference;
mod spelled;
#[cfg(test)]
mod tests;
mod validate;

use std::cell::RefCell;

pub use expected::Check;
use expected::Expected;
use functray_base::{JsonObject, Layout, Outputs, Value, text::shorten};
use functray_catalog::{Checker, Function, Language, OUTPUTS_PARAMETER, Signature};
use functray_engine::Arguments;
use read::Reader;
pub use reference::Reference;
use serde_json::{Value as Json, json};

const MOST_OUTPUTS: usize = 256;

/// Arguments that are read, but whose references have yet to be resolved.
pub struct Draft<'a> {
    function: &'a Function,
    checker: &'a Checker,
    values: Vec<(String, Value)>,
    outputs: Outputs,
    pub references: Vec<Reference>,
}

/// What a reference turned out to stand for.
pub struct Referent {
    /// What the engine gets.
    pub passed: Value,
    /// What is checked against the parameter's type, if that is not `passed`.
    pub outline: Option<Value>,
}

/// Whether the key makes an object stand for something else.
pub fn is_form_key(key: &str) -> bool {
    matches!(key, "$value" | "$array") || Reference::KEYS.contains(&key)
}

pub fn layout_for(signature: &Signature) -> Layout {
    match signature.language {
        Language::Python => Layout::NumPy,
        Language::Matlab | Language::Octave => Layout::Matlab,
    }
}

pub fn read(function: &Function, mut given: JsonObject) -> Result<Draft<'_>, String> {
    let checker = function
        .checker()
        .map_err(|fault| format!("The function's own schema is invalid: {fault}"))?;
    let (schema, signature) = (&checker.schema, &function.declaration.signature);
    let count = signature.most_outputs.and_then(|_| given.shift_remove(OUTPUTS_PARAMETER));
    let outputs = outputs(signature, count.unwrap_or_default())?;
    let mut draft =
        Draft { function, checker, values: Vec::new(), outputs, references: Vec::new() };

    let references = RefCell::default();
    let reader = Reader::new(layout_for(signature), &references);
    // A misspelt optional argument would otherwise be dropped, and the result be wrong.
    let allows_others = signature.takes_any_name
        || schema.get("additionalProperties").is_some_and(|others| others != false);
    let is_required = |name: &str| {
        schema["required"].as_array().is_some_and(|all| all.iter().any(|it| it == name))
    };
    for (name, mut json) in given {
        if !allows_others && !json.is_null() && schema["properties"].get(&name).is_none() {
            return Err(format!("There is no parameter `{}`.", shorten(&name, 80)));
        }
        if draft.is_self(&name) && json.as_str().is_some_and(|text| !text.contains('{')) {
            json = json!({ "$handle": json });
        }
        let read = match draft.is_rest(&name) && !json.is_null() {
            true => {
                let list = Expected::of(schema).field(&name);
                reader.rest(json, &list, function.declaration.kinds_of(&name))
            }
            false => reader.argument(json, &draft.expected(&name)),
        };
        let value = read.map_err(|fault| format!("{}: {fault}", shorten(&name, 80)))?;
        let value = value.or(is_required(&name).then_some(Value::Null));
        draft.values.extend(value.map(|value| (name, value)));
    }
    if signature.defaults_in_schema {
        for name in schema["properties"].as_object().into_iter().flat_map(JsonObject::keys) {
            if draft.values.iter().all(|(given, _)| given != name) {
                let default = draft.default(name)?;
                draft.values.extend(default.map(|value| (name.clone(), value)));
            }
        }
    }
    Ok(Draft { references: references.into_inner(), ..draft })
}

/// Reads a value that no parameter takes, and that may be anything.
pub fn read_alone(json: Json, layout: Layout) -> Result<(Value, Vec<Reference>), String> {
    let (references, anything) = (RefCell::default(), json!({}));
    let value = Reader::new(layout, &references).argument(json, &Expected::of(&anything))?;
    Ok((value.unwrap_or_default(), references.into_inner()))
}

pub fn finish_alone(
    mut value: Value,
    referents: &[Referent],
    layout: Layout,
) -> Result<Value, String> {
    substitute(&mut value, &|position| &referents[position].passed);
    for_engine(value, &Expected::of(&Json::Null), layout)
}

impl Draft<'_> {
    /// For a method, the position of the reference that its object was given as, if it was.
    pub fn object(&self) -> Option<usize> {
        self.values.iter().find_map(|(name, value)| match value {
            Value::Handle(position) if self.is_self(name) => Some(*position as usize),
            _ => None,
        })
    }

    /// Takes one referent for each reference.
    pub fn finish(mut self, referents: &[Referent]) -> Result<Arguments, String> {
        let Checker { schema, validator } = self.checker;
        let signature = &self.function.declaration.signature;
        let whole = Expected::of(schema);
        let mut values = std::mem::take(&mut self.values);
        if referents.is_empty() {
            validate::validate(&values, validator, &whole)?;
        } else {
            let mut outlines = values.clone();
            for ((_, value), (_, outline)) in values.iter_mut().zip(&mut outlines) {
                substitute(value, &|at| &referents[at].passed);
                substitute(outline, &|at| {
                    referents[at].outline.as_ref().unwrap_or(&referents[at].passed)
                });
            }
            validate::validate(&outlines, validator, &whole)?;
        }

        let finish =
            |value, expected: &Expected| for_engine(value, expected, layout_for(signature));
        let (mut finished, mut rest) = (Vec::new(), Vec::new());
        for (name, value) in values {
            match value {
                Value::List(items) if self.is_rest(&name) => {
                    for item in items {
                        rest.push(finish(item, &whole.field(&name).item(rest.len()))?);
                    }
                }
                value => finished.push((name.clone(), finish(value, &self.expected(&name))?)),
            }
        }
        let gap = |name: &str| {
            self.default(name)?.map(|value| finish(value, &self.expected(name))).transpose()
        };
        let arguments = layout::lay_out(signature, finished, rest, gap)?;
        Ok(Arguments { outputs: self.outputs, ..arguments })
    }

    fn is_rest(&self, name: &str) -> bool {
        self.function.declaration.signature.rest.as_deref() == Some(name)
    }

    fn is_self(&self, name: &str) -> bool {
        let signature = &self.function.declaration.signature;
        signature.takes_object() && signature.positional.first().is_some_and(|first| first == name)
    }

    fn expected(&self, name: &str) -> Expected<'_> {
        let kinds = self.function.declaration.kinds_of(name);
        Expected::of(&self.checker.schema).field(name).with_kinds(kinds)
    }

    fn default(&self, name: &str) -> Result<Option<Value>, String> {
        let default = Some(&self.checker.schema["properties"][name]["default"]);
        let references = RefCell::default();
        let reader = Reader::new(layout_for(&self.function.declaration.signature), &references);
        let read = |json: &Json| reader.literal(json.clone(), &self.expected(name));
        default.filter(|json| !json.is_null()).map(read).transpose()
    }
}

fn substitute<'a>(value: &mut Value, referent: &impl Fn(usize) -> &'a Value) {
    match value {
        Value::Handle(position) => *value = referent(*position as usize).clone(),
        Value::List(items) => items.iter_mut().for_each(|item| substitute(item, referent)),
        Value::Record(fields) => fields.iter_mut().for_each(|(_, it)| substitute(it, referent)),
        _ => {}
    }
}

fn for_engine(value: Value, expected: &Expected, layout: Layout) -> Result<Value, String> {
    match layout {
        Layout::NumPy => Ok(value),
        Layout::Matlab => read::for_matlab(value, expected),
    }
}

/// How many outputs to ask for, and under which names.
fn outputs(signature: &Signature, count: Json) -> Result<Outputs, String> {
    let count = count.as_str().and_then(spelled::parse).unwrap_or(count);
    if count.is_null() {
        return Ok(signature.outputs.clone());
    }
    let most = signature.most_outputs.unwrap_or_default().min(MOST_OUTPUTS);
    let count = Value::from(count).exact_integer().and_then(|count| usize::try_from(count).ok());
    let name = |position: usize| match &signature.outputs {
        Outputs::Named(names) if let Some(name) = names.get(position) => name.clone(),
        _ => format!("output{}", position + 1),
    };
    match count.filter(|count| *count <= most) {
        Some(0) => Ok(Outputs::Unasked),
        Some(1) => Ok(Outputs::One),
        Some(count) => Ok(Outputs::Named((0..count).map(name).collect())),
        None => Err(format!("{OUTPUTS_PARAMETER} takes a whole number from 0 to {most}.")),
    }
}
