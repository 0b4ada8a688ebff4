//! A folder of files adapted for Octave. They have names of their own, since the originals in the
//! current folder would hide them otherwise.

use std::{
    collections::{HashMap, HashSet},
    fs, io,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use functray_octave_compat::{AdaptedFile, COPY_PREFIX};

pub(super) struct Copies {
    pub folder: PathBuf,
    /// By the copy's function name.
    written: HashMap<String, AdaptedFile>,
}

impl Copies {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, written: HashMap::new() }
    }

    /// Returns the names of the functions whose text changed, which the engine must forget.
    pub fn write(&mut self, files: &[AdaptedFile]) -> Result<Vec<String>, String> {
        let mut changed = Vec::new();
        for file in files {
            let (name, path) = self.place_of(file);
            if self.written.get(&name) != Some(file) {
                fs::create_dir_all(&self.folder)
                    .and_then(|()| fs::write(&path, &file.text))
                    .and_then(|()| backdate(&path))
                    .map_err(|cause| {
                        format!("Cannot write the code adapted for Octave: {cause}")
                    })?;
                changed.extend(self.written.insert(name.clone(), file.clone()).map(|_| name));
            }
        }
        Ok(changed)
    }

    /// As `write`, and removes all other copies, which a call by a computed name could still find.
    pub fn replace(&mut self, files: &[AdaptedFile]) -> Result<Vec<String>, String> {
        let mut changed = self.write(files)?;
        let current: HashSet<_> = files.iter().map(|file| self.place_of(file).0).collect();
        for (name, _) in self.written.extract_if(|name, _| !current.contains(name)) {
            fs::remove_file(self.folder.join(format!("{name}.m")))
                .map_err(|cause| format!("Cannot remove code adapted for Octave: {cause}"))?;
            changed.push(name);
        }
        Ok(changed)
    }

    /// The copy's function name and path.
    pub fn place_of(&self, file: &AdaptedFile) -> (String, PathBuf) {
        let name = format!("{COPY_PREFIX}{}", file.name);
        let path = self.folder.join(format!("{name}.m"));
        (name, path)
    }

    pub fn original_of(&self, copy: &Path) -> Option<&Path> {
        let name = copy.strip_prefix(&self.folder).ok()?.file_stem()?.to_str()?;
        Some(&self.written.get(name)?.original)
    }
}

/// Octave 10 takes a file that it read in the second of its writing for an edited one, and reads it
/// again at the next `cd`. Even a locked function then loses its persistent variables.
pub(super) fn backdate(file: &Path) -> io::Result<()> {
    let earlier = SystemTime::now() - Duration::from_secs(3600);
    fs::File::options().write(true).open(file)?.set_modified(earlier)
}
