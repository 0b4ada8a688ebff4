//! The text of a user's source file.

use std::{io, path::Path};

use functray_base::files;

pub fn read(file: &Path) -> io::Result<String> {
    files::read_text(file)
}
