//! Brings the engine to where a call runs its own source's code, as it is now, and no other's.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

use functray_base::files::{Stamp, has_extension};
use functray_matlab_syntax::folders::package_root;
use functray_octave_compat::{Adaptation, Adapter, Rivals, Use, public_files};
use serde_json::json;

use super::{
    conversation::{Conversation, worker_names},
    copies::Copies,
    layout::{InLibrary, Layout, Names, text},
    loaded::{Forgetting, Loaded},
};
use crate::{Codebase, Entry, Environment, Invocation, Target, worker::WorkerError};

/// The number under which the worker keeps what evaluated code puts on the path.
const SHARED: usize = 0;

#[derive(Default)]
pub(super) struct Contexts {
    pub on_octave: bool,
    /// The source whose layout the worker has, and that layout.
    current: Option<(usize, Arc<Layout>)>,
    /// What the worker has yet to forget.
    forgetting: Forgetting,
    loaded: Loaded,
    sources: HashMap<String, Source>,
    /// The engine's answers so far.
    library: HashMap<String, InLibrary>,
}

struct Source {
    number: usize,
    copies: Copies,
    /// Reading what a tool reaches, and adapting the source again, each remember their work.
    reader: Adapter,
    adapter: Adapter,
    view: View,
}

/// What holds for one version of a source, in one working folder.
struct View {
    codebase: Arc<Codebase>,
    /// The working folder that the user set, whose stamp changes as files come and go.
    working_folder: Option<(PathBuf, Stamp)>,
    shares_folder: bool,
    names: Names,
    /// Present if some of the names clash.
    rivals: Option<Rivals>,
    /// Made for the first call that needs it.
    adaptation: Option<Arc<Adaptation>>,
    /// By whether the tool is adapted, and then by its file. With no clashes, all have the empty one.
    layouts: [HashMap<PathBuf, Arc<Layout>>; 2],
}

impl Contexts {
    pub async fn enter(
        &mut self,
        invocation: &Invocation,
        conversation: &mut Conversation,
    ) -> Result<(), WorkerError> {
        let Invocation { environment, entry, functions, .. } = invocation;
        self.forgetting.add(self.loaded.enter(invocation, self.on_octave)?);

        let wanted = match entry {
            Entry::Function(target) | Entry::Operation(_, target) => {
                self.refresh(environment, conversation).await?;
                let guests = self.guest_folders(&environment.codebases[1..], conversation).await?;
                let source = self.sources.get_mut(&environment.codebases[0].key);
                let source = source.expect("it was refreshed");
                let adapted = self.on_octave && target.adapted;
                let mut layout = source.layout(target, functions, adapted, &mut self.forgetting)?;
                if !guests.is_empty() {
                    Arc::make_mut(&mut layout).back.extend(guests);
                }
                (source.number, layout)
            }
            Entry::Builtin(_) => {
                let folders = environment.codebases.iter().flat_map(|it| &it.folders);
                let front = folders.map(|folder| text(folder)).collect();
                (SHARED, Arc::new(Layout { front, ..Layout::default() }))
            }
        };
        let is_there = |(number, layout): &(usize, Arc<Layout>)| {
            *number == wanted.0 && (Arc::ptr_eq(layout, &wanted.1) || *layout == wanted.1)
        };
        if !self.current.take().is_some_and(|it| is_there(&it)) || self.forgetting.is_due() {
            let command =
                json!({ "source": wanted.0, "layout": *wanted.1, "forget": self.forgetting });
            let has_forgotten: bool = conversation.query("enter", command).await?;
            if !has_forgotten {
                return Err(Forgetting::stale());
            }
            self.forgetting = Forgetting::default();
        }
        self.current = Some(wanted);
        Ok(())
    }

