//! The functions at the end of a script. MATLAB sees them from its first line, and Octave only once
//! it has reached them, so each gets a file of its own.

use std::ops::Range;

use functray_matlab_syntax::{Function, Syntax, token::span};

use super::{AdaptedFile, COPY_PREFIX, edits::Edits};

/// Marks where a function begins or ends in the edited text.
const CUT: &str = "\0";

#[derive(Default)]
pub struct Locals {
    mentions: Vec<(String, Range<usize>)>,
    needed_early: bool,
    /// The functions that are cut out, in order.
    names: Vec<String>,
}

impl Locals {
    pub fn mention(&mut self, syntax: &Syntax, index: usize, place: Range<usize>, in_script: bool) {
        let function = &syntax.functions[index];
        let defined_at = syntax.statements[function.header].tokens[0].start;
        self.needed_early |= in_script && place.start < defined_at;
        if function.parent.is_none() {
            self.mentions.push((function.name.clone(), place));
        }
    }

    pub fn are_cut_out(&self) -> bool {
        !self.names.is_empty()
    }

    pub fn mark(&mut self, syntax: &Syntax, edits: &mut Edits) {
        let is_cut_out = |function: &&Function| self.needed_early && function.parent.is_none();
        for function in syntax.functions.iter().filter(is_cut_out) {
            let [first, last] = [function.header, function.after - 1]
                .map(|statement| span(&syntax.statements[statement].tokens));
            edits.wrap(first.start..last.end, CUT, CUT);
            self.names.push(function.name.clone());
        }
    }

    /// Edits `file`, and gives it and then each function that was marked. All keep their lines.
    pub fn split(&self, file: AdaptedFile, mut edits: Edits) -> Vec<AdaptedFile> {
        let name_of = |local: &str| format!("{}_{local}", file.name);
        for (local, place) in self.mentions.iter().filter(|_| self.are_cut_out()) {
            edits.replace(place.clone(), format!("{COPY_PREFIX}{}", name_of(local)));
        }
        let edited = edits.apply(&file.text);
        let mut pieces = edited.splitn(2 * self.names.len() + 1, CUT);
        let mut script = pieces.next().unwrap_or_default().to_owned();
        let blank = |text: &str| "\n".repeat(text.matches('\n').count());
        let mut files = Vec::new();
        for local in &self.names {
            let function = pieces.next().unwrap_or_default();
            let text = blank(&script) + function;
            files.push(AdaptedFile { original: file.original.clone(), name: name_of(local), text });
            script += &(blank(function) + pieces.next().unwrap_or_default());
        }
        files.insert(0, AdaptedFile { text: script, ..file });
        files
    }
}
