//! Decides which files need an adapted copy, and makes the copies call each other.

use std::{
    collections::{BTreeMap, HashMap},
    hash::{DefaultHasher, Hash, Hasher},
    path::PathBuf,
};

use functray_base::Problem;

use super::{
    Adaptation, AdaptedFile, COPY_PREFIX, Dialect,
    library::{self, Standing},
    lookup::{File, Lookup, Place},
    reach::{Files, Reach, Reached},
    refusals,
};

pub struct Copied {
    pub adaptation: Adaptation,
    /// For each file that reaches code which might give a wrong result, why.
    pub refusals: HashMap<usize, Problem>,
    pub has_strings: bool,
}

struct Copier<'a> {
    lookup: &'a Lookup,
    reach: &'a Reach,
    /// The files that make strings, or call one that does.
    giving_strings: Files,
    /// The files that may meet a string.
    meeting_strings: Files,
    names: BTreeMap<usize, String>,
}

/// `given_strings` are called with strings from outside. `evaluated` is code that always runs as a
/// copy. The copies that it calls stay apart from the tools' own, since their dialect may differ.
pub fn make(
    lookup: &Lookup,
    reach: &Reach,
    given_strings: &Files,
    evaluated: Option<usize>,
) -> Copied {
    // A string gets no further than the first file that must be given text.
    let makers = reach.those(|file| file.rewrite.makes_strings && file.takes_strings());
    let giving_strings = reach.with_callers(makers, Reached::takes_strings);
    let mut meeting_strings = &giving_strings | given_strings;
    let has_strings = !meeting_strings.is_empty();
    meeting_strings.retain(|number| reach.0[number].takes_strings());
    let meeting_strings = reach.with_callees(meeting_strings, Reached::takes_strings);
    let mut copier =
        Copier { lookup, reach, giving_strings, meeting_strings, names: BTreeMap::new() };
    let mut problems = copier.choose(evaluated);
    let (diverted, undiverted) = copier.divert();
    let refusals = refusals::find(lookup, reach, &undiverted);

    problems.extend(reach.0.values().flat_map(|file| file.rewrite.problems.clone()));
    problems.extend(refusals.problems);
    problems.sort();
    problems.dedup();
    let mut files: Vec<_> = copier.names.keys().flat_map(|&number| copier.copy(number)).collect();
    files.extend(copier.gateways(&diverted.values().copied().collect()));
    let diversion = |(name, number): (&str, usize)| {
        (name.to_owned(), format!("{COPY_PREFIX}{}", gateway_name(&copier.names[&number])))
    };
    let adaptation = Adaptation {
        files,
        diversions: diverted.into_iter().map(diversion).collect(),
        problems,
        needs_dialect: refusals.needs_dialect,
        ..Adaptation::default()
    };
    Copied { adaptation, refusals: refusals.by_file, has_strings }
}

impl<'a> Copier<'a> {
    /// Names the files that need a copy, and returns the problems of those that can have none.
    fn choose(&mut self, evaluated: Option<usize>) -> Vec<Problem> {
        let (lookup, reach) = (self.lookup, self.reach);
        let is_changed = |(number, file): &(&usize, &Reached)| {
            // A method of the string class would be called in place of a file of its name.
            let is_hidden =
                library::known(&lookup.files[**number].stem).standing == Standing::Method;
            lookup.is_contested(**number)
                || !file.rewrite.for_meaning.is_empty()
                || self.meeting_strings.contains(number)
                    && file.takes_strings()
                    && (is_hidden || !file.rewrite.for_strings.is_empty())
        };
        let changed = reach.0.iter().filter(is_changed).map(|(&number, _)| number);
        let mut waiting: Vec<usize> = changed.chain(evaluated).collect();
        let mut problems = Vec::new();
        while let Some(number) = waiting.pop() {
            let (file, found) = (&lookup.files[number], &reach.0[&number]);
            if found.is_compiled {
                let cause =
                    "A file that is adapted for Octave cannot reach a compiled private function.";
                problems.push(Problem::new(
                    &file.path,
                    cause,
                    "Move it out of the `private` folder.",
                ));
            }
            if found.is_compiled
                || found.is_of_class && evaluated != Some(number)
                || self.names.contains_key(&number)
            {
                continue;
            }
            let keeps_name =
                evaluated.is_none() && lookup.owns_its_name(number) && !found.survey.is_script;
            let name =
                if keeps_name { file.stem.clone() } else { unique_name(file, evaluated.is_some()) };
            self.names.insert(number, name);
            // Its callers must name the copy, and the copy is no longer beside what it calls.
            waiting.extend(&found.callers);
            let is_found_by_place = |(name, callee): &(&String, &usize)| {
                lookup.files[**callee].place == Place::Private || lookup.named(name).len() > 1
            };
            waiting.extend(found.named.iter().filter(is_found_by_place).map(|(_, callee)| callee));
        }
        problems
    }