    /// Of the other sources whose objects or functions the call was given. They go last on the
    /// path, which serves only a source whose names all mean one file.
    async fn guest_folders(
        &mut self,
        guests: &[Arc<Codebase>],
        conversation: &mut Conversation,
    ) -> Result<Vec<String>, WorkerError> {
        for guest in guests {
            if self.names(guest, BTreeMap::new(), conversation).await?.have_clashes() {
                return Err(format!(
                    "Some files in {} share a name with another function, so its objects and \
                     functions can be passed only to its own functions.",
                    guest.folders[0].display()
                )
                .into());
            }
        }
        Ok(guests.iter().flat_map(|guest| &guest.folders).map(|folder| text(folder)).collect())
    }

    /// Looks at the source's names again if it, or the working folder, has changed.
    async fn refresh(
        &mut self,
        Environment { codebases, setup, .. }: &Environment,
        conversation: &mut Conversation,
    ) -> Result<(), WorkerError> {
        let (codebase, shares_folder) = (&codebases[0], setup.shares_folder);
        let chosen = setup.working_folder.as_ref().filter(|_| !shares_folder);
        let working_folder = chosen.map(|folder| (folder.clone(), Stamp::of(folder)));
        let view = self.sources.get_mut(&codebase.key).map(|source| &mut source.view);
        let view = view
            .filter(|it| Arc::ptr_eq(&it.codebase, codebase) && it.shares_folder == shares_folder);
        if view.as_ref().is_some_and(|it| it.working_folder == working_folder) {
            return Ok(());
        }
        let current = match shares_folder {
            true => BTreeMap::new(),
            false => files_in(chosen.unwrap_or(&codebase.folders[0])),
        };
        if let Some(view) = view.filter(|it| it.names.current == current) {
            view.working_folder = working_folder;
            return Ok(());
        }

        let mut names = self.names(codebase, current, conversation).await?;
        if shares_folder {
            // A guarded call could not leave its folder to the next one.
            names.needed_by_worker.clear();
        }
        let view = View {
            codebase: codebase.clone(),
            working_folder,
            shares_folder,
            rivals: names.have_clashes().then(|| names.rivals()),
            names,
            adaptation: None,
            layouts: Default::default(),
        };
        let (number, copies, adapters) = match self.sources.remove(&codebase.key) {
            Some(old) => {
                let is_trusted = old.view.codebase.reloads == codebase.reloads;
                (old.number, old.copies, is_trusted.then_some((old.reader, old.adapter)))
            }
            None => {
                let number = self.sources.len() + 1;
                let folder = conversation.process.folder().join(format!("source-{number}"));
                (number, Copies::new(folder), None)
            }
        };
        let (reader, adapter) = adapters.unwrap_or_default();
        self.sources.insert(codebase.key.clone(), Source { number, copies, reader, adapter, view });
        // A new file may have taken a name, so the worker must look again.
        self.current = None;
        Ok(())
    }

    async fn names(
        &mut self,
        codebase: &Codebase,
        current: BTreeMap<String, PathBuf>,
        conversation: &mut Conversation,
    ) -> Result<Names, WorkerError> {
        let public = public_files(&codebase.folders);
        let all = || public.keys().chain(current.keys()).filter(|name| !name.contains('.'));
        let new: Vec<_> = all().filter(|name| !self.library.contains_key(*name)).collect();
        if !new.is_empty() {
            let found: Vec<InLibrary> = conversation.query("find_in_library", json!(new)).await?;
            self.library.extend(new.into_iter().cloned().zip(found));
        }
        let library = all().filter_map(|name| Some((name.clone(), *self.library.get(name)?)));
        let library: BTreeMap<_, _> = library.filter(|(_, it)| *it != InLibrary::None).collect();
        // The engine's functions that the worker calls may call any built-in one.
        let needed =
            library.iter().filter(|(name, it)| **it == InLibrary::Builtin || worker_names(name));
        Ok(Names {
            folders: codebase.folders.clone(),
            needed_by_worker: needed.map(|(name, _)| name.clone()).collect(),
            // Only an extension file lists folders.
            are_listed: codebase.stamps.keys().any(|file| has_extension(file, "json")),
            public,
            current,
            library,
        })
    }

