//! Turns type hints into self-contained JSON Schemas.
//!
//! What is not understood, or is too deep or too large, accepts any value: the worker converts
//! and checks against the real type.

use std::rc::Rc;

use functray_base::JsonObject;
use ruff_python_ast::{Expr, ExprCall, Operator, StmtClassDef};
use serde_json::{Value, json};

use super::{
    expr::{head, last_part, string, type_arguments},
    kinds::Inference,
    module::Module,
    names::{Meaning, Names},
    syntax::parse_expression,
};

/// A step adds at most two levels of JSON, so a schema stays within the limit on nesting.
const DEEPEST: usize = 24;
/// Sizes are in types, enum members and lines of description.
const SIZE_PER_FUNCTION: usize = 2_000;
const SIZE_PER_FILE: usize = 200_000;

pub struct Schemas {
    pub names: Names,
    pub inference: Inference,
    /// The classes being described, to notice one that contains itself.
    pub open_classes: Vec<Rc<StmtClassDef>>,
    depth: usize,
    function_room: usize,
    file_room: usize,
}

impl Schemas {
    pub fn new(module: &Rc<Module>, source_bytes: usize) -> Self {
        let (names, file_room) = (Names::new(module), SIZE_PER_FILE + source_bytes / 2);
        Self {
            names,
            inference: Inference::default(),
            open_classes: Vec::new(),
            depth: 0,
            function_room: 0,
            file_room,
        }
    }

    pub fn begin_function(&mut self) {
        self.function_room = SIZE_PER_FUNCTION;
    }

    /// Inlining lets a few lines of source ask for billions of copies of a type.
    pub fn has_room_for(&mut self, size: usize) -> bool {
        let fits = size <= self.function_room.min(self.file_room);
        if fits {
            self.function_room -= size;
            self.file_room -= size;
        }
        fits
    }

    pub fn of(&mut self, module: &Rc<Module>, hint: &Expr) -> JsonObject {
        if self.depth == DEEPEST || (self.depth > 0 && !self.has_room_for(1)) {
            return JsonObject::new();
        }
        self.depth += 1;
        let schema = match hint {
            Expr::NoneLiteral(_) => typed("null"),
            _ if let Some(quoted) = string(hint)
                && self.has_room_for(quoted.len() / 8) =>
            {
                parse_expression(quoted).map(|hint| self.of(module, &hint)).unwrap_or_default()
            }
            Expr::BinOp(union) if union.op == Operator::BitOr => {
                any_of(vec![self.of(module, &union.left), self.of(module, &union.right)])
            }
            Expr::Name(_) | Expr::Attribute(_) | Expr::Subscript(_) => {
                self.named(module, &head(hint), type_arguments(hint))
            }
            Expr::Call(call) => self.made_by_call(module, call),
            _ => JsonObject::new(),
        };
        self.depth -= 1;
        schema
    }

    fn named(&mut self, module: &Rc<Module>, name: &str, arguments: &[Expr]) -> JsonObject {
        match self.names.meaning(module, name) {
            Meaning::Foreign(name) => self.foreign(module, last_part(&name), arguments),
            Meaning::Value(module, alias) => self.of(&module, &alias),
            Meaning::Class(module, class) => match self.names.enum_members(&module, &class) {
                Some(members) => self.enumeration(members),
                None => self.record(&module, &class),
            },
            Meaning::Function(..) | Meaning::Member(..) => JsonObject::new(),
        }
    }

    fn foreign(&mut self, module: &Rc<Module>, name: &str, arguments: &[Expr]) -> JsonObject {
        match (name, arguments) {
            ("Optional", [inner]) => any_of(vec![self.of(module, inner), typed("null")]),
            ("Union", members) => self.union(module, members),
            ("Literal", values) if self.has_room_for(values.len()) => {
                let value = |value| self.names.constant(module, value);
                values
                    .iter()
                    .map(value)
                    .collect::<Option<_>>()
                    .map(one_of_values)
                    .unwrap_or_default()
            }
            ("Annotated", [inner, notes @ ..]) => {
                let mut schema = self.of(module, inner);
                notes.iter().for_each(|note| self.annotate(module, note, &mut schema));
                schema
            }
            ("Required" | "NotRequired" | "ReadOnly" | "Final" | "InitVar", [inner]) => {
                self.of(module, inner)
            }
            ("tuple" | "Tuple", [item, Expr::EllipsisLiteral(_)]) => array(self.of(module, item)),
            ("tuple" | "Tuple", [_, ..]) if self.has_room_for(arguments.len()) => {
                fixed_array(arguments.iter().map(|item| self.of(module, item)).collect())
            }
            (
                "list" | "List" | "Sequence" | "MutableSequence" | "Iterable" | "Collection"
                | "set" | "Set" | "frozenset" | "FrozenSet" | "AbstractSet" | "deque" | "Deque",
                [item],
            ) => array(self.of(module, item)),
            ("dict" | "Dict" | "Mapping" | "MutableMapping", [_, value]) => {
                let values = Some(self.of(module, value)).filter(|values| !values.is_empty());
                let mut schema = typed("object");
                schema.extend(values.map(|values| ("additionalProperties".into(), values.into())));
                schema
            }
            _ => plain(name),
        }
    }

