//! Reads Python files, plain ones and DataFlux Func scripts, without running them.

mod attributes;
mod class;
mod docstring;
mod enums;
mod exports;
mod expr;
mod function;
mod import_work;
mod kinds;
mod left_out;
mod lineage;
mod marked;
mod module;
mod names;
mod places;
mod public;
mod records;
mod schema;
mod syntax;
mod table_loop;
#[cfg(test)]
mod tests;

use std::{path::Path, sync::Arc};

use functray_base::Problem;

use self::{module::Module, schema::Schemas};

use crate::{
    Reading,
    context::{Context, FileCache},
};

/// The files that a scan has parsed.
#[derive(Default)]
pub(crate) struct Cache(FileCache<Option<Result<Arc<Module>, Problem>>>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Serve {
    /// Every public function. In a folder, a file that would start work on import is skipped.
    Public { in_folder: bool },
    /// What the file exports as an installed module, wherever that is defined.
    Exported,
    /// Only functions marked `@DFF.API(...)`.
    Marked,
}

pub fn read(file: &Path, text: &str, serve: Serve) -> Reading {
    read_in(file, text, serve, &Arc::default())
}

pub(crate) fn read_in(file: &Path, text: &str, serve: Serve, context: &Arc<Context>) -> Reading {
    let parse = || Module::parse(file, text).map(Arc::new);
    let module = match context.python.0.get(file, || Some(parse())).unwrap_or_else(parse) {
        Ok(module) => module,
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
    // Few files outside a package are imported by others, and a tree takes much memory.
    if module.import_root.is_none() {
        context.python.0.forget(file);
    }
    let mut schemas = Schemas::new(&module, context, text.len());
    let mut reading = match serve {
        Serve::Public { .. } | Serve::Exported => public::read(&module, serve, &mut schemas),
        Serve::Marked => marked::read(&module, &mut schemas),
    };
    reading.declarations.sort_by_key(|declaration| declaration.line);
    reading.left_out.sort_by_key(|left_out| left_out.line);
    reading.problems.sort();
    reading.depends_on = schemas.names.files_consulted().filter(|other| other != file).collect();
    reading
}
