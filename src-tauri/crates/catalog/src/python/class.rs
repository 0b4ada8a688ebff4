//! Describes a class as tools: its constructor and its methods.

use std::collections::HashSet;

use functray_base::{JsonObject, limits};
use ruff_python_ast::StmtFunctionDef;
use serde_json::Value;

use super::{
    attributes::{Attribute, Attributes, has_decorator},
    docstring::Docstring,
    expr::{self, head, is_named, keyword, last_part},
    function::{self, Receiver},
    left_out,
    lineage::{Ancestor, Class},
    names::Names,
    schema::{Schemas, array, typed},
};
use crate::{
    Declaration, Language, LeftOut, NamedParameter, Reading, Role, Signature, class::ABSTRACT,
    safe_property_name,
};

/// Calling an object and doing arithmetic with it have no other spelling that an agent could use.
const OPERATORS: [&str; 8] = [
    "__call__",
    "__add__",
    "__sub__",
    "__mul__",
    "__matmul__",
    "__truediv__",
    "__pow__",
    "__neg__",
];
/// The foreign bases that add no constructor.
const PLAIN_BASES: [&str; 4] = ["object", "ABC", "Generic", "Protocol"];
/// The decorators that write a constructor which this reader does not know.
const ATTRS: [&str; 5] = ["define", "frozen", "mutable", "attrs", "s"];

/// Why no part of the class is served, if so.
pub fn reason_to_leave_out(class: &Class, names: &mut Names) -> Option<&'static str> {
    if class.definition.bases().iter().any(|base| is_named(base, "Protocol")) {
        return Some(left_out::PROTOCOL);
    }
    names.lineage(class).iter().find_map(|ancestor| {
        let Ancestor::Foreign(name) = ancestor else { return None };
        let ends_with = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
        match name.as_str() {
            "TypedDict" => Some(left_out::TYPED_DICT),
            _ if ends_with(&["Error", "Exception", "Warning"]) => Some(left_out::EXCEPTION),
            _ => ends_with(&["Enum", "Flag"]).then_some(left_out::ENUM),
        }
    })
}

/// A class under one of the names that the served file has for it.
pub struct ServedClass<'a> {
    pub class: &'a Class,
    pub name: &'a str,
    /// Of the name, in the served file.
    pub line: usize,
    /// Whether the served file is the one that defines it.
    pub is_own: bool,
}

