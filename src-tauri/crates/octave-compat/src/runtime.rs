//! The functions and classes that adapted code calls.

use std::{fs, io, path::Path};

use include_dir::{Dir, include_dir};

use super::library::{Family, METHODS, MISSING, REPLACED, supplied_name};

static WRITTEN_OUT: Dir = include_dir!("$CARGO_MANIFEST_DIR/runtime");

/// Fills a folder that belongs on Octave's path.
pub fn write_runtime(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    WRITTEN_OUT.extract(folder)?;
    write_families(&folder.join("@functray_string"), METHODS, str::to_owned)?;
    write_families(folder, MISSING, supplied_name)?;
    write_families(folder, REPLACED, supplied_name)
}

fn write_families(
    folder: &Path,
    families: &[Family],
    own_name: fn(&str) -> String,
) -> io::Result<()> {
    for Family { handler, names, .. } in families {
        for name in names.split(' ') {
            let own = own_name(name);
            let text = format!(
                "function varargout = {own}(varargin)\n\
                 [varargout{{1:nargout}}] = functray_{handler}('{name}', varargin{{:}});\n\
                 end\n"
            );
            fs::write(folder.join(format!("{own}.m")), text)?;
        }
    }
    Ok(())
}