    fn union(&mut self, module: &Rc<Module>, members: &[Expr]) -> JsonObject {
        if !self.has_room_for(members.len()) {
            return JsonObject::new();
        }
        any_of(members.iter().map(|member| self.of(module, member)).collect())
    }

    fn made_by_call(&mut self, module: &Rc<Module>, call: &ExprCall) -> JsonObject {
        let mut schema = match (last_part(&head(&call.func)), &call.arguments.args[..]) {
            ("NewType", [_, inner]) => return self.of(module, inner),
            ("conlist", [item, ..]) => array(self.of(module, item)),
            ("conint", _) => typed("integer"),
            ("confloat", _) => typed("number"),
            ("constr", _) => typed("string"),
            _ => return JsonObject::new(),
        };
        self.constrain(module, call, &mut schema);
        schema
    }

    fn enumeration(&mut self, members: Vec<(String, Value)>) -> JsonObject {
        if !self.has_room_for(members.len()) {
            return JsonObject::new();
        }
        let numbered = members.iter().filter(|(_, value)| !value.is_string());
        let legend: Vec<_> = numbered.map(|(name, value)| format!("{value} = {name}")).collect();
        let mut schema = one_of_values(members.into_iter().map(|(_, value)| value).collect());
        describe(&mut schema, &legend.join(", "));
        schema
    }

    /// Applies a note of `Annotated`: a description, a `Field(...)` or a bound such as `Gt(0)`.
    pub fn annotate(&mut self, module: &Rc<Module>, note: &Expr, schema: &mut JsonObject) {
        let Expr::Call(call) = note else { return self.describe_by(module, note, schema) };
        match (last_part(&head(&call.func)), &call.arguments.args[..]) {
            ("Field" | "Interval" | "StringConstraints", _) => self.constrain(module, call, schema),
            ("Doc", [text]) => self.describe_by(module, text, schema),
            (name @ ("Gt" | "Ge" | "Lt" | "Le"), [bound]) => {
                self.limit(module, &name.to_lowercase(), bound, schema);
            }
            ("MinLen", [bound]) => self.limit(module, "min_length", bound, schema),
            ("MaxLen", [bound]) => self.limit(module, "max_length", bound, schema),
            _ => {}
        }
    }

    fn constrain(&mut self, module: &Rc<Module>, call: &ExprCall, schema: &mut JsonObject) {
        for option in &call.arguments.keywords {
            match option.arg.as_deref().unwrap_or_default() {
                "description" => self.describe_by(module, &option.value, schema),
                name => self.limit(module, name, &option.value, schema),
            }
        }
    }

    fn describe_by(&mut self, module: &Rc<Module>, text: &Expr, schema: &mut JsonObject) {
        if let Some(Value::String(text)) = self.names.constant(module, text)
            && self.has_room_for(text.len() / 80)
        {
            describe(schema, &text);
        }
    }

    fn limit(&mut self, module: &Rc<Module>, option: &str, bound: &Expr, schema: &mut JsonObject) {
        let Some(bound) = self.names.constant(module, bound) else { return };
        let options = schema.get("anyOf").and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
        let mut types = options.iter().map(|option| &option["type"]).chain(schema.get("type"));
        let is_array = types.any(|kind| kind == "array");
        let keyword = match option {
            "gt" if bound.is_number() => "exclusiveMinimum",
            "ge" if bound.is_number() => "minimum",
            "lt" if bound.is_number() => "exclusiveMaximum",
            "le" if bound.is_number() => "maximum",
            "multiple_of" if bound.as_u64().is_some_and(|step| step > 0) => "multipleOf",
            "min_length" if bound.is_u64() && is_array => "minItems",
            "min_length" if bound.is_u64() => "minLength",
            "max_length" if bound.is_u64() && is_array => "maxItems",
            "max_length" if bound.is_u64() => "maxLength",
            "pattern" if jsonschema::validator_for(&json!({ "pattern": bound })).is_ok() => {
                "pattern"
            }
            _ => return,
        };
        schema.insert(keyword.into(), bound);
    }
}

