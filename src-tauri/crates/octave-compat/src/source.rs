//! Follows strings from file to file, starting at the tools.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

use functray_base::files::{Stamp, read_text};

use super::{
    Adaptation, Entry, Scope, copies,
    flow::{Analysis, Given, Summary, analyse},
    kind::{Kind, Passed, Variables},
    lookup::{Lookup, Place},
};

/// Remembers its work, so that after an edit only the files that it bears on are read again.
#[derive(Clone, Default)]
pub struct Adapter {
    remembered: HashMap<PathBuf, Remembered>,
}

#[derive(Clone)]
struct Remembered {
    stamp: Stamp,
    text: Arc<str>,
    /// A file is analysed anew each time more is known of its callers and callees.
    analyses: Vec<(Given, Arc<Analysis>)>,
}

/// A file that some tool reaches.
#[derive(Default)]
pub struct Reached {
    given: Given,
    summary: Summary,
    pub callers: BTreeSet<usize>,
    pub text: Arc<str>,
    pub analysis: Arc<Analysis>,
}

impl Adapter {
    /// `folders` is the source's path, in the order in which names are looked up.
    pub fn adapt(&mut self, folders: &[PathBuf], entries: &[Entry], scope: Scope) -> Adaptation {
        let mut lookup = Lookup::new(folders);
        lookup.own_folder_first = scope == Scope::ShownToBeMatlab;
        let mut reached: BTreeMap<usize, Reached> = BTreeMap::new();
        for entry in entries {
            let given = &mut reached.entry(lookup.number_of(&entry.file)).or_default().given;
            // A plain function is passed char arrays, on MATLAB too.
            if scope == Scope::EveryFile {
                given.presumed_matlab = true;
                for (position, schema) in entry.positional.iter().enumerate() {
                    given.arguments.add(position, &Kind::of_schema(schema));
                }
                for (name, schema) in &entry.named {
                    given.arguments.named.add(name, &Kind::of_schema(schema));
                }
            }
        }
        self.follow_calls(&lookup, &mut reached, scope);
        copies::make(&lookup, &reached, None)
    }

    /// Adapts `code` as though it were the file at `path`, and brings `variables` up to date.
    pub(super) fn adapt_script(
        &mut self,
        folders: &[PathBuf],
        (path, code): (&Path, &str),
        variables: &mut Variables,
    ) -> Adaptation {
        let known = Remembered { stamp: Stamp::of(path), text: code.into(), analyses: Vec::new() };
        self.remembered.insert(path.to_owned(), known);
        let mut lookup = Lookup::new(folders);
        let number = lookup.number_of(path);
        let arguments = Passed { named: variables.clone(), ..Passed::default() };
        let given = Given { arguments, presumed_matlab: true, evaluated: true };
        let script = Reached { given, ..Reached::default() };
        let mut reached = BTreeMap::from([(number, script)]);
        self.follow_calls(&lookup, &mut reached, Scope::EveryFile);
        let analysis = &reached[&number].analysis;
        if analysis.is_matlab {
            variables.clone_from(&analysis.summary.results.named);
        }
        copies::make(&lookup, &reached, Some(number))
    }

    fn follow_calls(
        &mut self,
        lookup: &Lookup,
        reached: &mut BTreeMap<usize, Reached>,
        scope: Scope,
    ) {
        let mut earlier = std::mem::take(&mut self.remembered);
        let mut waiting: BTreeSet<usize> = reached.keys().copied().collect();
        // Sweeping round lets a file hear from all of its callers before it is analysed again.
        let mut number = 0;
        while let Some(&next) = waiting.range(number + 1..).chain(&waiting).next() {
            number = next;
            waiting.remove(&number);
            let summary_of = |name: &str| {
                let callee = reached.get(&lookup.resolve(name, number)?);
                Some(callee.map(|callee| callee.summary.clone()).unwrap_or_default())
            };
            let path = &lookup.files[number].path;
            let analysis = self.analysis(path, &reached[&number].given, &summary_of, &mut earlier);

            for (name, arguments) in &analysis.calls {
                let Some(called) = lookup.resolve(name, number) else { continue };
                let is_new = !reached.contains_key(&called);
                let callee = reached.entry(called).or_default();
                // A private function is no tool, so it has no results of its own to keep.
                let presumed = scope == Scope::EveryFile
                    || analysis.is_matlab && lookup.files[called].place == Place::Private;
                let newly_presumed = presumed && !callee.given.presumed_matlab;
                callee.given.presumed_matlab |= presumed;
                callee.callers.insert(number);
                if callee.given.arguments.join(arguments) || is_new || newly_presumed {
                    waiting.insert(called);
                }
            }
            let file = reached.entry(number).or_default();
            let was_script =
                std::mem::replace(&mut file.summary.is_script, analysis.summary.is_script);
            if file.summary.results.join(&analysis.summary.results)
                || was_script != file.summary.is_script
            {
                waiting.extend(&file.callers);
            }
            (file.text, file.analysis) = (self.remembered[path].text.clone(), analysis);
        }
    }

    fn analysis(
        &mut self,
        path: &Path,
        given: &Given,
        summary_of: &dyn Fn(&str) -> Option<Summary>,
        earlier: &mut HashMap<PathBuf, Remembered>,
    ) -> Arc<Analysis> {
        let file = self.remembered.entry(path.to_owned()).or_insert_with(|| {
            let stamp = Stamp::of(path);
            let text = match earlier.get(path).filter(|old| old.stamp == stamp) {
                Some(old) => old.text.clone(),
                None => {
                    earlier.remove(path);
                    // Octave says best why a file cannot be read, when it is called.
                    read_text(path).unwrap_or_default().into()
                }
            };
            Remembered { stamp, text, analyses: Vec::new() }
        });
        let still_holds = |(then, analysis): &&(Given, Arc<Analysis>)| {
            then == given && analysis.asked.iter().all(|(name, found)| summary_of(name) == *found)
        };
        let known = earlier.get(path).and_then(|old| old.analyses.iter().find(still_holds));
        let analysis = match known {
            Some((_, analysis)) => analysis.clone(),
            None => Arc::new(analyse(path, &file.text, given, summary_of)),
        };
        file.analyses.push((given.clone(), analysis.clone()));
        analysis
    }
}
