//! Keeps the snapshot up to date: on each request, on each edit, and on Reload.

use std::{
    sync::{Arc, Weak, atomic::Ordering},
    time::Duration,
};

use functray_base::Result;
use functray_catalog::{ReloadReport, Watcher};
use tokio::sync::{Notify, watch};

use super::{Snapshot, Workspace};
use crate::{Event, unblock};

/// Editors save in several steps.
const DEBOUNCE: Duration = Duration::from_millis(60);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Refresh {
    /// Only if a save or an edit is known of.
    IfNeeded,
    /// Looks at every file's stamp.
    Rescan,
    /// Reads every file.
    Reread,
}

impl Workspace {
    /// The latest snapshot, without looking for changes.
    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.snapshot.borrow().clone()
    }

    /// The snapshot that holds every save so far, by any process. Unless there was one, this costs
    /// a look at one file and never touches the keychain.
    pub async fn current(self: &Arc<Self>) -> Result<Arc<Snapshot>> {
        match self.snapshot() {
            snapshot if self.is_current(&snapshot) => Ok(snapshot),
            _ => self.refresh_unblocked(Refresh::IfNeeded).await,
        }
    }

    /// As [`Self::current`], and also finds an edit that the watcher has not yet reported.
    pub(crate) async fn current_with_edits(self: &Arc<Self>) -> Result<Arc<Snapshot>> {
        match self.current().await? {
            snapshot
                if snapshot.catalog.sources.iter().all(|source| source.looks_current(None)) =>
            {
                Ok(snapshot)
            }
            _ => self.refresh_unblocked(Refresh::Rescan).await,
        }
    }

    /// As [`Self::current`], for code that may block.
    pub fn current_blocking(&self) -> Result<Arc<Snapshot>> {
        self.refresh(Refresh::IfNeeded)
    }

    /// Reads every source again. It blocks.
    pub fn reload(&self) -> Result<ReloadReport> {
        let before = self.snapshot();
        Ok(self.refresh(Refresh::Reread)?.catalog.changes_since(&before.catalog))
    }

    pub fn snapshots(&self) -> watch::Receiver<Arc<Snapshot>> {
        self.snapshot.subscribe()
    }

    fn is_current(&self, snapshot: &Snapshot) -> bool {
        snapshot.edits == self.edits.load(Ordering::Acquire)
            && snapshot.revision == self.store.revision()
    }

    pub(crate) async fn refresh_unblocked(
        self: &Arc<Self>,
        depth: Refresh,
    ) -> Result<Arc<Snapshot>> {
        let workspace = self.clone();
        unblock(move || workspace.refresh(depth)).await
    }

    fn refresh(&self, depth: Refresh) -> Result<Arc<Snapshot>> {
        let mut loader = self.loader.lock();
        let last = self.snapshot();
        if depth == Refresh::IfNeeded && self.is_current(&last) {
            return Ok(last);
        }
        let edits = self.edits.load(Ordering::Acquire);
        let next = Arc::new(Snapshot::take(
            &self.options,
            &self.store,
            &mut loader,
            Some(&last),
            edits,
            depth == Refresh::Reread,
        )?);
        self.snapshot.send_replace(next.clone());
        if !Arc::ptr_eq(&next.catalog, &last.catalog) {
            self.events.send(Event::Catalog);
        }
        if next.revision != last.revision {
            self.events.send(Event::State);
        }
        Ok(next)
    }

    /// Follows edits to the sources and saves by other processes, for as long as the workspace lives.
    pub(crate) fn start_watching(self: &Arc<Self>) {
        tokio::spawn(watch_files(Arc::downgrade(self)));
    }
}

async fn watch_files(workspace: Weak<Workspace>) -> Option<()> {
    let (edits, mut snapshots) =
        workspace.upgrade().map(|workspace| (workspace.edits.clone(), workspace.snapshots()))?;
    let edited = Arc::new(Notify::new());
    let wake = edited.clone();
    let watcher = Watcher::new(move || {
        edits.fetch_add(1, Ordering::Release);
        wake.notify_one();
    });
    let mut watcher = watcher
        .inspect_err(|cause| tracing::warn!("Cannot watch for edits, so use Reload: {cause}"))
        .ok()?;
    loop {
        let (catalog, strong) =
            (snapshots.borrow_and_update().catalog.clone(), workspace.upgrade()?);
        watcher = unblock(move || {
            if watcher.follow(&catalog, strong.store.revision_file()) {
                let _ = strong.refresh(Refresh::Rescan);
            }
            watcher
        })
        .await;
        tokio::select! {
            changed = snapshots.changed() => changed.ok()?,
            () = edited.notified() => {
                tokio::time::sleep(DEBOUNCE).await;
                // A failure reaches the next request, which tries again.
                let _ = workspace.upgrade()?.current().await;
            }
        }
    }
}
