//! Tells when a file that a catalog was read from may have changed.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use functray_base::files::{folder_of, has_extension, name_of};
use notify::{
    Config, Event, EventKind, EventKindMask, PathOp, RecommendedWatcher, Watcher as _,
    event::{ModifyKind, RemoveKind},
};
use parking_lot::Mutex;

use crate::Catalog;

/// Watches each folder by itself: a recursive watch would take in environments and data folders.
pub struct Watcher {
    watcher: RecommendedWatcher,
    watched: Arc<Mutex<Watched>>,
}

#[derive(Default)]
struct Watched {
    folders: HashSet<PathBuf>,
    files: HashSet<PathBuf>,
}

impl Watcher {
    pub fn new(changed: impl Fn() + Send + 'static) -> notify::Result<Self> {
        let watched = Arc::<Mutex<Watched>>::default();
        let shared = watched.clone();
        let on_event = move |event: notify::Result<Event>| {
            if event.is_ok_and(|event| shared.lock().is_touched_by(&event)) {
                changed();
            }
        };
        let watcher = RecommendedWatcher::new(
            on_event,
            Config::default().with_event_kinds(EventKindMask::CORE),
        )?;
        Ok(Self { watcher, watched })
    }

    /// Watches the catalog's folders and one `extra` file. Returns whether any folder is new, in which
    /// case a change to it may have gone unseen.
    pub fn follow(&mut self, catalog: &Catalog, extra: &Path) -> bool {
        let files: HashSet<_> = catalog
            .sources
            .iter()
            .map(|loaded| loaded.source.path.clone())
            .chain([extra.into()])
            .collect();
        // A missing source is noticed from the nearest folder above it.
        let above = files
            .iter()
            .filter_map(|file| folder_of(file).ancestors().find(|folder| folder.is_dir()));
        let inside =
            catalog.sources.iter().flat_map(|loaded| &loaded.watched).map(PathBuf::as_path);
        let folders: HashSet<_> =
            inside.chain(above).filter(|folder| folder.is_dir()).map(Path::to_owned).collect();

        let old = std::mem::replace(
            &mut *self.watched.lock(),
            Watched { folders: folders.clone(), files },
        )
        .folders;
        let dropped = old.difference(&folders).map(PathOp::unwatch);
        let mut changes: Vec<_> =
            dropped.chain(folders.difference(&old).map(PathOp::watch_non_recursive)).collect();
        while !changes.is_empty() {
            let Err(failure) = self.watcher.update_paths(changes) else { break };
            if matches!(failure.source.kind, notify::ErrorKind::MaxFilesWatch) {
                tracing::warn!("The system can watch no more folders. Use Reload after a change.");
                break;
            }
            changes = failure.remaining;
        }
        !folders.is_subset(&old)
    }
}

impl Watched {
    /// Functions write their results into these folders too, and that is no edit.
    fn is_touched_by(&mut self, event: &Event) -> bool {
        let touches = |path: &PathBuf| {
            let is_code = has_extension(path, "m")
                || has_extension(path, "py")
                || name_of(path).ends_with("ignore");
            let is_new_folder =
                !matches!(event.kind, EventKind::Modify(ModifyKind::Any)) && path.is_dir();
            is_code || is_new_folder || self.files.contains(path) || self.folders.contains(path)
        };
        let touched = event.need_rescan() || event.paths.iter().any(touches);
        // A watch ends with its folder, so one made again in its place needs a new watch.
        if matches!(
            event.kind,
            EventKind::Remove(RemoveKind::Folder) | EventKind::Modify(ModifyKind::Name(_))
        ) {
            self.folders.retain(|folder| !event.paths.iter().any(|gone| folder.starts_with(gone)));
        }
        touched
    }
}
