//! The JSON Schema of a function's inputs, and how they are passed.

use functray_base::JsonObject;
use functray_matlab_syntax::{Argument, Function, Role, Syntax, token::span};
use serde_json::{Value, json};

use super::{
    help::{Help, uncommented},
    kinds::{Evidence, Variable, kinds_of_default},
    optional::OptionalParameters,
    values::{literal, shaped_like, value_schema},
};
use crate::{Kinds, NamedParameter, Signature, safe_property_name};

pub struct Inputs {
    pub schema: JsonObject,
    pub signature: Signature,
    pub kinds: Vec<(String, Kinds)>,
}

#[derive(Default)]
struct Builder {
    properties: JsonObject,
    signature: Signature,
    kinds: Vec<(String, Kinds)>,
    required: usize,
    /// Optional positional properties whose place nothing can hold for a later one.
    unskippable: Vec<usize>,
    /// For each position, how many positions must be given once it is.
    completes_at: Vec<usize>,
}

pub fn inputs(syntax: &Syntax, function: &Function, help: &Help) -> Inputs {
    let mut arguments = syntax.arguments(function);
    let evidence = Evidence::of(syntax, function, help);
    let mut builder = Builder::default();
    if arguments.iter().all(|argument| argument.role == Role::Output) {
        builder.add_parameters(syntax, function, help, &evidence);
    }
    arguments.retain(|it| matches!(it.role, Role::Positional | Role::Repeating | Role::Option));
    for argument in &arguments {
        builder.add_argument(syntax, argument, help, &evidence);
    }
    builder.finish()
}

impl Builder {
    fn add(&mut self, name: &str, mut schema: Value, description: Option<String>) -> String {
        if let Some(description) = description.filter(|text| !text.is_empty()) {
            schema["description"] = description.into();
        }
        let property = safe_property_name(name, &self.properties);
        self.properties.insert(property.clone(), schema);
        property
    }

    fn add_kinds(&mut self, property: &str, kinds: Kinds) {
        if !kinds.is_empty() && self.properties[property].get("type").is_none() {
            self.kinds.push((property.to_owned(), kinds));
        }
    }

    fn add_parameters(
        &mut self,
        syntax: &Syntax,
        function: &Function,
        help: &Help,
        evidence: &Evidence,
    ) {
        let optional = OptionalParameters::of(syntax, function);
        let next_allowed =
            |from| (from..).find(|&count| optional.accepts_count[count]).unwrap_or(from);
        self.required = next_allowed(0);
        for (position, parameter) in function.parameters.iter().enumerate() {
            let about = help.about(parameter.name).map(str::to_owned);
            if parameter.name == "varargin" {
                let about = about.unwrap_or_else(|| "Further arguments, in order.".into());
                let schema = json!({"type": "array", "items": {}});
                self.signature.rest = Some(self.add(parameter.name, schema, Some(about)));
                break;
            }
            let mut schema = json!({});
            match optional.defaults[position].clone().filter(|_| position >= self.required) {
                Some(default) if default == json!([]) => {}
                Some(default) => schema["default"] = default,
                None if position < self.required || optional.may_be_empty[position] => {}
                None => self.unskippable.push(position),
            }
            let variable = Variable::named(parameter.name);
            let kinds =
                evidence.kinds(variable, about.as_deref(), optional.default_kinds[position]);
            let property = self.add(parameter.name, schema, about);
            self.add_kinds(&property, kinds);
            self.signature.positional.push(property);
            self.completes_at.push(next_allowed(position + 1));
        }
    }

