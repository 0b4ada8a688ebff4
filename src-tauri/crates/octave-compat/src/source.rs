//! Adapts a source: finds the files that its tools reach, and decides the dialect of each.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

use functray_base::files::{Stamp, has_extension, read_text};

use super::{
    Adaptation, Call, Dialect, Entry, Rivals,
    code::prefixes,
    copies::{self, Copied},
    dialect::unanimous,
    lookup::{Lookup, Place},
    reach::{Files, Reach, Reached},
    rewrite::{Members, Rewrite, Surroundings, rewrite},
    survey::Survey,
};

/// Remembers its work, so that after an edit only the files that it bears on are read again.
#[derive(Clone, Default)]
pub struct Adapter {
    remembered: HashMap<PathBuf, Remembered>,
}

/// What is adapted as a whole: the code of one source.
#[derive(Clone, Copy, Default)]
pub struct Project<'a> {
    /// Its path, in the order in which names are looked up.
    pub folders: &'a [PathBuf],
    pub entries: &'a [Entry],
    /// Its `.m` files. They are read for signs if those that the entries reach show none.
    pub files: &'a [&'a Path],
    /// The dialect that the user gave it.
    pub declared: Option<Dialect>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct KeptProject {
    folders: Vec<PathBuf>,
    entries: Vec<Entry>,
    files: Vec<PathBuf>,
    declared: Option<Dialect>,
}

#[derive(Clone)]
struct Remembered {
    stamp: Stamp,
    text: Arc<str>,
    survey: Arc<Survey>,
    rewritten: Option<(Surroundings, Arc<Rewrite>)>,
}

impl Remembered {
    fn new(stamp: Stamp, text: &str, workspace: Option<&[String]>) -> Self {
        let survey = Arc::new(Survey::of(text, workspace));
        Self { stamp, text: text.into(), survey, rewritten: None }
    }
}

impl Adapter {
    pub fn adapt(&mut self, project: Project) -> Adaptation {
        let kept = KeptProject {
            folders: project.folders.to_vec(),
            entries: project.entries.to_vec(),
            files: project.files.iter().map(PathBuf::from).collect(),
            declared: project.declared,
        };
        let adaptation = self.adapt_project(&kept, &Rivals::default());
        Adaptation { project: kept, ..adaptation }
    }

    /// Adapts the same project again, now that an engine has told which of its names clash.
    pub fn adapt_among(&mut self, first: &Adaptation, rivals: &Rivals) -> Adaptation {
        self.adapt_project(&first.project, rivals)
    }

    fn adapt_project(&mut self, project: &KeptProject, rivals: &Rivals) -> Adaptation {
        let &KeptProject { ref folders, ref entries, ref files, declared } = project;
        let mut lookup = Lookup::among(folders, rivals);
        let entries: Vec<_> = entries.iter().map(|it| (lookup.number_of(&it.file), it)).collect();
        let those = |wanted: &dyn Fn(&Entry) -> bool| -> Files {
            entries.iter().filter(|(_, entry)| wanted(entry)).map(|(number, _)| *number).collect()
        };
        let mut reach = self.reach(&lookup, those(&|_| true));

        for file in reach.0.values_mut() {
            file.around.dialect = file.signs.given(declared);
        }
        for dialect in [Dialect::Octave, Dialect::Matlab] {
            let tools = those(&|entry| entry.dialect == Some(dialect));
            for number in reach.with_callees(tools.clone(), |_| true) {
                let file = reach.0.get_mut(&number).expect("it was reached");
                let own = if tools.contains(&number) { Some(dialect) } else { file.around.dialect };
                file.around.dialect = file.signs.given(own).or(Some(dialect));
            }
        }
        let shown: Vec<_> = reach.0.values().filter_map(|file| file.around.dialect).collect();
        reach.presume(unanimous(shown.iter().copied()));
        for (number, entry) in &entries {
            let file = reach.0.get_mut(number).expect("it was reached");
            file.around.string_positions.extend(&entry.string_positions);
        }
        self.rewrite(&lookup, &mut reach);
        while reach.pass_on_strings() {
            self.rewrite(&lookup, &mut reach);
        }
        if shown.is_empty() && reach.0.values().any(|file| file.doubt().is_some()) {
            let unreached = files.iter().map(|file| lookup.number_of(file));
            let unreached: Files = unreached.filter(|it| !reach.0.contains_key(it)).collect();
            reach.presume(unanimous(unreached.into_iter().filter_map(|it| shown_by(&lookup, it))));
            self.rewrite(&lookup, &mut reach);
        }

        let mut given_strings = those(&|entry| entry.takes_strings);
        given_strings.retain(|number| reach.0[number].takes_strings());
        let Copied { mut adaptation, mut refusals, .. } =
            copies::make(&lookup, &reach, &given_strings, None);
        for (number, entry) in entries {
            adaptation.calls.entry(entry.file.clone()).or_insert_with(|| {
                match refusals.remove(&number) {
                    Some(problem) => Call::Refused(problem),
                    None if given_strings.contains(&number) => {
                        Call::WithStrings { in_lists: reach.0[&number].around.dialect.is_some() }
                    }
                    None => Call::WithText,
                }
            });
        }
        adaptation
    }

