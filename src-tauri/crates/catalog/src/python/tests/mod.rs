mod files;
mod kinds;
mod left_out;
mod mutations;
mod signatures;
mod syntax;

use std::path::Path;

use super::{Serve, read};
use crate::{Declaration, Reading};

const ALONE: Serve = Serve::Public { in_folder: false };
const IN_FOLDER: Serve = Serve::Public { in_folder: true };

fn read_source(source: &str, serve: Serve) -> Reading {
    read(Path::new("/no such folder/lab/beams.py"), source, serve)
}

#[track_caller]
fn only(mut reading: Reading) -> Declaration {
    assert_eq!(reading.problems, []);
    assert_eq!(reading.declarations.len(), 1);
    reading.declarations.remove(0)
}
