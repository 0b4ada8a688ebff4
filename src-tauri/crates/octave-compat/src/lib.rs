//! Gives MATLAB code MATLAB's meaning on Octave. See `docs/octave.md`.
//!
//! A string is a real value at run time: an object of the class in `runtime/`. So the rewrite is
//! local. It turns literals into such objects, and changes the places where Octave cannot dispatch
//! on them or where they would reach code that knows no strings. It also covers `arguments` blocks,
//! `name=value`, and the functions at the end of a script.
//!
//! Text goes in and text comes out, with every line where it was. A file's dialect is never guessed:
//! where nothing shows it and the two meanings differ, the calls that reach the file are refused.

mod arguments;
mod calls;
mod code;
mod copies;
mod dialect;
mod doubt;
mod edits;
mod library;
mod locals;
mod lookup;
mod names;
mod reach;
mod refusals;
mod rewrite;
mod runtime;
mod source;
mod survey;
#[cfg(test)]
mod tests;
mod variables;
mod workspace;

use std::{
    collections::{BTreeMap, HashMap},
    path::PathBuf,
};

pub use dialect::Dialect;
use functray_base::Problem;
pub use names::{PublicFile, Rivals, Use, public_files};
pub use runtime::write_runtime;
pub use source::{Adapter, Project};
pub use workspace::{Evaluation, Workspace};

/// An adapted file belongs on Octave's path as `{COPY_PREFIX}{name}.m`, where other ones call it.
pub const COPY_PREFIX: &str = "functray_adapted_";

/// An error's message with the names that the user wrote, in place of those that adapted code has.
pub fn without_own_names(message: &str) -> String {
    let message = message.replace(COPY_PREFIX, "").replace(&library::supplied_name(""), "");
    message.replace("functray_string", "string")
}

/// A tool's file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    pub file: PathBuf,
    /// What the tool declares. It also holds for the files that it calls and that show no dialect.
    pub dialect: Option<Dialect>,
    /// MATLAB would pass it strings, at any depth of its arguments.
    pub takes_strings: bool,
    /// The positions of the arguments that are themselves one string.
    pub string_positions: Vec<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Adaptation {
    /// Only those that need a change. The first with a given original is its copy.
    pub files: Vec<AdaptedFile>,
    /// Classes cannot be copied, so they call functions by their own names. Each of these names is
    /// to lead to the function beside it, through the runtime's `functray_divert`.
    pub diversions: BTreeMap<String, String>,
    pub problems: Vec<Problem>,
    /// Some of the problems would go away if the source declared its dialect.
    pub needs_dialect: bool,
    /// How each entry's file is to be called.
    pub calls: HashMap<PathBuf, Call>,
    /// What it was made of, so that an engine can have it made again.
    project: source::KeptProject,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Call {
    /// Text is passed as char rows.
    WithText,
    /// Text is passed as objects of the class `functray_string`.
    /// Where nothing shows the dialect, a list of texts stays a cell of char rows.
    WithStrings { in_lists: bool },
    /// It reaches code that might give a wrong result.
    Refused(Problem),
}

#[derive(Clone, Debug, PartialEq)]
pub struct AdaptedFile {
    /// Empty for a function that is not the user's.
    pub original: PathBuf,
    /// The function's own name where that calls it from anywhere, else a unique one.
    pub name: String,
    pub text: String,
}
