//! What every reader produces, whatever the kind of source.

use std::{path::PathBuf, time::Duration};

use functray_base::{JsonObject, Outputs, Problem};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{InputSchema, Kinds};

/// What a reader understood of one file. Reading never fails.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub declarations: Vec<Declaration>,
    pub problems: Vec<Problem>,
    pub left_out: Vec<LeftOut>,
    /// The file as a whole does not parse, as in mid-edit, so its last good functions stay.
    pub broken: bool,
    /// Other files that were read, or looked for, to understand this one.
    pub depends_on: Vec<PathBuf>,
    /// More folders for the engine's path.
    pub folders: Vec<PathBuf>,
}

/// Something that a user may take for a function, and that is not served.
#[derive(Clone, Debug, PartialEq)]
pub struct LeftOut {
    /// The name that it would be served under.
    pub name: String,
    pub line: usize,
    /// Whole sentences. Agents read them too, so they hold no path and no other function's name.
    pub reason: String,
}

/// One function as its file describes it, before it has an id.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Declaration {
    pub name: String,
    pub title: String,
    pub description: String,
    pub category: Option<String>,
    pub tags: Vec<String>,
    /// What the code declares, which every call must meet.
    pub input_schema: InputSchema,
    /// By property, for those with no declared type. For `rest`, it is of the items.
    pub kinds: Vec<(String, Kinds)>,
    pub annotations: Annotations,
    pub timeout: Option<Duration>,
    pub line: usize,
    pub signature: Signature,
}

impl Declaration {
    pub fn kinds_of(&self, property: &str) -> Kinds {
        self.kinds
            .iter()
            .find(|(name, _)| name == property)
            .map(|(_, kinds)| *kinds)
            .unwrap_or_default()
    }
}

/// What agents are told of a tool's effects.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct Annotations {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(skip))]
    pub title: Option<String>,
    /// The tool changes nothing.
    pub read_only_hint: bool,
    /// The tool may delete or overwrite.
    pub destructive_hint: bool,
    /// Calling it twice does no more than calling it once.
    pub idempotent_hint: bool,
    /// The tool reaches outside this computer.
    pub open_world_hint: bool,
}

impl Annotations {
    pub const READ_ONLY: Self = Self {
        title: None,
        read_only_hint: true,
        destructive_hint: false,
        idempotent_hint: true,
        open_world_hint: false,
    };
}

impl Default for Annotations {
    fn default() -> Self {
        Self {
            title: None,
            read_only_hint: false,
            destructive_hint: true,
            idempotent_hint: false,
            open_world_hint: true,
        }
    }
}

/// How checked arguments become a call.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signature {
    pub language: Language,
    /// The function's own name. Extension files may put packages or a module before it.
    pub function: String,
    /// The dotted Python module to import, in place of loading the function's file.
    pub module: Option<String>,
    /// For a constructor, `function` is the class's name; for a method, the method's bare name.
    pub member: Option<Member>,
    /// Properties passed by position. Absent trailing ones are dropped; a gap is filled with the
    /// property's `default`, else with `[]` or `None`.
    pub positional: Vec<String>,
    /// An array property whose items follow the positional ones: `varargin` or `*args`.
    pub rest: Option<String>,
    pub named: Vec<NamedParameter>,
    /// Properties that the schema does not list are passed by name: `**kwargs`.
    pub takes_any_name: bool,
    /// The code does not know the schema's defaults, so every call is given them.
    pub defaults_in_schema: bool,
    /// Text is of MATLAB's class `string`, and not `char`.
    pub takes_strings: bool,
    pub outputs: Outputs,
    /// The most outputs that a call may ask for, where it may choose. `usize::MAX` for `varargout`.
    pub most_outputs: Option<usize>,
}

impl Signature {
    /// Whether it is a method, whose first positional property is the object.
    pub fn takes_object(&self) -> bool {
        self.member.as_ref().is_some_and(|member| member.role == Role::Method)
    }
}

/// The place of a constructor or a method in its class.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// As its engine spells it: in Python its name in the file or module, and in MATLAB with its
    /// packages.
    pub class: String,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Constructor,
    /// Its first positional property is `self`, the object.
    Method,
    /// A static method, or a class method.
    Static,
}

/// A property passed as a name-value pair or a keyword.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedParameter {
    pub property: String,
    /// Differs from the property where the code's name is one that agents reject.
    pub keyword: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Language {
    /// Runs on Octave where MATLAB is absent.
    #[default]
    Matlab,
    Octave,
    Python,
}

/// A property name that every agent accepts, for a parameter of the user's code. It differs from
/// every name in `taken`.
pub fn safe_property_name(parameter: &str, taken: &JsonObject) -> String {
    use unicode_normalization::UnicodeNormalization;

    let safe = |letter: &char| letter.is_ascii_alphanumeric() || *letter == '_';
    let mut stem: String = parameter.nfkd().filter(safe).take(60).collect();
    if stem != parameter && !stem.contains(|letter: char| letter.is_ascii_alphabetic()) {
        stem = format!("arg{}", taken.len() + 1);
    }
    let numbered = (2..).map(|number| format!("{stem}_{number}"));
    std::iter::once(stem.clone())
        .chain(numbered)
        .find(|name| !taken.contains_key(name))
        .expect("the numbers do not run out")
}