/// The schema of a type that needs no arguments, by the last part of its name.
fn plain(name: &str) -> JsonObject {
    let sized = |stem| name.strip_prefix(stem).is_some_and(|bits| bits.parse::<u8>().is_ok());
    object(match name {
        "bool" | "StrictBool" => json!({ "type": "boolean" }),
        "int" | "StrictInt" => json!({ "type": "integer" }),
        "float" | "Real" | "floating" | "FiniteFloat" | "StrictFloat" => {
            json!({ "type": "number" })
        }
        _ if sized("int") || sized("uint") => json!({ "type": "integer" }),
        _ if sized("float") => json!({ "type": "number" }),
        "PositiveInt" => json!({ "type": "integer", "exclusiveMinimum": 0 }),
        "PositiveFloat" => json!({ "type": "number", "exclusiveMinimum": 0 }),
        "NonNegativeInt" => json!({ "type": "integer", "minimum": 0 }),
        "NonNegativeFloat" => json!({ "type": "number", "minimum": 0 }),
        "str" | "StrictStr" | "bytes" | "Path" | "PurePath" | "PathLike" | "FilePath"
        | "DirectoryPath" => {
            json!({ "type": "string" })
        }
        "date" => json!({ "type": "string", "format": "date" }),
        "datetime" => json!({ "type": "string", "format": "date-time" }),
        "time" => json!({ "type": "string", "format": "time" }),
        "UUID" => json!({ "type": "string", "format": "uuid" }),
        "timedelta" => json!({ "type": "number", "description": "In seconds." }),
        "Decimal" | "Fraction" => json!({ "anyOf": [{ "type": "number" }, { "type": "string" }] }),
        "complex" => json!({ "anyOf": [{ "type": "number" }, {
            "type": "object",
            "properties": { "re": { "type": "number" }, "im": { "type": "number" } },
            "required": ["re", "im"],
        }] }),
        "list" | "List" | "tuple" | "Tuple" | "set" | "Set" | "frozenset" | "Sequence"
        | "Iterable" | "ndarray" | "NDArray" => json!({ "type": "array", "items": {} }),
        "dict" | "Dict" | "Mapping" => json!({ "type": "object" }),
        "DataFrame" => json!({ "anyOf": [
            { "type": "array", "items": { "type": "object" }, "description": "One object a row." },
            { "type": "object", "description": "One array a column." },
        ] }),
        _ => json!({}),
    })
}

pub fn object(value: Value) -> JsonObject {
    if let Value::Object(object) = value { object } else { JsonObject::new() }
}

pub fn typed(kind: &str) -> JsonObject {
    object(json!({ "type": kind }))
}

/// Always with `items`, which some models' APIs insist on.
pub fn array(items: JsonObject) -> JsonObject {
    let mut schema = typed("array");
    schema.insert("items".into(), items.into());
    schema
}

fn fixed_array(items: Vec<JsonObject>) -> JsonObject {
    let (count, alike) = (items.len(), items.iter().all(|item| *item == items[0]));
    let mut schema = array(if alike { items[0].clone() } else { JsonObject::new() });
    if !alike {
        schema.insert("prefixItems".into(), items.into());
    }
    schema.extend([("minItems".into(), count.into()), ("maxItems".into(), count.into())]);
    schema
}

fn any_of(mut members: Vec<JsonObject>) -> JsonObject {
    // What is said of the `X` in `X | None` is said of the whole.
    if let [only, null] = &mut members[..]
        && *null == typed("null")
        && let Some(description) = only.shift_remove("description")
    {
        let mut schema = any_of(members);
        schema.insert("description".into(), description);
        return schema;
    }
    let mut flat: Vec<Value> = Vec::new();
    for mut member in members {
        let options = match member.get_mut("anyOf").map(Value::take) {
            None if !declares_type(&member) => return JsonObject::new(),
            None => vec![member.into()],
            Some(Value::Array(options)) if member.len() == 1 => options,
            Some(options) => {
                member["anyOf"] = options;
                vec![member.into()]
            }
        };
        for option in options {
            if !flat.contains(&option) {
                flat.push(option);
            }
        }
    }
    match flat.len() {
        0 | 1 => flat.pop().map(object).unwrap_or_default(),
        _ => JsonObject::from_iter([("anyOf".into(), flat.into())]),
    }
}

fn one_of_values(values: Vec<Value>) -> JsonObject {
    let mut seen = std::collections::HashSet::new();
    let values: Vec<_> =
        values.into_iter().filter(|value| seen.insert(value.to_string())).collect();
    if values.is_empty() {
        return JsonObject::new();
    }
    let kinds = [
        ("string", Value::is_string as fn(&Value) -> bool),
        ("integer", Value::is_i64),
        ("number", Value::is_number),
        ("boolean", Value::is_boolean),
    ];
    let shared = kinds.into_iter().find(|(_, is)| values.iter().all(is));
    let mut schema = shared.map(|(kind, _)| typed(kind)).unwrap_or_default();
    schema.insert("enum".into(), values.into());
    schema
}

/// Whether the schema says anything of a value's type.
pub fn declares_type(schema: &JsonObject) -> bool {
    ["type", "anyOf", "enum"].iter().any(|keyword| schema.contains_key(*keyword))
}

pub fn or_null(schema: JsonObject) -> JsonObject {
    if declares_type(&schema) { any_of(vec![schema, typed("null")]) } else { schema }
}

/// Puts the text before what the type itself had to say.
pub fn describe(schema: &mut JsonObject, text: &str) {
    let text = match schema.get("description").and_then(Value::as_str) {
        _ if text.trim().is_empty() => return,
        Some(own) if own != text.trim() => format!("{}\n{own}", text.trim()),
        _ => text.trim().to_owned(),
    };
    schema.insert("description".into(), text.into());
}
