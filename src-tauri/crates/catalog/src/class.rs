//! What the classes of every language have in common as tools.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::{Declaration, Member, Outputs, Role};

/// The property that takes a method's object.
pub const SELF: &str = "self";
pub const CLASSES_OFF: &str = "It is a class, and its source has classes turned off. To serve it, \
    add the source again with --classes true, or turn them on in the window.";
pub(crate) const ABSTRACT: &str =
    "It is an abstract class. Its methods take an object of a class that derives from it.";

const MOST_PROPERTIES_NAMED: usize = 200;

pub(crate) fn self_schema(class: &str) -> Value {
    let description = format!(r#"Pass the handle of a {class} object: {{"$handle": "..."}}."#);
    json!({"type": "object", "description": description})
}

impl Declaration {
    /// Names it as `class`'s constructor, or as the method that `signature.function` names.
    pub(crate) fn into_member(mut self, class: &str, role: Role) -> Self {
        if role == Role::Constructor {
            self.name = class.to_owned();
            self.signature.function = class.to_owned();
            self.signature.outputs = Outputs::One;
            self.signature.most_outputs = None;
        } else {
            self.name = format!("{class}.{}", self.signature.function);
        }
        self.signature.member = Some(Member { class: class.to_owned(), role });
        self
    }

    /// Properties are no functions, so search finds them by their class's description.
    pub(crate) fn name_properties<'a>(&mut self, names: impl IntoIterator<Item = &'a str>) {
        let mut seen = HashSet::new();
        let names: Vec<_> = names.into_iter().filter(|name| seen.insert(*name)).collect();
        let (named, rest) = names.split_at(names.len().min(MOST_PROPERTIES_NAMED));
        match rest.len() {
            _ if named.is_empty() => {}
            0 => self.description += &format!("\n\nProperties: {}.", named.join(", ")),
            more => {
                self.description +=
                    &format!("\n\nProperties: {} and {more} more.", named.join(", "))
            }
        }
    }
}