    /// The copies that a class must reach by their files' own names, and those that it cannot.
    fn divert(&self) -> (BTreeMap<&'a str, usize>, Files) {
        let (lookup, reach) = (self.lookup, self.reach);
        let is_function = |file: &Reached| !file.is_of_class;
        let differs = |file: &Reached| {
            file.around.dialect == Some(Dialect::Matlab)
                && file.doubt().is_some()
                && !file.is_of_class
        };
        let differing = reach.with_callers(reach.those(differs), is_function);
        let mut diverted = BTreeMap::new();
        let mut undiverted = Files::new();
        for number in reach.with_callees(reach.those(|file| file.is_of_class), is_function) {
            let (file, found) = (&lookup.files[number], &reach.0[&number]);
            let is_called_by_class = found.callers.iter().any(|caller| reach.0[caller].is_of_class);
            let must_be_adapted = is_called_by_class && differing.contains(&number);
            // A copy and its original would each keep their own persistent variables.
            if !self.names.contains_key(&number)
                || !(must_be_adapted || found.survey.has_persistent_variables)
            {
                continue;
            }
            let is_alike =
                |other: &usize| reach.0.get(other).is_none_or(|it| it.text == found.text);
            if file.place == Place::Path
                && !found.survey.is_script
                && lookup.named(&file.stem).iter().all(is_alike)
            {
                diverted.entry(file.stem.as_str()).or_insert(number);
            } else if must_be_adapted {
                undiverted.insert(number);
            }
        }
        // Only so can a computed name find a file whose folder is not on the path.
        for &number in self.names.keys().filter(|&&number| lookup.is_off_path(number)) {
            let file = &lookup.files[number];
            if file.place == Place::Path && !reach.0[&number].survey.is_script {
                diverted.insert(&file.stem, number);
            }
        }
        (diverted, undiverted)
    }

    /// Whether Octave code must call this file through a function that turns its results into text.
    fn needs_gateway(&self, caller: &Reached, callee: usize) -> bool {
        let called = &self.reach.0[&callee];
        caller.is_octaves()
            && self.giving_strings.contains(&callee)
            && called.takes_strings()
            && !called.survey.is_script
    }

    fn copy(&self, number: usize) -> Vec<AdaptedFile> {
        let file = &self.reach.0[&number];
        let mut edits = file.rewrite.for_meaning.clone();
        if self.meeting_strings.contains(&number) {
            edits.extend(&file.rewrite.for_strings);
        }
        edits.extend(&file.rewrite.for_copy);
        for mention in &file.rewrite.mentions {
            let callee = file.named[&mention.name];
            if let Some(name) = self.names.get(&callee) {
                let name = if self.needs_gateway(file, callee) {
                    gateway_name(name)
                } else {
                    name.clone()
                };
                edits.replace(mention.place.clone(), format!("{COPY_PREFIX}{name}"));
            }
        }
        let original = self.lookup.files[number].path.clone();
        let unedited = AdaptedFile {
            original,
            name: self.names[&number].clone(),
            text: file.text.to_string(),
        };
        file.rewrite.locals.split(unedited, edits)
    }

    fn gateways(&self, diverted: &Files) -> impl Iterator<Item = AdaptedFile> {
        let is_needed = |(number, _): &(&usize, &String)| {
            let callers = &self.reach.0[number].callers;
            diverted.contains(number)
                || callers.iter().any(|caller| self.needs_gateway(&self.reach.0[caller], **number))
        };
        self.names.iter().filter(is_needed).map(|(_, name)| {
            let gateway = gateway_name(name);
            let text = format!(
                "function varargout = {COPY_PREFIX}{gateway}(varargin)\n\
                 [varargout{{1:nargout}}] = {COPY_PREFIX}{name}(varargin{{:}});\n\
                 varargout = functray_text(varargout{{:}});\n\
                 end\n"
            );
            AdaptedFile { original: PathBuf::new(), name: gateway, text }
        })
    }
}

/// No function's own name begins with a digit.
fn gateway_name(name: &str) -> String {
    format!("0_{name}")
}

fn unique_name(file: &File, for_evaluated_code: bool) -> String {
    let mut hasher = DefaultHasher::new();
    (&file.path, for_evaluated_code).hash(&mut hasher);
    let stem: String =
        file.stem.chars().filter(|it| it.is_ascii_alphanumeric() || *it == '_').take(63).collect();
    format!("m{:016x}_{stem}", hasher.finish())
}