    /// Takes `code` for the text of the file at `path`, with these variables.
    pub(super) fn pretend(&mut self, path: &Path, code: &str, workspace: &[String]) {
        let known = Remembered::new(Stamp::of(path), code, Some(workspace));
        self.remembered.insert(path.to_owned(), known);
    }

    pub(super) fn forget(&mut self, path: &Path) {
        self.remembered.remove(path);
    }

    pub(super) fn reach(&mut self, lookup: &Lookup, roots: Files) -> Reach {
        let mut earlier = std::mem::take(&mut self.remembered);
        let mut reach = Reach::default();
        let mut waiting = Vec::from_iter(roots);
        while let Some(number) = waiting.pop() {
            if reach.0.contains_key(&number) {
                continue;
            }
            let path = &lookup.files[number].path;
            let is_compiled = has_extension(path, "mex") || has_extension(path, "oct");
            let stamp = Stamp::of(path);
            let known =
                earlier.remove(path).filter(|old| old.stamp == stamp).unwrap_or_else(|| {
                    // Octave says best why a file cannot be read, when it is called.
                    let text = if is_compiled { None } else { read_text(path).ok() };
                    Remembered::new(stamp, &text.unwrap_or_default(), None)
                });
            let resolve = |name: &str| {
                prefixes(name).find_map(|it| Some((it.to_owned(), lookup.resolve(it, number)?)))
            };
            let named: BTreeMap<_, _> =
                known.survey.names.iter().filter_map(|it| resolve(it)).collect();
            let callees: Files =
                named.values().chain(&lookup.files[number].methods).copied().collect();
            waiting.extend(&callees);
            let file = Reached {
                text: known.text.clone(),
                survey: known.survey.clone(),
                signs: known.survey.signs(|name| resolve(name).is_some()),
                is_of_class: known.survey.is_class || lookup.files[number].place == Place::Class,
                is_compiled,
                named,
                callees,
                ..Reached::default()
            };
            reach.0.insert(number, file);
            self.remembered.insert(path.clone(), known);
        }
        let calls = reach
            .0
            .iter()
            .flat_map(|(&caller, file)| file.callees.iter().map(move |&it| (caller, it)));
        for (caller, callee) in Vec::from_iter(calls) {
            reach.0.get_mut(&callee).expect("it was reached").callers.insert(caller);
        }
        reach
    }

    /// Rewrites each file, now that the dialects are decided.
    pub(super) fn rewrite(&mut self, lookup: &Lookup, reach: &mut Reach) {
        let mut members = Members::default();
        for file in reach.0.values().filter(|file| file.is_of_class) {
            members.methods.extend(file.survey.functions.iter().cloned());
            members.properties.extend(file.survey.properties.iter().cloned());
        }
        let members = Arc::new(members);
        let takers = reach.those(Reached::takes_strings);
        for (&number, file) in reach.0.iter_mut().filter(|(_, file)| !file.survey.is_data) {
            let callees = file.named.iter().map(|(name, it)| (name.clone(), takers.contains(it)));
            file.around.callees = callees.collect();
            file.around.members = members.clone();
            let path = &lookup.files[number].path;
            let known = self.remembered.get_mut(path).expect("it was read");
            known.rewritten.take_if(|(around, _)| *around != file.around);
            let (_, made) = known.rewritten.get_or_insert_with(|| {
                (file.around.clone(), Arc::new(rewrite(path, &file.text, &file.around)))
            });
            file.rewrite = made.clone();
        }
    }
}

/// The dialect that a file shows by itself.
fn shown_by(lookup: &Lookup, file: usize) -> Option<Dialect> {
    let survey = Survey::of(&read_text(&lookup.files[file].path).ok()?, None);
    survey.signs(|name| prefixes(name).any(|it| lookup.resolve(it, file).is_some())).shown()
}