    fn add_argument(
        &mut self,
        syntax: &Syntax,
        argument: &Argument,
        help: &Help,
        evidence: &Evidence,
    ) {
        let mut schema = value_schema(argument);
        let mut about =
            comment_on(syntax, argument).or(help.about(argument.name)).map(str::to_owned);
        let kinds = match argument.class.as_str() {
            "" => evidence.kinds(
                Variable::of(argument),
                about.as_deref(),
                kinds_of_default(argument.default),
            ),
            _ => Kinds::empty(),
        };
        let default = literal(argument.default);
        match default.clone().map(|default| shaped_like(default, &schema)) {
            Some(default) if default != json!([]) => schema["default"] = default,
            _ if argument.default.is_empty() => {}
            _ => {
                let code = syntax.text[span(argument.default)].split_whitespace();
                let code = code.filter(|word| *word != "...").collect::<Vec<_>>().join(" ");
                let about = about.get_or_insert_default();
                *about = format!("{about} (default: {code})").trim_start().to_owned();
            }
        }
        match argument.role {
            Role::Option => {
                let property = self.add(argument.name, schema, about);
                self.add_kinds(&property, kinds);
                self.signature
                    .named
                    .push(NamedParameter { property, keyword: argument.name.into() });
            }
            Role::Repeating => self.add_repeating(argument.name, schema, about),
            _ => {
                if argument.default.is_empty() {
                    self.required = self.signature.positional.len() + 1;
                } else if default.is_none() {
                    self.unskippable.push(self.signature.positional.len());
                }
                let property = self.add(argument.name, schema, about);
                self.add_kinds(&property, kinds);
                self.signature.positional.push(property);
            }
        }
    }

    /// Several repeating arguments alternate in one list, which has the name of the first.
    fn add_repeating(&mut self, name: &str, each: Value, about: Option<String>) {
        let Some(first) = &self.signature.rest else {
            self.signature.rest =
                Some(self.add(name, json!({"type": "array", "items": each}), about));
            return;
        };
        let list = &mut self.properties[first];
        let opening = "These in turn, as often as needed:";
        let so_far = list["description"].as_str().filter(|text| text.starts_with(opening));
        let so_far = so_far.map_or_else(|| format!("{opening} {first}"), str::to_owned);
        *list = json!({"type": "array", "items": {}, "description": format!("{so_far}, {name}")});
    }

    fn finish(self) -> Inputs {
        let Signature { positional, rest, .. } = &self.signature;
        let mut dependencies = JsonObject::new();
        for (position, property) in positional.iter().chain(rest).enumerate().skip(self.required) {
            // Each needs the one before it, so naming the nearest is enough.
            let nearest =
                self.unskippable.partition_point(|&earlier| earlier < position).checked_sub(1);
            let later = position + 1..self.completes_at.get(position).copied().unwrap_or(0);
            let needed = nearest.map(|it| self.unskippable[it]).into_iter().chain(later);
            let needed: Vec<_> = needed.map(|other| positional[other].as_str()).collect();
            if !needed.is_empty() {
                dependencies.insert(property.clone(), needed.into());
            }
        }
        let mut schema = JsonObject::from_iter([("type".into(), "object".into())]);
        schema.insert("properties".into(), self.properties.into());
        if self.required > 0 {
            schema.insert("required".into(), positional[..self.required].into());
        }
        if !dependencies.is_empty() {
            schema.insert("dependentRequired".into(), dependencies.into());
        }
        schema.insert("additionalProperties".into(), false.into());
        Inputs { schema, signature: self.signature, kinds: self.kinds }
    }
}

/// The comment at the end of the argument's line, or else alone on the line above.
fn comment_on<'a>(syntax: &Syntax<'a>, argument: &Argument) -> Option<&'a str> {
    let on = |line| {
        let at = syntax.comments.binary_search_by_key(&line, |comment| comment.line).ok()?;
        Some(&syntax.comments[at])
            .filter(|comment| !comment.text.starts_with("%#") && !comment.text.starts_with("%%"))
    };
    let above = || on(argument.tokens[0].line - 1).filter(|comment| comment.alone);
    on(argument.tokens.last()?.line).or_else(above).map(|comment| uncommented(comment).trim())
}
