//! What a run must not leave behind: processes, files, descriptors and memory.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use sysinfo::Signal;

use crate::functray::Functray;
use crate::processes::{Process, Usage, our_descendants, wait_until};

/// Room for caches that are still filling, and for the connections of the moment.
const SPARE_BYTES: u64 = 4_000_000;
const SPARE_FILES: usize = 2 * super::AGENTS;

/// Every descendant ever seen. Once its parent is killed, nothing else says that it is ours.
#[derive(Default)]
pub struct Census(HashSet<Process>);

impl Census {
    pub fn count(&mut self) {
        self.0.extend(our_descendants());
    }

    pub fn check_all_ended(&mut self) -> Result<()> {
        wait_until(Duration::from_secs(10), || {
            self.0.retain(|process| process.usage().is_some());
            self.0.is_empty()
        });
        let left = self.0.iter().filter_map(|process| Some((process.usage()?.name, process)));
        ensure!(self.0.is_empty(), "processes are left over: {:?}", Vec::from_iter(left));
        Ok(())
    }
}

impl Drop for Census {
    fn drop(&mut self) {
        self.0.iter().for_each(|process| process.signal(Signal::Kill));
    }
}

pub struct Footprint(HashMap<Process, Usage>);

impl Footprint {
    pub fn take() -> Self {
        let measure = |process: Process| process.usage().map(|usage| (process, usage));
        Self(our_descendants().into_iter().filter_map(measure).collect())
    }

    /// Compares each process that lived from this footprint to the later one.
    pub fn check_flat(&self, later: &Self) -> Result<()> {
        let pairs = self.0.iter().filter_map(|(process, old)| Some((old, later.0.get(process)?)));
        let mut most = BTreeMap::<_, (u64, usize)>::new();
        for (old, new) in pairs {
            let bytes = new.resident_bytes.saturating_sub(old.resident_bytes);
            let files = new.open_files.saturating_sub(old.open_files);
            ensure!(bytes <= SPARE_BYTES && files <= SPARE_FILES, "{old:?} grew to {new:?}");
            let most = most.entry(&old.name).or_default();
            *most = (most.0.max(bytes / 1000), most.1.max(files));
        }
        ensure!(!most.is_empty(), "no process lived long enough to be measured");
        println!("Most growth, in KB and descriptors: {most:?}");
        Ok(())
    }
}

pub fn check_files(functray: &Functray) -> Result<()> {
    let mut left: Vec<PathBuf> = Vec::new();
    for folder in [functray.home().join("run"), functray.temporary_folder()] {
        left.extend(fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()));
    }
    ensure!(left.is_empty(), "files are left over: {left:?}");
    Ok(())
}
