//! The schemas of dataclasses, `TypedDict`s, named tuples and Pydantic models.

use std::rc::Rc;

use functray_base::JsonObject;
use serde_json::Value;

use super::{
    docstring::Docstring,
    expr::{Call, Expr, last_part},
    module::{Attribute, Class, Module},
    names::Meaning,
    schema::{Schemas, describe, typed},
};

const MOST_BASES: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Dataclass,
    TypedDict,
    NamedTuple,
    Pydantic,
}

/// A class and those of its bases that are in the user's files, the most basic first.
#[derive(Default)]
struct Lineage {
    classes: Vec<(Rc<Module>, Rc<Class>)>,
    kind: Option<Kind>,
    /// A base that could not be read may add fields.
    has_unknown_base: bool,
    visits: usize,
}

impl Schemas {
    pub fn record(&mut self, module: &Rc<Module>, class: &Rc<Class>) -> JsonObject {
        let mut lineage = Lineage::default();
        self.trace(module, class, &mut lineage);
        let Some(kind) = lineage.kind else { return JsonObject::new() };
        let option = |name| lineage.classes.iter().find_map(|(_, class)| model_option(class, name));
        let size = lineage
            .classes
            .iter()
            .map(|(_, class)| class.attributes.len() + class.docstring.len() / 80);
        let mut schema = typed("object");
        if self.open_classes.iter().any(|open| Rc::ptr_eq(open, class)) {
            describe(&mut schema, &format!("Another {}.", class.header.function));
            return schema;
        }
        if option("alias_generator").is_some() || !self.has_room_for(size.sum()) {
            return schema;
        }

        self.open_classes.push(class.clone());
        let (mut properties, mut required) = (JsonObject::new(), Vec::new());
        for (module, class) in &lineage.classes {
            let is_field = |name: &str| class.attributes.iter().any(|field| field.name == name);
            let docstring = Docstring::parse(&class.docstring, is_field);
            for attribute in &class.attributes {
                let Some(mut field) = self.field(module, class, attribute, kind) else { continue };
                describe(
                    &mut field.schema,
                    &Docstring::parse(&attribute.docstring, |_| false).description,
                );
                describe(&mut field.schema, docstring.about(&attribute.name));
                required.retain(|name| *name != field.name);
                required.extend(field.required.then(|| field.name.clone()));
                properties.insert(field.name, field.schema.into());
            }
        }
        self.open_classes.pop();

        describe(&mut schema, &Docstring::parse(&class.docstring, |_| false).summary);
        schema.insert("properties".into(), properties.into());
        if !required.is_empty() {
            schema.insert("required".into(), required.into());
        }
        if !lineage.has_unknown_base && option("extra").and_then(Expr::as_str) != Some("allow") {
            schema.insert("additionalProperties".into(), false.into());
        }
        schema
    }

    fn trace(&mut self, module: &Rc<Module>, class: &Rc<Class>, lineage: &mut Lineage) {
        for base in class.header.positional.iter().rev() {
            lineage.visits += 1;
            if lineage.visits > MOST_BASES {
                lineage.has_unknown_base = true;
                return;
            }
            match self.names.meaning(module, base.head()) {
                Meaning::Class(module, base) => self.trace(&module, &base, lineage),
                Meaning::Foreign(name) => match last_part(&name) {
                    "TypedDict" => lineage.kind = Some(Kind::TypedDict),
                    "NamedTuple" => lineage.kind = Some(Kind::NamedTuple),
                    "BaseModel" => lineage.kind = Some(Kind::Pydantic),
                    "object" | "Generic" | "ABC" => {}
                    _ => lineage.has_unknown_base = true,
                },
                _ => lineage.has_unknown_base = true,
            }
        }
        let mut decorators =
            class.decorators.iter().map(|made| self.names.foreign(module, made.head()));
        let is_dataclass = decorators.any(|name| last_part(&name) == "dataclass");
        if is_dataclass {
            lineage.kind = Some(Kind::Dataclass);
        }
        // Only a decorated class adds fields to a dataclass.
        if is_dataclass || lineage.kind.is_some_and(|kind| kind != Kind::Dataclass) {
            lineage.classes.push((module.clone(), class.clone()));
        }
    }