impl ServedClass<'_> {
    pub fn add_constructor(&self, schemas: &mut Schemas, reading: &mut Reading) {
        let lineage = schemas.names.lineage(self.class);
        let bodies = bodies(&lineage);
        let attributes = resolved(&bodies);
        if is_abstract(&lineage, &attributes) {
            let name = self.name.to_owned();
            return reading.left_out.push(LeftOut {
                name,
                line: self.line,
                reason: ABSTRACT.into(),
            });
        }
        let mut declaration = self.constructor(&lineage, schemas);
        if declaration.description.is_empty() {
            declaration.description = format!("Creates a {} object.", self.name);
        }
        let values = attributes.iter().filter(|found| matches!(found.attribute, Attribute::Value));
        let set_later = bodies.iter().flat_map(|(_, body)| body.set_by_constructor());
        let properties = values.map(|found| found.name).chain(set_later);
        declaration.name_properties(properties.filter(|name| !name.starts_with('_')));
        declaration.line = self.line;
        reading.declarations.push(declaration.into_member(self.name, Role::Constructor));
    }

    /// Adds the methods that it has from anywhere but the classes in `listed_elsewhere`.
    pub fn add_methods(
        &self,
        listed_elsewhere: &[Ancestor],
        schemas: &mut Schemas,
        reading: &mut Reading,
    ) {
        let lineage = schemas.names.lineage(self.class);
        let bodies = bodies(&lineage);
        for Resolved { name, attribute, owner } in resolved(&bodies) {
            let is_private = name.starts_with('_') && !OPERATORS.contains(&name);
            let is_listed = listed_elsewhere.iter().any(|other| other.class() == Some(owner));
            // Many classes with one large private base could ask for billions of methods.
            if is_private || is_listed || reading.declarations.len() > limits::FUNCTIONS {
                continue;
            }
            let reason = match attribute {
                Attribute::Value => continue,
                Attribute::NestedClass if owner != self.class => continue,
                Attribute::NestedClass => left_out::NESTED,
                Attribute::Method(method) => {
                    match left_out::of_method(method, &owner.module, &mut schemas.names) {
                        Some(reason) => reason,
                        None => {
                            reading.declarations.push(self.method(name, method, owner, schemas));
                            continue;
                        }
                    }
                }
            };
            let name = format!("{}.{name}", self.name);
            reading.left_out.push(LeftOut { name, line: self.line, reason: reason.to_owned() });
        }
    }

    fn method(
        &self,
        name: &str,
        method: &StmtFunctionDef,
        owner: &Class,
        schemas: &mut Schemas,
    ) -> Declaration {
        let (receiver, role) = if has_decorator(method, "staticmethod") {
            (Receiver::None, Role::Static)
        } else if has_decorator(method, "classmethod") {
            (Receiver::Implicit, Role::Static)
        } else {
            (Receiver::ObjectOf(self.name), Role::Method)
        };
        let docstrings = [expr::docstring(&method.body)];
        let mut declaration =
            function::declare_with(name, method, &owner.module, receiver, &docstrings, schemas)
                .into_member(self.name, role);
        if declaration.description.is_empty() {
            declaration.description = format!("Calls the Python method {}.", declaration.name);
        }
        if !self.is_own || !std::sync::Arc::ptr_eq(&owner.module, &self.class.module) {
            declaration.line = self.line;
        }
        declaration
    }

    fn constructor(&self, lineage: &[Ancestor], schemas: &mut Schemas) -> Declaration {
        let own_docstring = expr::docstring(&self.class.definition.body);
        let has_fields = |name: &str| matches!(name, "NamedTuple" | "BaseModel");
        for ancestor in lineage {
            let class = match ancestor {
                Ancestor::Read(class) => class,
                Ancestor::Foreign(name) if PLAIN_BASES.contains(&name.as_str()) => continue,
                Ancestor::Foreign(name) if has_fields(name) => return self.of_fields(schemas),
                Ancestor::Foreign(_) => return self.of_unknown_parameters(),
            };
            let body = Attributes::of(&class.definition);
            let decorators = || class.definition.decorator_list.iter().map(|it| &it.expression);
            let is_dataclass = decorators().any(|decorator| {
                let options = decorator.as_call_expr().map(|call| &call.arguments);
                is_named(decorator, "dataclass")
                    && !expr::is_false(options.and_then(|options| keyword(options, "init")))
            });
            let new = body.method("__new__").filter(|_| !is_dataclass);
            if let Some(method) = body.method("__init__").or(new) {
                let mut docstrings = vec![own_docstring, expr::docstring(&method.body)];
                let inherited = (class != self.class).then_some(&class.definition.body);
                docstrings.extend(inherited.map(|body| expr::docstring(body)));
                let receiver = Receiver::Implicit;
                let module = &class.module;
                return function::declare_with(
                    self.name,
                    method,
                    module,
                    receiver,
                    &docstrings,
                    schemas,
                );
            }
            if is_dataclass {
                return self.of_fields(schemas);
            }
            if decorators().any(|decorator| ATTRS.contains(&last_part(&head(decorator)))) {
                return self.of_unknown_parameters();
            }
        }
        self.described(JsonObject::new(), Vec::new(), Signature::default())
    }

    fn of_fields(&self, schemas: &mut Schemas) -> Declaration {
        schemas.begin_function();
        let mut record = schemas.record(&self.class.module, &self.class.definition);
        let Some(Value::Object(fields)) = record.remove("properties") else {
            return self.of_unknown_parameters();
        };
        let needed = record.get("required").and_then(Value::as_array);
        let takes_any_name = !record.contains_key("additionalProperties");
        let mut signature = Signature { takes_any_name, ..Signature::default() };
        let mut properties = JsonObject::new();
        let mut required = Vec::new();
        for (keyword, schema) in fields {
            let property = safe_property_name(&keyword, &properties);
            if needed.is_some_and(|needed| needed.iter().any(|name| *name == *keyword)) {
                required.push(property.clone());
            }
            properties.insert(property.clone(), schema);
            signature.named.push(NamedParameter { property, keyword });
        }
        self.described(properties, required, signature)
    }

    fn of_unknown_parameters(&self) -> Declaration {
        let mut schema = array(JsonObject::new());
        let about = "The positional arguments. The constructor's code could not be read.";
        schema.insert("description".into(), about.into());
        let rest = Some("args".to_owned());
        let signature = Signature { rest, takes_any_name: true, ..Signature::default() };
        self.described(JsonObject::from_iter([("args".into(), schema.into())]), vec![], signature)
    }

    /// A constructor that has no `def`.
    fn described(
        &self,
        properties: JsonObject,
        required: Vec<String>,
        signature: Signature,
    ) -> Declaration {
        let text = expr::docstring(&self.class.definition.body);
        let docstring = Docstring::parse(text, |name| properties.contains_key(name));
        let mut schema = typed("object");
        schema.insert("properties".into(), properties.into());
        if !required.is_empty() {
            schema.insert("required".into(), required.into());
        }
        schema.insert("additionalProperties".into(), signature.takes_any_name.into());
        Declaration {
            input_schema: schema.into(),
            signature: Signature { language: Language::Python, ..signature },
            ..function::described(self.name, docstring)
        }
    }
}

/// An attribute as an object of the class finds it.
struct Resolved<'c> {
    name: &'c str,
    attribute: Attribute<'c>,
    owner: &'c Class,
}

fn bodies(lineage: &[Ancestor]) -> Vec<(&Class, Attributes<'_>)> {
    let classes = lineage.iter().filter_map(Ancestor::class);
    classes.map(|class| (class, Attributes::of(&class.definition))).collect()
}

fn resolved<'c>(bodies: &[(&'c Class, Attributes<'c>)]) -> Vec<Resolved<'c>> {
    let mut seen = HashSet::new();
    let all = bodies.iter().flat_map(|&(owner, ref body)| {
        body.all.iter().map(move |&(name, attribute)| Resolved { name, attribute, owner })
    });
    all.filter(|found| seen.insert(found.name)).collect()
}

/// Python heeds `@abstractmethod` only under `ABCMeta`.
fn is_abstract(lineage: &[Ancestor], attributes: &[Resolved]) -> bool {
    let is_checked = lineage.iter().any(|ancestor| match ancestor {
        Ancestor::Foreign(name) => name == "ABC" || name == "Protocol",
        Ancestor::Read(class) => {
            let options = class.definition.arguments.as_ref();
            let metaclass = options.and_then(|options| keyword(options, "metaclass"));
            metaclass.is_some_and(|metaclass| is_named(metaclass, "ABCMeta"))
        }
    });
    let is_marked = |found: &Resolved| {
        let mut functions =
            found.owner.definition.body.iter().filter_map(|it| it.as_function_def_stmt());
        functions.any(|it| &it.name == found.name && has_decorator(it, "abstractmethod"))
    };
    is_checked && attributes.iter().any(is_marked)
}
