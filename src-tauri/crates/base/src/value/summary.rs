//! What an engine says of a value that it holds, and that is no plain data or too large to send.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;

use super::Value;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Summary {
    /// As the engine names it.
    pub class: String,
    pub size: Vec<usize>,
    /// About how much of the engine's memory it takes.
    pub bytes: u64,
    /// It has no content that JSON could show, and cannot leave its engine.
    pub is_object: bool,
    /// It is an object, or has one inside. Only a whole result says so.
    pub has_objects: bool,
    /// Its content's parts can be selected by their names and positions there.
    pub is_open: bool,
    /// Its content is the value itself, with nothing lost.
    pub is_plain: bool,
    /// For an instance of a class: that class, and then its bases.
    pub lineage: Vec<Ancestor>,
    /// The value as plain data, unless that is too large.
    #[serde(skip)]
    pub content: Option<Value>,
    /// For a model to read, such as `min`, `first` or `display`.
    #[serde(skip)]
    pub facts: Vec<(String, Value)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
pub struct Ancestor {
    pub name: String,
    /// Empty where the engine does not say.
    pub file: PathBuf,
}

impl Summary {
    /// Reads the record that both workers send, which has `content` and `facts` beside the rest.
    pub fn from_fields(mut fields: Vec<(String, Value)>) -> Option<Self> {
        let mut take =
            |name: &str| fields.extract_if(.., |(own, _)| own == name).next().map(|it| it.1);
        let content = take("content");
        let facts = match take("facts") {
            Some(Value::Record(facts)) => facts,
            _ => Vec::new(),
        };
        Some(Self { content, facts, ..serde_json::from_value(json!(Value::Record(fields))).ok()? })
    }

    /// Without its content and its facts.
    pub fn bare(&self) -> Self {
        let (class, size, lineage) = (self.class.clone(), self.size.clone(), self.lineage.clone());
        Self { class, size, lineage, content: None, facts: Vec::new(), ..*self }
    }

    /// Such as `double, 14x13`.
    pub fn label(&self) -> String {
        match &self.size[..] {
            [] | [1, 1] => self.class.clone(),
            [length] => format!("{}, {length} long", self.class),
            size => {
                let size = Vec::from_iter(size.iter().map(usize::to_string));
                format!("{}, {}", self.class, size.join("x"))
            }
        }
    }

    pub fn fact(&self, name: &str) -> Option<&Value> {
        self.facts.iter().find(|(own, _)| own == name).map(|(_, fact)| fact)
    }
}
