//! The files and folders that a folder source passes over, and why.

use std::{
    collections::{BTreeMap, HashSet},
    fmt, fs,
    path::{Path, PathBuf},
};

use functray_base::files::{self, folder_of, name_of, stem_of};
use ignore::WalkBuilder;

use crate::{Source, filter::Filter, walk};

/// How far a skipped folder is searched for code.
const ENTRIES_SEARCHED: usize = 1_000;
const PATHS_SHOWN: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SkipReason {
    Tests,
    Private,
    Underscore,
    Environment,
    Documentation,
    Build,
    Excluded,
    Ignored,
}

/// All that a source skips for one reason. It displays as one short sentence.
#[derive(Clone, Debug, PartialEq)]
pub struct Skipped {
    pub reason: SkipReason,
    /// Relative to the source, in order.
    pub paths: Vec<PathBuf>,
}

impl SkipReason {
    pub(super) fn of_folder(folder: &Path) -> Option<Self> {
        let has = |sign| folder.join(sign).exists();
        match name_of(folder).to_lowercase().as_str() {
            "test" | "tests" => Some(Self::Tests),
            "private" => Some(Self::Private),
            "doc" | "docs" | "benchmarks" => Some(Self::Documentation),
            // It holds copies of the project's own files.
            "build"
                if ["pyproject.toml", "setup.py"]
                    .iter()
                    .any(|it| folder_of(folder).join(it).exists()) =>
            {
                Some(Self::Build)
            }
            "__pycache__" | "node_modules" | "site-packages" => Some(Self::Environment),
            _ => (has("pyvenv.cfg") || has("conda-meta")).then_some(Self::Environment),
        }
    }

    pub(super) fn of_file(file: &Path) -> Option<Self> {
        let stem = stem_of(file);
        match name_of(file).to_lowercase().as_str() {
            "buildfile.m" | "conftest.py" | "noxfile.py" => Some(Self::Build),
            // In a lab, `setup.py` may as well set up the instruments.
            "setup.py" if file.is_file() => {
                let text = files::read_text(file).unwrap_or_default();
                (text.contains("setuptools") || text.contains("distutils")).then_some(Self::Build)
            }
            _ => (stem.starts_with('_') && stem != "__init__").then_some(Self::Underscore),
        }
    }

    /// Documentation and build files are served where an `--include` glob spells out their name.
    pub(super) fn applies(self, path: &Path, source: &Source) -> bool {
        let mut parts = source.include.iter().flat_map(|glob| glob.split(std::path::is_separator));
        !matches!(self, Self::Documentation | Self::Build)
            || !parts.any(|part| part.eq_ignore_ascii_case(&name_of(path)))
    }
}

impl Skipped {
    /// Walks the source again, which spares every load the work. It blocks.
    pub fn in_source(source: &Source) -> Vec<Self> {
        let Some(filter) = Filter::of(source).ok().filter(|_| source.is_folder()) else {
            return Vec::new();
        };
        let served = walk::served_files(source, &filter);
        let excluded: HashSet<_> = served.excluded.iter().collect();
        let walked: HashSet<_> = served.files.iter().chain(&served.folders).collect();
        let entries = served.folders.iter().flat_map(fs::read_dir).flatten().flatten();
        let mut by_reason = BTreeMap::<_, Vec<_>>::new();
        for path in entries.map(|entry| entry.path()).filter(|path| !walked.contains(path)) {
            // Classes are omissions, since they have a name that can be called.
            if walk::is_class_folder(&path) || !holds_code(source, &path) {
                continue;
            }
            let reason = match path.is_dir() {
                _ if excluded.contains(&path) => Some(SkipReason::Excluded),
                true => SkipReason::of_folder(&path),
                false => SkipReason::of_file(&path),
            };
            let relative = path.strip_prefix(&source.path).unwrap_or(&path).to_owned();
            by_reason.entry(reason.unwrap_or(SkipReason::Ignored)).or_default().push(relative);
        }
        by_reason.values_mut().for_each(|paths| paths.sort());
        by_reason.into_iter().map(|(reason, paths)| Self { reason, paths }).collect()
    }
}

fn holds_code(source: &Source, path: &Path) -> bool {
    let entries = WalkBuilder::new(path).standard_filters(false).build().take(ENTRIES_SEARCHED);
    entries.flatten().any(|entry| source.serves(entry.path()))
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = match self.reason {
            SkipReason::Tests => "as tests",
            SkipReason::Private => "as private",
            SkipReason::Underscore => "for a name that starts with `_`",
            SkipReason::Environment => "as installed packages",
            SkipReason::Documentation => "as documentation or benchmarks",
            SkipReason::Build => "as build files",
            SkipReason::Excluded => "by --include, --exclude or --path",
            SkipReason::Ignored => "as hidden, or named in a .gitignore or .ignore file",
        };
        let shown = self.paths.iter().take(PATHS_SHOWN).map(|path| path.display().to_string());
        write!(f, "Skipped {reason}: {}", shown.collect::<Vec<_>>().join(", "))?;
        match self.paths.len().saturating_sub(PATHS_SHOWN) {
            0 => write!(f, "."),
            more => write!(f, " and {more} more."),
        }
    }
}
