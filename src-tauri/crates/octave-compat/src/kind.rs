//! What is known of a value before the code runs.
//!
//! Octave holds a MATLAB string as a char array, so a string cannot be told from one at run time.
//! A kind says which of the two a value's text would be. Whether it is text at all is left to run time.

use std::{collections::BTreeMap, sync::Arc};

use serde_json::Value;

/// May be a string.
pub const STRING: u8 = 1;
/// May be a char array.
pub const CHARS: u8 = 2;
/// May be either, with nothing left to tell which.
pub const EITHER: u8 = 4;
/// May come of `["a", name]`, which Octave runs together into one text.
pub const ARRAY: u8 = 8;
/// A string that reads as words, not as the letters of character arithmetic.
pub const WORDS: u8 = 16;
/// A string that may be several, held as a cell of char rows.
pub const LIST: u8 = 32;
/// Of a part: it has parts of its own.
const HOLDS: u8 = 64;

/// The default is a value that holds no text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Kind {
    flags: u8,
    /// At any depth inside the value.
    parts: Option<Arc<BTreeMap<Part, u8>>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Field(String),
    /// An item of a cell, or a field whose name is computed.
    Item,
    Handle(Callee),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Callee {
    /// By its place among the file's functions.
    Local(usize),
    /// By the offset of its `@`.
    Anonymous(usize),
    /// Another file of the source, by the name that calls it.
    File(String),
}

impl Kind {
    pub fn of(flags: u8) -> Self {
        Self { flags, parts: None }
    }

    /// Of an extension file's argument. MATLAB is passed every text in it as a string.
    pub fn of_schema(schema: &Value) -> Self {
        let list = |keyword: &str| schema[keyword].as_array().into_iter().flatten();
        let is_text = list("type").chain([&schema["type"]]).any(|name| name == "string")
            || list("enum").any(Value::is_string);
        let mut kind = Self::of(if is_text { STRING } else { 0 });
        for (name, field) in schema["properties"].as_object().into_iter().flatten() {
            kind.store(&Part::Field(name.clone()), &Self::of_schema(field));
        }
        if let Some(items) = schema.get("items") {
            kind.store(&Part::Item, &Self::of_schema(items));
        }
        kind
    }

    pub fn handle(callee: Callee) -> Self {
        Self { flags: 0, parts: Some(Arc::new([(Part::Handle(callee), 0)].into())) }
    }

    pub fn is(&self, any_of: u8) -> bool {
        self.flags & any_of != 0
    }

    pub fn is_list(&self) -> bool {
        self.is(LIST) && !self.is(CHARS)
    }

    pub fn only(&self, flags: u8) -> Self {
        Self::of(self.flags & flags)
    }

    pub fn with(mut self, flags: u8) -> Self {
        self.flags |= flags;
        self
    }

    /// The kind once the value has left its variable, and with it the record of which text it is.
    pub fn detached(self) -> Self {
        if self.is(STRING) && self.is(CHARS) { self.with(EITHER) } else { self }
    }

    fn parts(&self) -> impl Iterator<Item = (&Part, u8)> {
        self.parts.iter().flat_map(|parts| parts.iter()).map(|(part, flags)| (part, *flags))
    }

    fn flags_of(&self, part: &Part) -> Option<u8> {
        self.parts.as_ref()?.get(part).copied()
    }

    fn add_part(&mut self, part: &Part, flags: u8) -> bool {
        let grows = self.flags_of(part).is_none_or(|known| flags & !known != 0);
        if grows {
            *Arc::make_mut(self.parts.get_or_insert_default()).entry(part.clone()).or_default() |=
                flags;
        }
        grows
    }

    /// Widens it to cover `other` too, and says whether that changed it.
    pub fn join(&mut self, other: &Self) -> bool {
        let mut grew = other.flags & !self.flags != 0;
        self.flags |= other.flags;
        match (&self.parts, &other.parts) {
            (Some(own), Some(others)) if Arc::ptr_eq(own, others) => {}
            (None, Some(_)) => (self.parts, grew) = (other.parts.clone(), true),
            _ => other.parts().for_each(|(part, flags)| grew |= self.add_part(part, flags)),
        }
        grew
    }

    /// What it holds, without what it is.
    pub fn contents(&self) -> Self {
        Self { flags: 0, parts: self.parts.clone() }
    }

