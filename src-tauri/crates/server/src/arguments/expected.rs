//! What a schema allows at one place in the arguments.

use functray_catalog::{Kind, Kinds};
use jsonschema::{JsonType, JsonTypeSet};
use serde_json::Value as Json;

/// References may go round in a circle.
const MOST_SCHEMAS: usize = 256;

/// The union of every branch that may apply here, so it never rules out what one of them allows.
/// It only guides reading: the validator has the last word.
pub struct Expected<'a> {
    root: &'a Json,
    schemas: Vec<&'a Json>,
    /// None where some branch names no type.
    types: Option<JsonTypeSet>,
    /// What the code suggests, where no type is declared.
    pub kinds: Kinds,
}

/// How much of a value must be seen to check it against a schema.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Check {
    Nothing,
    /// Its types and how deeply they nest, so that one number can stand for a million.
    Shape,
    Elements,
}

impl<'a> Expected<'a> {
    pub fn of(root: &'a Json) -> Self {
        Self::new(root, vec![root])
    }

    fn new(root: &'a Json, mut schemas: Vec<&'a Json>) -> Self {
        let mut types = (!schemas.is_empty()).then(JsonTypeSet::empty);
        let mut next = 0;
        while let Some(&schema) = schemas.get(next) {
            next += 1;
            let known = schemas.len();
            if known < MOST_SCHEMAS {
                let lists = ["anyOf", "oneOf", "allOf"].map(|keyword| schema[keyword].as_array());
                let reference = schema["$ref"].as_str().and_then(|uri| uri.strip_prefix('#'));
                schemas.extend(lists.into_iter().flatten().flatten());
                schemas.extend(reference.and_then(|pointer| root.pointer(pointer)));
            }
            match own_types(schema) {
                Some(own) => types = types.map(|types| own.fold(types, JsonTypeSet::insert)),
                None if schemas.len() == known => types = None,
                None => {}
            }
        }
        Self { root, schemas, types, kinds: Kinds::empty() }
    }

    pub fn with_kinds(self, kinds: Kinds) -> Self {
        if self.types.is_some() { self } else { Self { kinds, ..self } }
    }

    /// Whether there is no sign of any type.
    pub fn is_unknown(&self) -> bool {
        self.types.is_none() && self.kinds.is_empty()
    }

    pub fn takes_text(&self) -> bool {
        self.declares(JsonType::String) || self.kinds.contains(Kind::Text)
    }

    /// Whether `{"re", "im"}` is a record here, and no number.
    pub fn takes_record(&self) -> bool {
        self.declares(JsonType::Object) || self.kinds == Kind::Record
    }

    /// Whether every branch names its types, and one of them this.
    pub fn declares(&self, kind: JsonType) -> bool {
        self.types.is_some_and(|types| types.contains(kind))
    }

    pub fn check(&self) -> Check {
        let describes = |keyword: &str| matches!(keyword, "description" | "default" | "title");
        let only_describes =
            |schema: &&Json| schema.as_object().is_some_and(|it| it.keys().all(|it| describes(it)));
        let takes_any_number = |schema: &Json| {
            let types = Vec::from_iter(own_types(schema).into_iter().flatten());
            types.contains(&JsonType::Number) || !types.contains(&JsonType::Integer)
        };
        let mut pending = self.schemas.clone();
        while let Some(schema) = pending.pop() {
            for (keyword, inner) in schema.as_object().into_iter().flatten() {
                match keyword.as_str() {
                    "items" => pending.push(inner),
                    "anyOf" => pending.extend(inner.as_array().into_iter().flatten()),
                    "type" if takes_any_number(schema) => {}
                    other if describes(other) => {}
                    _ => return Check::Elements,
                }
            }
        }
        // With no schema here, one further out may still look at it.
        if matches!(&self.schemas[..], [schema] if only_describes(schema)) {
            Check::Nothing
        } else if self.schemas.is_empty() {
            Check::Elements
        } else {
            Check::Shape
        }
    }

    pub fn has_keyword(&self, keyword: &str) -> bool {
        self.schemas.iter().any(|schema| schema.get(keyword).is_some())
    }

    pub fn item(&self, position: usize) -> Self {
        // A number or an array, with no word on its items, stands for a matrix.
        let is_matrix = self.declares(JsonType::Number) || self.declares(JsonType::Integer);
        // The items of an array are numbers too, and those of text are text, but those of a list may be anything.
        let is_numeric =
            self.kinds.contains(Kind::Number) && self.kinds.is_disjoint(Kind::List | Kind::Text);
        let kinds = self.kinds & if is_numeric { Kind::Number } else { Kind::Text };
        self.inside(JsonType::Array, |schema| {
            let own = schema["prefixItems"].get(position).unwrap_or(&schema["items"]);
            let says_nothing = own.as_object().is_none_or(|own| own.is_empty());
            if is_matrix && says_nothing { schema } else { own }
        })
        .with_kinds(kinds)
    }

    pub fn field(&self, name: &str) -> Self {
        self.inside(JsonType::Object, |schema| {
            schema["properties"].get(name).unwrap_or(&schema["additionalProperties"])
        })
    }

    fn inside(&self, container: JsonType, part: impl Fn(&'a Json) -> &'a Json) -> Self {
        let is_container =
            |schema: &&Json| own_types(schema).is_some_and(|mut own| own.any(|it| it == container));
        let containers = self.schemas.iter().copied().filter(is_container);
        let parts = containers.map(part).filter(|part| self.types.is_some() && *part != false);
        Self::new(self.root, parts.collect())
    }
}

fn own_types(schema: &Json) -> Option<Box<dyn Iterator<Item = JsonType> + '_>> {
    let named = |name: &Json| name.as_str()?.parse().ok();
    let of_value = |value: &Json| match value {
        Json::Number(number) if !number.is_f64() => JsonType::Integer,
        other => JsonType::from(other),
    };
    Some(match (&schema["type"], &schema["enum"], schema.get("const")) {
        (Json::Array(names), ..) => Box::new(names.iter().filter_map(named)),
        (name @ Json::String(_), ..) => Box::new(named(name).into_iter()),
        (_, Json::Array(values), _) => Box::new(values.iter().map(of_value)),
        (.., only) => Box::new([of_value(only?)].into_iter()),
    })
}
