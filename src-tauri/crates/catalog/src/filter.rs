//! Which of a source's files its `--include`, `--exclude` and `--path` options leave to be served.

use std::path::{Path, PathBuf};

use functray_base::files::folder_of;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::Source;

/// The default lets every file through.
#[derive(Default)]
pub(crate) struct Filter {
    root: PathBuf,
    include: Option<Gitignore>,
    exclude: Option<Gitignore>,
    /// The dependencies that lie within the source.
    dependencies: Vec<PathBuf>,
}

impl Filter {
    /// Globs are written as in a `.gitignore` file at the top of the source. The error is a sentence.
    pub fn of(source: &Source) -> Result<Self, String> {
        let root = if source.path.is_dir() { &source.path } else { folder_of(&source.path) };
        let is_within = |folder: &&PathBuf| folder.starts_with(root) && *folder != root;
        Ok(Self {
            root: root.to_owned(),
            include: matcher(&source.include)?,
            exclude: matcher(&source.exclude)?,
            dependencies: source.dependencies.iter().filter(is_within).cloned().collect(),
        })
    }

    pub fn allows(&self, file: &Path) -> bool {
        // A module may export what a file outside its own folder defines.
        let Ok(relative) = file.strip_prefix(&self.root) else { return self.include.is_none() };
        let matches =
            |globs: &Gitignore| globs.matched_path_or_any_parents(relative, false).is_ignore();
        self.include.as_ref().is_none_or(matches)
            && !self.exclude.as_ref().is_some_and(matches)
            && !self.dependencies.iter().any(|folder| file.starts_with(folder))
    }
}

fn matcher(globs: &[String]) -> Result<Option<Gitignore>, String> {
    if globs.is_empty() {
        return Ok(None);
    }
    let mut builder = GitignoreBuilder::new(".");
    // Letter case is ignored so that a source means the same on every system.
    builder.case_insensitive(true).map_err(|error| error.to_string())?;
    builder.allow_unclosed_class(false);
    for glob in globs {
        let glob = &glob.replace(std::path::MAIN_SEPARATOR, "/");
        if glob.starts_with(['!', '#']) || glob.split('/').any(|part| part == "..") {
            return Err(format!("The glob `{glob}` cannot start with ! or #, or hold `..`."));
        }
        let line = glob.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(glob);
        builder.add_line(None, line).map_err(|error| format!("A glob is wrong: {error}."))?;
    }
    builder.build().map(Some).map_err(|error| format!("The globs cannot be used: {error}."))
}