    pub fn store(&mut self, part: &Part, value: &Self) {
        self.join(&value.contents());
        let flags = value.flags | if value.parts.is_some() { HOLDS } else { 0 };
        if flags != 0 {
            self.add_part(part, flags);
        }
    }

    /// The kind of a struct or cell that holds only this.
    pub fn held_in(self, part: &Part) -> Self {
        let mut holder = Self::default();
        holder.store(part, &self);
        holder
    }

    pub fn part(&self, part: &Part) -> Self {
        self.part_with(self.flags_of(part).unwrap_or(0))
    }

    /// The kind of `value.(name)`.
    pub fn any_part(&self) -> Self {
        self.part_with(self.parts().fold(0, |all, (_, flags)| all | flags))
    }

    fn part_with(&self, flags: u8) -> Self {
        let parts = self.parts.clone().filter(|_| flags & HOLDS != 0);
        Self { flags: flags & !HOLDS, parts }.detached()
    }

    /// The kind of `value(index)`. On Octave that picks letters out of a single string.
    pub fn element(&self) -> Self {
        if self.is_list() {
            return self.clone();
        }
        let letters = if self.is(STRING | CHARS) { CHARS } else { 0 };
        Self { flags: self.flags & ARRAY | letters, parts: self.parts.clone() }
    }

    pub fn callees(&self) -> Vec<Callee> {
        let handles = self.parts.iter().flat_map(|parts| parts.range(Part::Item..));
        let callee = |(part, _): (&Part, _)| match part {
            Part::Handle(callee) => Some(callee.clone()),
            _ => None,
        };
        handles.filter_map(callee).collect()
    }

    /// Without handles, which mean something only in the file that made them, and without fields
    /// that hold only chars, whose names would spread through a large source and slow it.
    fn exported(&self) -> Self {
        let mut kind = Self::of(self.flags).detached();
        let has_strings = self.any_part().is(STRING | ARRAY);
        let matters = |(part, flags): &(&Part, u8)| match part {
            Part::Field(_) => has_strings && flags & (STRING | ARRAY | HOLDS) != 0,
            Part::Item => true,
            Part::Handle(_) => false,
        };
        for (part, flags) in self.parts().filter(matters) {
            kind.add_part(part, flags);
        }
        kind
    }
}

/// Kinds by name. Names that hold no text are left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variables(BTreeMap<String, Kind>);

impl Variables {
    pub fn get(&self, name: &str) -> Kind {
        self.0.get(name).cloned().unwrap_or_default()
    }

    pub fn take(&mut self, name: &str) -> Kind {
        self.0.remove(name).unwrap_or_default()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Kind)> {
        self.0.iter().map(|(name, kind)| (name.as_str(), kind))
    }

    pub fn add(&mut self, name: &str, kind: &Kind) -> bool {
        match self.0.get_mut(name) {
            Some(known) => known.join(kind),
            None => *kind != Kind::default() && self.0.insert(name.into(), kind.clone()).is_none(),
        }
    }

    pub fn join(&mut self, other: &Self) -> bool {
        other.iter().fold(false, |grew, (name, kind)| self.add(name, kind) | grew)
    }
}

/// What goes into a call, or comes out of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Passed {
    pub positional: Vec<Kind>,
    /// Name-value options. For a script, the variables of its workspace.
    pub named: Variables,
}

impl Passed {
    pub fn values(positional: Vec<Kind>) -> Self {
        Self { positional, ..Self::default() }
    }

    pub fn at(&self, position: usize) -> Kind {
        self.positional.get(position).cloned().unwrap_or_default().detached()
    }

    pub fn add(&mut self, position: usize, kind: &Kind) -> bool {
        if self.positional.len() <= position && *kind != Kind::default() {
            self.positional.resize(position + 1, Kind::default());
        }
        self.positional.get_mut(position).is_some_and(|known| known.join(kind))
    }

    pub fn join(&mut self, other: &Self) -> bool {
        let named = self.named.join(&other.named);
        let positional = other.positional.iter().enumerate();
        positional.fold(named, |grew, (position, kind)| self.add(position, kind) | grew)
    }

    /// As another file may see it.
    pub fn exported(&self) -> Self {
        let mut passed = Self::default();
        for (position, kind) in self.positional.iter().enumerate() {
            passed.add(position, &kind.exported());
        }
        for (name, kind) in self.named.iter() {
            passed.named.add(name, &kind.exported());
        }
        passed
    }
}
