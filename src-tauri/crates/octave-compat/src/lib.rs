//! Gives MATLAB code MATLAB's meaning on Octave, for a closed list of constructs: `+`, `==` and `~=`
//! on strings, string arrays, backslashes in double quotes, `arguments` blocks, and the functions at
//! the end of a script. See `docs/octave.md`.
//!
//! Text goes in and text comes out, with every line where it was. Code that uses nothing on the list
//! is not touched.

mod arguments;
mod copies;
mod edits;
mod flow;
mod kind;
mod locals;
mod lookup;
mod operands;
mod operators;
mod source;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use functray_base::Problem;
use serde_json::Value;
pub use source::Adapter;

/// The functions that adapted code calls. They belong on Octave's path.
pub static RUNTIME: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/runtime");

/// An adapted file belongs on Octave's path as `{COPY_PREFIX}{name}.m`, where other ones call it.
pub const COPY_PREFIX: &str = "functray_adapted_";

/// A tool's file, and the schemas of its arguments, which say where the strings are.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub file: PathBuf,
    pub positional: Vec<Value>,
    pub named: Vec<(String, Value)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Every file that has no syntax of Octave's own.
    EveryFile,
    /// Only those of them that have an `arguments` block or join words with `+`.
    ShownToBeMatlab,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Adaptation {
    /// Only those that need a change.
    pub files: Vec<AdaptedFile>,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AdaptedFile {
    pub original: PathBuf,
    /// The function's own name where that calls it from anywhere, else a unique one.
    pub name: String,
    pub text: String,
}

/// Knows which variables of the base workspace hold strings, from one evaluation to the next.
#[derive(Clone, Default)]
pub struct Workspace {
    variables: kind::Variables,
    adapter: Adapter,
}

impl Workspace {
    /// Adapts `code`, read from `script` if that is given, and the files in `folders` that it calls.
    /// The code's own problems have `script` as their file, or an empty path.
    pub fn adapt_with_calls(
        &mut self,
        code: &str,
        script: Option<&Path>,
        folders: &[PathBuf],
    ) -> (String, Adaptation) {
        let path = script.unwrap_or(Path::new(""));
        let mut called = self.adapter.adapt_script(folders, (path, code), &mut self.variables);
        let own = called.files.extract_if(.., |file| file.original == path).next();
        (own.map_or_else(|| code.to_owned(), |file| file.text), called)
    }
}
