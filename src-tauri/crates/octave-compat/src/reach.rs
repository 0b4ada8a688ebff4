//! The files that some tool or evaluated code reaches, and which of them call which.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{
    Dialect,
    dialect::Signs,
    rewrite::{Rewrite, Surroundings},
    survey::Survey,
};

/// Files are known by their number in the lookup.
pub type Files = BTreeSet<usize>;

#[derive(Default)]
pub struct Reach(pub BTreeMap<usize, Reached>);

#[derive(Default)]
pub struct Reached {
    pub text: Arc<str>,
    pub survey: Arc<Survey>,
    pub signs: Signs,
    /// A class, or a file in a class's folder. Its name is its identity, so no copy can stand in.
    pub is_of_class: bool,
    pub is_compiled: bool,
    /// The file that each of its names calls.
    pub named: BTreeMap<String, usize>,
    /// Those files, and a class's methods.
    pub callees: Files,
    pub callers: Files,
    pub around: Surroundings,
    pub rewrite: Arc<Rewrite>,
}

impl Reached {
    pub fn is_octaves(&self) -> bool {
        self.around.dialect == Some(Dialect::Octave)
    }

    /// The first line at which its two meanings differ.
    pub fn doubt(&self) -> Option<usize> {
        let doubts = &self.rewrite.doubts;
        doubts.line.or(doubts.returned.filter(|_| !self.callers.is_empty()))
    }

    pub fn takes_strings(&self) -> bool {
        !self.is_octaves() && !self.is_of_class && !self.is_compiled
    }
}

impl Reach {
    pub fn those(&self, wanted: impl Fn(&Reached) -> bool) -> Files {
        self.0.iter().filter(|(_, file)| wanted(file)).map(|(&number, _)| number).collect()
    }

    /// Gives this dialect to the files that have none yet.
    pub fn presume(&mut self, dialect: Option<Dialect>) {
        for file in self.0.values_mut() {
            file.around.dialect = file.around.dialect.or(dialect);
        }
    }

    /// Tells the files of no dialect which of a tool's strings they are passed. Returns whether
    /// any of that was new.
    pub fn pass_on_strings(&mut self) -> bool {
        let mut passed = Vec::new();
        for file in self.0.values().filter(|file| file.around.dialect.is_none()) {
            let calls = file.rewrite.doubts.passed_on.iter();
            passed.extend(calls.filter_map(|(name, at)| Some((*file.named.get(name)?, *at))));
        }
        let mut is_new = false;
        for (callee, position) in passed {
            let file = self.0.get_mut(&callee).expect("it was reached");
            is_new |=
                file.around.dialect.is_none() && file.around.string_positions.insert(position);
        }
        is_new
    }

    /// These files and all that they call, however indirectly, among those that are `wanted`.
    pub fn with_callees(&self, files: Files, wanted: fn(&Reached) -> bool) -> Files {
        self.closure(files, |file| &file.callees, wanted)
    }

    /// These files and all that call them, however indirectly, among those that are `wanted`.
    pub fn with_callers(&self, files: Files, wanted: fn(&Reached) -> bool) -> Files {
        self.closure(files, |file| &file.callers, wanted)
    }

    fn closure(
        &self,
        mut files: Files,
        next: fn(&Reached) -> &Files,
        wanted: fn(&Reached) -> bool,
    ) -> Files {
        let mut waiting: Vec<usize> = files.iter().copied().collect();
        while let Some(number) = waiting.pop() {
            let others = next(&self.0[&number]).iter().filter(|other| wanted(&self.0[other]));
            waiting.extend(others.filter(|&&other| files.insert(other)));
        }
        files
    }
}
