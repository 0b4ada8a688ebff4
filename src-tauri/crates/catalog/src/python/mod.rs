//! Reads Python files, plain ones and DataFlux Func scripts, without running them.

mod docstring;
mod enums;
mod expr;
mod function;
mod import_work;
mod kinds;
mod left_out;
mod marked;
mod module;
mod names;
mod public;
mod records;
mod schema;
mod syntax;
mod table_loop;
#[cfg(test)]
mod tests;

use std::{path::Path, rc::Rc};

use self::{module::Module, schema::Schemas};

use crate::Reading;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Serve {
    /// Every public function. In a folder, a file that would start work on import is skipped.
    Public { in_folder: bool },
    /// Only functions marked `@DFF.API(...)`.
    Marked,
}

pub fn read(file: &Path, text: &str, serve: Serve) -> Reading {
    let module = match Module::parse(file, text) {
        Ok(module) => Rc::new(module),
        Err(problem) => {
            let left_out = left_out::of_broken_file(text, serve);
            return Reading {
                problems: vec![problem],
                left_out,
                broken: true,
                ..Reading::default()
            };
        }
    };
    let mut schemas = Schemas::new(&module, text.len());
    let mut reading = match serve {
        Serve::Public { in_folder } => public::read(&module, in_folder, &mut schemas),
        Serve::Marked => marked::read(&module, &mut schemas),
    };
    reading.declarations.sort_by_key(|declaration| declaration.line);
    reading.left_out.sort_by_key(|left_out| left_out.line);
    reading.problems.sort();
    reading.depends_on = schemas.names.files_consulted().filter(|other| other != file).collect();
    reading
}