    fn field(
        &mut self,
        module: &Rc<Module>,
        class: &Class,
        attribute: &Attribute,
        kind: Kind,
    ) -> Option<Field> {
        let written = attribute.hint.as_ref()?;
        let unquoted = written.as_str().map(Expr::parse);
        let hint = unquoted.as_ref().unwrap_or(written);
        let private = kind == Kind::Pydantic
            && (attribute.name.starts_with('_') || attribute.name == "model_config");
        if private || matches!(last_part(hint.head()), "ClassVar" | "KW_ONLY") {
            return None;
        }
        let mut field =
            Field { name: attribute.name.clone(), schema: self.of(module, hint), required: true };
        if kind == Kind::TypedDict {
            let total = class.header.keyword("total") != Some(&Expr::Literal(false.into()));
            field.required = if total {
                !is_wrapped_in(hint, "NotRequired")
            } else {
                is_wrapped_in(hint, "Required")
            };
        }
        let notes = match hint {
            Expr::Subscript(name, notes) if last_part(name) == "Annotated" => &notes[..],
            _ => &[],
        };
        for options in notes.iter().chain(&attribute.value).filter_map(field_options) {
            if options.keyword("init") == Some(&Expr::Literal(false.into())) {
                return None;
            }
            field.required &= !gives_default(options);
            let alias = options.keyword("validation_alias").or(options.keyword("alias"));
            if let Some(alias) = alias.and_then(Expr::as_str) {
                field.name = alias.to_owned();
            }
        }
        if let Some(value) = &attribute.value {
            field.required &= !self.apply_default(module, value, &mut field.schema);
        }
        Some(field)
    }

    /// Notes what follows the `=` of a field or parameter, and says whether that makes it optional.
    pub fn apply_default(
        &mut self,
        module: &Rc<Module>,
        value: &Expr,
        schema: &mut JsonObject,
    ) -> bool {
        let options = field_options(value);
        if options.is_some() {
            self.annotate(module, value, schema);
        }
        let default = options.map_or(Some(value), |options| options.first_or("default"));
        if let Some(written) = default
            && let Some(default) = self.names.constant(module, written)
            && !default.is_null()
            && (schema.contains_key("enum") || !may_be_secret(written, &default))
            && self.has_room_for(default.to_string().len() / 16)
        {
            schema.insert("default".into(), default);
        }
        options.is_none_or(gives_default)
    }
}

struct Field {
    name: String,
    schema: JsonObject,
    required: bool,
}

/// Text that is kept in a constant, as in `key=API_KEY`, is not shown to agents.
fn may_be_secret(written: &Expr, value: &Value) -> bool {
    let is_literal = |expr: &Expr| matches!(expr, Expr::Literal(_));
    let spelled_out = match written {
        Expr::Sequence(items) => items.iter().all(is_literal),
        _ => is_literal(written),
    };
    !spelled_out && value.to_string().contains('"')
}

/// The call, if the expression is Pydantic's `Field(...)` or a dataclass's `field(...)`.
pub fn field_options(expr: &Expr) -> Option<&Call> {
    match expr {
        Expr::Call(call) if matches!(last_part(&call.function), "Field" | "field") => Some(call),
        _ => None,
    }
}

fn gives_default(options: &Call) -> bool {
    options.first_or("default").is_some_and(|default| *default != Expr::Ellipsis)
        || options.keyword("default_factory").is_some()
}

fn is_wrapped_in(hint: &Expr, wrapper: &str) -> bool {
    let Expr::Subscript(name, inner) = hint else { return false };
    last_part(name) == wrapper || inner.first().is_some_and(|inner| is_wrapped_in(inner, wrapper))
}

/// An option of a Pydantic model, from its `model_config` or the keywords of its class.
fn model_option<'c>(class: &'c Class, name: &str) -> Option<&'c Expr> {
    let config = class.attributes.iter().find(|attribute| attribute.name == "model_config");
    class.header.keyword(name).or(match config.and_then(|config| config.value.as_ref()) {
        Some(Expr::Call(options)) => options.keyword(name),
        Some(Expr::Dict(options)) => {
            options.iter().find(|(key, _)| key.as_str() == Some(name)).map(|(_, value)| value)
        }
        _ => None,
    })
}
