//! Decides which files need an adapted copy, and makes the copies call each other.

use std::{
    collections::BTreeMap,
    hash::{DefaultHasher, Hash, Hasher},
    path::Path,
};

use functray_base::{Problem, files::has_extension};

use super::{
    Adaptation, AdaptedFile, COPY_PREFIX,
    lookup::{File, Lookup, Place},
    source::Reached,
};

/// `evaluated` is code that always runs as a copy. The copies that it calls stay apart from the
/// tools' own, since they may be passed other things.
pub fn make(
    lookup: &Lookup,
    reached: &BTreeMap<usize, Reached>,
    evaluated: Option<usize>,
) -> Adaptation {
    let mut problems: Vec<_> =
        reached.values().flat_map(|it| it.analysis.problems.clone()).collect();
    let changed = reached.iter().filter(|(_, file)| !file.analysis.edits.is_empty());
    let mut waiting: Vec<usize> = changed.map(|(&number, _)| number).chain(evaluated).collect();
    let mut names = BTreeMap::new();
    while let Some(number) = waiting.pop() {
        let (file, found) = (&lookup.files[number], &reached[&number]);
        if let Some(problem) = immovable(&file.path, found) {
            problems.push(problem);
            continue;
        }
        let keeps_name = evaluated.is_none()
            && lookup.owns_its_name(number)
            && !found.analysis.summary.is_script;
        let name =
            if keeps_name { file.stem.clone() } else { unique_name(file, evaluated.is_some()) };
        if names.insert(number, name).is_none() {
            // Its callers must name the copy, and the copy cannot see `private`.
            waiting.extend(&found.callers);
            let callees =
                found.analysis.calls.keys().filter_map(|name| lookup.resolve(name, number));
            waiting.extend(callees.filter(|&callee| lookup.files[callee].place == Place::Private));
        }
    }

    let copy = |(&number, name): (&usize, &String)| {
        let Reached { analysis, text, .. } = &reached[&number];
        let mut edits = analysis.edits.clone();
        edits.extend(&analysis.edits_if_moved);
        for (mention, place) in &analysis.mentions {
            if let Some(name) = lookup.resolve(mention, number).and_then(|it| names.get(&it)) {
                edits.replace(place.clone(), format!("{COPY_PREFIX}{name}"));
            }
        }
        let original = lookup.files[number].path.clone();
        let unedited = AdaptedFile { original, name: name.clone(), text: text.to_string() };
        analysis.locals.split(unedited, edits)
    };
    problems.sort();
    problems.dedup();
    Adaptation { files: names.iter().flat_map(copy).collect(), problems }
}

fn unique_name(file: &File, for_evaluated_code: bool) -> String {
    let mut hasher = DefaultHasher::new();
    (&file.path, for_evaluated_code).hash(&mut hasher);
    let stem: String =
        file.stem.chars().filter(|it| it.is_ascii_alphanumeric() || *it == '_').take(24).collect();
    format!("m{:016x}_{stem}", hasher.finish())
}

/// Why no copy can stand in for this file, if none can.
fn immovable(path: &Path, Reached { analysis, text, .. }: &Reached) -> Option<Problem> {
    if has_extension(path, "mex") || has_extension(path, "oct") {
        let cause = "A file that is adapted for Octave cannot reach a compiled private function.";
        return Some(Problem::new(path, cause, "Move it out of the `private` folder."));
    }
    analysis.is_class.then(|| {
        let mention = analysis.mentions.first().map(|(_, place)| place.start);
        let before = &text[..analysis.edits.first_offset().or(mention).unwrap_or(0)];
        let cause = "Code in a class, and what it calls, is not adapted for Octave.";
        let fix = "Use single quotes and `nargin` there, or run it on MATLAB.";
        Problem::new(path, cause, fix).at(before.matches('\n').count() + 1)
    })
}
