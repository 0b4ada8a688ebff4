//! The schemas of dataclasses, `TypedDict`s, named tuples and Pydantic models.

use std::rc::Rc;

use functray_base::JsonObject;
use ruff_python_ast::{Arguments, Expr, StmtAnnAssign, StmtClassDef};
use serde_json::Value;

use super::{
    docstring::Docstring,
    enums::assignment,
    expr::{
        self, head, is_false, is_named, items, keyword, last_part, literal, string, type_arguments,
    },
    module::Module,
    names::Meaning,
    schema::{Schemas, describe, or_null, typed},
    syntax::parse_expression,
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
    classes: Vec<(Rc<Module>, Rc<StmtClassDef>)>,
    kind: Option<Kind>,
    /// A base that could not be read may add fields.
    has_unknown_base: bool,
    visits: usize,
}

impl Schemas {
    pub fn record(&mut self, module: &Rc<Module>, class: &Rc<StmtClassDef>) -> JsonObject {
        let mut lineage = Lineage::default();
        self.trace(module, class, &mut lineage);
        let Some(kind) = lineage.kind else { return JsonObject::new() };
        let option = |name| lineage.classes.iter().find_map(|(_, class)| model_option(class, name));
        let size = lineage
            .classes
            .iter()
            .map(|(_, class)| class.body.len() + expr::docstring(&class.body).len() / 80);
        let mut schema = typed("object");
        if self.open_classes.iter().any(|open| Rc::ptr_eq(open, class)) {
            describe(&mut schema, &format!("Another {}.", class.name));
            return schema;
        }
        if option("alias_generator").is_some() || !self.has_room_for(size.sum()) {
            return schema;
        }

        self.open_classes.push(class.clone());
        let (mut properties, mut required) = (JsonObject::new(), Vec::new());
        for (module, class) in &lineage.classes {
            let is_field = |name: &str| fields(class).any(|(own, ..)| own == name);
            let docstring = Docstring::parse(expr::docstring(&class.body), is_field);
            for (name, attribute, below) in fields(class) {
                let Some(mut field) = self.field(module, class, name, attribute, kind) else {
                    continue;
                };
                describe(&mut field.schema, &Docstring::parse(below, |_| false).description);
                describe(&mut field.schema, docstring.about(name));
                required.retain(|name| *name != field.name);
                required.extend(field.required.then(|| field.name.clone()));
                properties.insert(field.name, field.schema.into());
            }
        }
        self.open_classes.pop();

        describe(&mut schema, &Docstring::parse(expr::docstring(&class.body), |_| false).summary);
        schema.insert("properties".into(), properties.into());
        if !required.is_empty() {
            schema.insert("required".into(), required.into());
        }
        if !lineage.has_unknown_base && option("extra").and_then(string) != Some("allow") {
            schema.insert("additionalProperties".into(), false.into());
        }
        schema
    }

    fn trace(&mut self, module: &Rc<Module>, class: &Rc<StmtClassDef>, lineage: &mut Lineage) {
        for base in class.bases().iter().rev() {
            lineage.visits += 1;
            if lineage.visits > MOST_BASES {
                lineage.has_unknown_base = true;
                return;
            }
            match self.names.meaning(module, &head(base)) {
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
        let mut decorators = class
            .decorator_list
            .iter()
            .map(|made| self.names.foreign(module, &head(&made.expression)));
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
        class: &StmtClassDef,
        name: &str,
        attribute: &StmtAnnAssign,
        kind: Kind,
    ) -> Option<Field> {
        let unquoted = string(&attribute.annotation).and_then(parse_expression);
        let hint = unquoted.as_ref().unwrap_or(&attribute.annotation);
        let private = kind == Kind::Pydantic && (name.starts_with('_') || name == "model_config");
        if private || matches!(last_part(&head(hint)), "ClassVar" | "KW_ONLY") {
            return None;
        }
        let mut field =
            Field { name: name.to_owned(), schema: self.of(module, hint), required: true };
        if kind == Kind::TypedDict {
            let total = !is_false(class_option(class, "total"));
            field.required = if total {
                !is_wrapped_in(hint, "NotRequired")
            } else {
                is_wrapped_in(hint, "Required")
            };
        }
        let notes = if is_named(hint, "Annotated") { type_arguments(hint) } else { &[] };
        for options in notes.iter().chain(attribute.value.as_deref()).filter_map(field_options) {
            if is_false(keyword(options, "init")) {
                return None;
            }
            field.required &= !gives_default(options);
            let alias = keyword(options, "validation_alias").or(keyword(options, "alias"));
            if let Some(alias) = alias.and_then(string) {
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
        let default =
            options.map_or(Some(value), |options| options.find_argument_value("default", 0));
        match default.and_then(|written| Some((written, self.names.constant(module, written)?))) {
            Some((_, Value::Null)) => *schema = or_null(std::mem::take(schema)),
            Some((written, default))
                if (schema.contains_key("enum") || !may_be_secret(written, &default))
                    && self.has_room_for(default.to_string().len() / 16) =>
            {
                schema.insert("default".into(), default);
            }
            _ => {}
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
    let parts = items(written).unwrap_or(std::slice::from_ref(written));
    let spelled_out = parts.iter().all(|part| literal(part).is_some());
    !spelled_out && value.to_string().contains('"')
}

/// The arguments, if the expression is Pydantic's `Field(...)` or a dataclass's `field(...)`.
pub fn field_options(expr: &Expr) -> Option<&Arguments> {
    match expr {
        Expr::Call(call) if matches!(last_part(&head(expr)), "Field" | "field") => {
            Some(&call.arguments)
        }
        _ => None,
    }
}

fn gives_default(options: &Arguments) -> bool {
    options
        .find_argument_value("default", 0)
        .is_some_and(|default| !default.is_ellipsis_literal_expr())
        || keyword(options, "default_factory").is_some()
}

fn is_wrapped_in(hint: &Expr, wrapper: &str) -> bool {
    let inner = type_arguments(hint).first();
    inner.is_some_and(|inner| is_named(hint, wrapper) || is_wrapped_in(inner, wrapper))
}

/// Each annotated attribute, with its name and the string on the line below it.
fn fields(class: &StmtClassDef) -> impl Iterator<Item = (&str, &StmtAnnAssign, &str)> {
    class.body.iter().enumerate().filter_map(|(index, statement)| {
        let attribute = statement.as_ann_assign_stmt()?;
        let name = attribute.target.as_name_expr()?.id.as_str();
        Some((name, attribute, expr::docstring(&class.body[index + 1..])))
    })
}

fn class_option<'c>(class: &'c StmtClassDef, name: &str) -> Option<&'c Expr> {
    keyword(class.arguments.as_ref()?, name)
}

/// An option of a Pydantic model, from its `model_config` or the keywords of its class.
fn model_option<'c>(class: &'c StmtClassDef, name: &str) -> Option<&'c Expr> {
    let config = class.body.iter().filter_map(assignment).find(|(own, _)| *own == "model_config");
    class_option(class, name).or(match config {
        Some((_, Expr::Call(options))) => keyword(&options.arguments, name),
        Some((_, Expr::Dict(options))) => options
            .iter()
            .find(|option| option.key.as_ref().and_then(string) == Some(name))
            .map(|option| &option.value),
        _ => None,
    })
}
