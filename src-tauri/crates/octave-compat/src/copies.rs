//! Decides which files need an adapted copy, makes the copies call each other, and finds the calls
//! that must be refused.

use std::{
    collections::{BTreeMap, HashMap},
    hash::{DefaultHasher, Hash, Hasher},
    path::PathBuf,
};

use functray_base::Problem;

use super::{
    Adaptation, AdaptedFile, COPY_PREFIX, Dialect, dialect,
    library::{self, Standing},
    lookup::{File, Lookup, Place},
    reach::{Files, Reach, Reached},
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
    let giving_strings =
        reach.with_callers(reach.those(|it| it.rewrite.makes_strings && !it.is_of_class));
    let meeting_strings = reach.with_callees(&giving_strings | given_strings);
    let mut copier =
        Copier { lookup, reach, giving_strings, meeting_strings, names: BTreeMap::new() };
    let mut problems = copier.choose(evaluated);
    problems.extend(reach.0.values().flat_map(|file| file.rewrite.problems.clone()));

    let mut needs_dialect = false;
    let mut refusals = HashMap::new();
    let differs =
        |file: &Reached| file.around.dialect == Some(Dialect::Matlab) && doubt(file).is_some();
    let needing_copies = reach.with_callers(reach.those(|file| differs(file) && !file.is_of_class));
    for (&number, file) in &reach.0 {
        let path = &lookup.files[number].path;
        let problem = match (file.around.dialect, doubt(file)) {
            (None, Some(line)) => {
                needs_dialect = true;
                dialect::undecided(path, line)
            }
            _ if file.is_of_class
                && let Some(line) = unadapted_line(reach, file, &needing_copies) =>
            {
                let cause = "Code in a class, and what it calls, is not adapted for Octave.";
                let fix = "Use single quotes and `nargin` there, or run it on MATLAB.";
                Problem::new(path, cause, fix).at(line)
            }
            _ => continue,
        };
        let mut waiting = vec![number];
        refusals.insert(number, problem.clone());
        while let Some(refused) = waiting.pop() {
            for &caller in &reach.0[&refused].callers {
                refusals.entry(caller).or_insert_with(|| {
                    waiting.push(caller);
                    problem.clone()
                });
            }
        }
        problems.push(problem);
    }
    problems.sort();
    problems.dedup();

    let mut files: Vec<_> = copier.names.keys().flat_map(|&number| copier.copy(number)).collect();
    files.extend(copier.gateways());
    let adaptation = Adaptation { files, problems, needs_dialect, calls: HashMap::new() };
    Copied { adaptation, refusals, has_strings: !copier.meeting_strings.is_empty() }
}

/// The first line at which the file's two meanings differ.
fn doubt(file: &Reached) -> Option<usize> {
    let doubts = file.rewrite.doubts;
    doubts.line.or(doubts.returned.filter(|_| !file.callers.is_empty()))
}

/// The line at which a class would need adapting, or calls a function that does.
fn unadapted_line(reach: &Reach, class: &Reached, needing_copies: &Files) -> Option<usize> {
    let needs_copy = |name: &String| {
        let callee = class.named[name];
        needing_copies.contains(&callee) && !reach.0[&callee].is_of_class
    };
    let mention = class.rewrite.mentions.iter().find(|mention| needs_copy(&mention.name));
    doubt(class).or_else(|| Some(class.text[..mention?.place.start].matches('\n').count() + 1))
}

impl Copier<'_> {
    /// Names the files that need a copy, and returns the problems of those that can have none.
    fn choose(&mut self, evaluated: Option<usize>) -> Vec<Problem> {
        let (lookup, reach) = (self.lookup, self.reach);
        let is_changed = |(number, file): &(&usize, &Reached)| {
            // A method of the string class would be called in place of a file of its name.
            let is_hidden =
                library::known(&lookup.files[**number].stem).standing == Standing::Method;
            !file.rewrite.for_meaning.is_empty()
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
                lookup.files[**callee].place == Place::Private || lookup.is_ambiguous(name)
            };
            waiting.extend(found.named.iter().filter(is_found_by_place).map(|(_, callee)| callee));
        }
        problems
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

    fn gateways(&self) -> impl Iterator<Item = AdaptedFile> {
        let is_needed = |(number, _): &(&usize, &String)| {
            let callers = &self.reach.0[number].callers;
            callers.iter().any(|caller| self.needs_gateway(&self.reach.0[caller], **number))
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