    /// The adaptation under which the tool that was last entered runs, if it is adapted.
    pub fn adaptation(&self, codebase: &Codebase, target: &Target) -> Option<Arc<Adaptation>> {
        self.sources.get(&codebase.key).filter(|_| target.adapted)?.view.adaptation.clone()
    }

    /// The name and file under which the engine runs the tool, if it has a copy.
    pub fn copy_of(&self, codebase: &Codebase, target: &Target) -> Option<(String, PathBuf)> {
        let original = target.file.as_ref()?.as_os_str();
        let adaptation = self.adaptation(codebase, target)?;
        let file = adaptation.files.iter().find(|it| it.original.as_os_str() == original)?;
        Some(self.sources[&codebase.key].copies.place_of(file))
    }

    pub fn original_of(&self, copy: &Path) -> Option<&Path> {
        self.sources.values().find_map(|source| source.copies.original_of(copy))
    }
}

impl Source {
    /// Writes the copies that the tool needs, and lays out its call with these functions lent.
    fn layout(
        &mut self,
        target: &Target,
        lent: &[Target],
        adapted: bool,
        forgetting: &mut Forgetting,
    ) -> Result<Arc<Layout>, String> {
        let view = &mut self.view;
        let file =
            target.file.as_deref().filter(|_| view.rivals.is_some()).unwrap_or(Path::new(""));
        if let Some(layout) =
            view.layouts[usize::from(adapted)].get(file).filter(|_| lent.is_empty())
        {
            return Ok(layout.clone());
        }
        if adapted && view.adaptation.is_none() {
            let mut adaptation = (view.codebase.adaptation)();
            if let Some(rivals) = view.rivals.as_ref().filter(|it| !it.contested.is_empty()) {
                adaptation = Arc::new(self.adapter.adapt_among(&adaptation, rivals));
            }
            forgetting.functions.extend(self.copies.replace(&adaptation.files)?);
            view.adaptation = Some(adaptation);
        }
        let copies = view.adaptation.as_ref().filter(|_| adapted).map_or(&[][..], |it| &it.files);
        let has_copy =
            |file: &Path| copies.iter().any(|it| it.original.as_os_str() == file.as_os_str());

        let names = &view.names;
        let mut layout = match &view.rivals {
            None => names.plain_layout(),
            Some(_) if target.file.is_none() => names.layout(&[], None, None)?,
            Some(rivals) => {
                let lent = lent.iter().filter_map(|function| function.file.as_deref());
                let files = lent.filter(|it| view.codebase.stamps.contains_key(*it)).chain([file]);
                let uses =
                    files.flat_map(|it| self.reader.uses(&names.folders, rivals, it, has_copy));
                let uses = Vec::from_iter(uses);
                let mut namesakes = names.public.get(&target.name).into_iter().flatten();
                let entry = namesakes.find(|it| it.file == file && !has_copy(file)).map(|it| Use {
                    caller: file.to_owned(),
                    name: target.name.clone(),
                    meant: Some(it.clone()),
                });
                let own = names.folders.iter().position(|folder| folder == package_root(file));
                names.layout(&uses, entry.as_ref(), own)?
            }
        };
        if !copies.is_empty() {
            layout.front.insert(0, text(&self.copies.folder));
        }
        let layout = Arc::new(layout);
        if lent.is_empty() {
            view.layouts[usize::from(adapted)].insert(file.to_owned(), layout.clone());
        }
        Ok(layout)
    }
}

fn files_in(folder: &PathBuf) -> BTreeMap<String, PathBuf> {
    let public = public_files(std::slice::from_ref(folder)).into_iter();
    public.map(|(name, mut files)| (name, files.swap_remove(0).file)).collect()
}
