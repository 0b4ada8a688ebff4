//! An agent's config as seen from one scope: the user's own files, or one project's.

use std::path::{Path, PathBuf};

use functray_base::{Error, Home, Result, files};
use serde::Serialize;
use serde_json::Value;

use super::{
    Agent, Machine,
    change::{self, Change},
    dialect::{self, Dialect},
    entry::{Entry, NAME},
    layer::{Contents, Layer},
    render,
};

/// An entry of the same name in another of the agent's files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct LayerConflict {
    pub file: PathBuf,
    /// The effect, and the fix.
    pub message: String,
    /// The two entries together would stop the agent from starting, so connecting is refused.
    pub breaks_agent: bool,
}

pub struct Scope<'a> {
    pub agent: Agent,
    pub dialect: &'static dyn Dialect,
    pub machine: &'a Machine,
    pub project: Option<PathBuf>,
    /// The weakest first.
    layers: Vec<Layer>,
}

impl<'a> Scope<'a> {
    pub fn new(machine: &'a Machine, agent: Agent, project: Option<&Path>) -> Result<Self> {
        let dialect = dialect::of(agent)?;
        let project = project.map(|folder| files::resolve(&machine.current_folder.join(folder)));
        let layers = match &project {
            Some(folder) if !folder.is_dir() => {
                return Err(Error::not_found(format!("{} is not a folder.", folder.display())));
            }
            Some(folder) => dialect.project_layers(folder),
            None => dialect.user_layers(machine),
        };
        Ok(Self { agent, dialect, machine, project, layers })
    }

    /// Where the entry is. Else where it goes: the usual place in the strongest file that exists.
    pub fn target(&self) -> &Layer {
        let has_entry = |layer: &&Layer| layer.read().is_ok_and(|file| file.keys().is_some());
        let usual = &self.layers[0];
        let is_ready = |layer: &&Layer| layer.path == usual.path && layer.file.exists();
        let strongest = || self.layers.iter().rev();
        strongest().find(has_entry).or_else(|| strongest().find(is_ready)).unwrap_or(usual)
    }

    /// The entry that the agent has now.
    pub fn entry(&self) -> Result<Entry> {
        let entry = self.target().read()?.entry();
        entry.ok_or_else(|| Error::not_found(format!("{} is not connected.", self.agent.title())))
    }

    pub fn undoable(&self, home: &Home) -> Option<&Layer> {
        let can_undo =
            |layer: &&Layer| layer.read().is_ok_and(|file| change::can_undo(home, &file));
        self.layers.iter().rev().find(can_undo)
    }

    /// What writing `entry` would change, with secrets masked. Fails if it could not be written.
    pub fn diff(&self, current: &Contents, entry: &Entry) -> Result<String> {
        let keys = self.keys_for(entry, current)?;
        current.with_keys(Some(&keys))?;
        render::diff(current, &keys)
    }

    /// A config file with nothing but `entry`.
    pub fn snippet(&self, entry: &Entry) -> Result<String> {
        let empty = self.target().parse(None)?;
        render::entry_only(empty.layer, Some(&self.keys_for(entry, &empty)?))
    }

    /// Says whether the file changed. With `seen`, refuses an entry of another fingerprint.
    pub fn write(&self, home: &Home, entry: &Entry, seen: Option<&str>) -> Result<bool> {
        let change = Change::begin(home, self.target())?;
        change.current.require_unchanged(seen)?;
        let keys = self.keys_for(entry, &change.current)?;
        change.put(&keys)
    }

    /// Removes the entry, and returns the files that had one.
    pub fn remove(&self, home: &Home) -> Result<Vec<PathBuf>> {
        let found: Vec<_> = self.layers.iter().map(Layer::read).collect::<Result<_>>()?;
        let mut changed = Vec::new();
        for file in found.iter().filter(|file| file.keys().is_some()) {
            Change::begin(home, file.layer)?.remove()?;
            changed.push(file.layer.file.clone());
        }
        changed.dedup();
        Ok(changed)
    }

    /// Takes back the last write or removal.
    pub fn undo(&self, home: &Home) -> Result<()> {
        Change::begin(home, self.undoable(home).unwrap_or(self.target()))?.undo()
    }

    /// The keys that the file's entry has, with `entry` written over them.
    fn keys_for(&self, entry: &Entry, current: &Contents) -> Result<Value> {
        if let Entry::Stdio { command, args } = entry {
            let added = entry.added_args();
            for word in args.iter().chain([command]).filter(|word| !added.contains(word)) {
                if let Some(mark) =
                    self.dialect.placeholders().iter().find(|&mark| word.contains(mark))
                {
                    return Err(Error::invalid(format!(
                        "{} would replace the `{mark}` in {word}. Use a folder with another name.",
                        self.agent.title()
                    )));
                }
            }
        }
        let mut keys = current.keys().and_then(Value::as_object).cloned().unwrap_or_default();
        self.dialect.write(entry, current.layer, &mut keys);
        Ok(keys.into())
    }

    /// The other layers whose entry would override `ours`, or stop the agent.
    pub fn conflicts(&self, ours: &Entry) -> Vec<LayerConflict> {
        let user_layers = self.dialect.user_layers(self.machine);
        let user_file = user_layers[0].read().ok();
        let projects = self.project.clone().map_or_else(
            || {
                let known = user_file.iter().flat_map(Contents::projects);
                known.chain([files::resolve(&self.machine.current_folder)]).collect()
            },
            |project| vec![project],
        );
        let mut conflicts = Vec::new();
        let target = self.target();
        let mut consider = |other: &Contents, overrides: bool| {
            let conflict = self.conflict(ours, other, overrides);
            let is_ours = files::resolve(&other.layer.file) == files::resolve(&target.file)
                && other.layer.path == target.path;
            conflicts.extend(conflict.filter(|new| !is_ours && !conflicts.contains(new)));
        };
        for other in user_layers.iter().flat_map(Layer::read) {
            consider(&other, false);
        }
        for project in &projects {
            for folder in repository_folders(project) {
                for other in self.dialect.project_layers(folder).iter().flat_map(Layer::read) {
                    consider(&other, self.project.is_none());
                }
            }
            if let (Some(layer), Some(file)) =
                (self.dialect.layer_above_project(self.machine, project), &user_file)
            {
                // The same file, which lists hundreds of projects: it is not parsed again.
                consider(&file.with_layer(&layer), true);
            }
        }
        conflicts
    }

    fn conflict(&self, ours: &Entry, other: &Contents, overrides: bool) -> Option<LayerConflict> {
        let breaks_agent = self.dialect.breaks_beside(ours, other.keys()?);
        let (file, title) = (other.layer.file.clone(), self.agent.title());
        let place = match &other.layer.path[..] {
            [projects, folder, ..] if projects == "projects" => {
                format!("{}, under the project {folder},", file.display())
            }
            _ => file.display().to_string(),
        };
        let message = if breaks_agent {
            format!(
                "{place} has a `{NAME}` entry for the other transport. {title} merges the two, and \
                 would not start. Use the same transport, or remove that entry."
            )
        } else {
            format!(
                "{place} has its own `{NAME}` entry, which {title} prefers in that project. Remove \
                 it if that is not what you want."
            )
        };
        (breaks_agent || overrides).then_some(LayerConflict { file, message, breaks_agent })
    }
}

/// The folder and, in a Git repository, those above it up to the root: agents read them all.
fn repository_folders(folder: &Path) -> impl Iterator<Item = &Path> {
    let root = folder.ancestors().position(|above| above.join(".git").exists());
    folder.ancestors().take(root.unwrap_or(0) + 1)
}
