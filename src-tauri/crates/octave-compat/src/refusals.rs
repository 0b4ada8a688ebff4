//! Finds the code that might give a wrong result, and the files that reach it.

use std::collections::HashMap;

use functray_base::Problem;

use super::{
    dialect,
    lookup::Lookup,
    reach::{Files, Reach, Reached},
};

#[derive(Default)]
pub struct Refusals {
    pub problems: Vec<Problem>,
    /// For each file that has one of the problems or reaches it.
    pub by_file: HashMap<usize, Problem>,
    pub needs_dialect: bool,
}

/// `undiverted` are the files that must run as copies, and whose names cannot lead to those.
pub fn find(lookup: &Lookup, reach: &Reach, undiverted: &Files) -> Refusals {
    let mut refusals = Refusals::default();
    for (&number, file) in &reach.0 {
        let path = &lookup.files[number].path;
        let problem = match (file.around.dialect, file.doubt()) {
            (None, Some(line)) => {
                refusals.needs_dialect = true;
                dialect::undecided(path, line)
            }
            (_, doubt)
                if file.is_of_class
                    && let Some(line) = doubt.or(first_call(file, undiverted)) =>
            {
                let cause = "This code in a class, or the function that it calls, cannot be adapted for Octave.";
                let fix = "Use single quotes and `nargin` there, or run it on MATLAB.";
                Problem::new(path, cause, fix).at(line)
            }
            _ => continue,
        };
        refusals.add(reach, number, problem);
    }
    refusals
}

/// The line on which a file first names one of these.
fn first_call(file: &Reached, callees: &Files) -> Option<usize> {
    let mut mentions = file.rewrite.mentions.iter();
    let mention = mentions.find(|mention| callees.contains(&file.named[&mention.name]))?;
    Some(file.text[..mention.place.start].matches('\n').count() + 1)
}

impl Refusals {
    fn add(&mut self, reach: &Reach, file: usize, problem: Problem) {
        self.by_file.insert(file, problem.clone());
        let mut waiting = vec![file];
        while let Some(refused) = waiting.pop() {
            for &caller in &reach.0[&refused].callers {
                self.by_file.entry(caller).or_insert_with(|| {
                    waiting.push(caller);
                    problem.clone()
                });
            }
        }
        self.problems.push(problem);
    }
}
