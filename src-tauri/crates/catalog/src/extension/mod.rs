//! Reads the MATLAB MCP Server's extension files. One bad tool never hides the others.

pub mod format;
#[cfg(test)]
mod tests;
mod tool;

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use functray_base::{Problem, files, limits};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{Language, Reading};

/// Why something cannot be served, and where in the file's text that is.
struct Fault<'a> {
    place: &'a str,
    cause: String,
    fix: &'static str,
}

impl<'a> Fault<'a> {
    fn new(place: &'a str, cause: impl Into<String>, fix: &'static str) -> Self {
        Self { place, cause: cause.into(), fix }
    }
}

type Fields<'a> = HashMap<String, &'a RawValue>;

pub fn read(file: &Path, text: &str) -> Reading {
    let line_starts: Vec<_> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    // Every place is a slice of `text`, so its address gives its line.
    let line_of = |place: &str| {
        let offset = place.as_ptr() as usize - text.as_ptr() as usize;
        line_starts.partition_point(|&end| end < offset) + 1
    };
    let problem =
        |fault: Fault| Problem::new(file, fault.cause, fault.fix).at(line_of(fault.place));

    let Outline { tools, signatures, paths } = match Outline::parse(text) {
        Ok(outline) => outline,
        Err(fault) => {
            return Reading { problems: vec![problem(fault)], broken: true, ..Reading::default() };
        }
    };
    let mut reading = Reading::default();
    if tools.len() > limits::FUNCTIONS {
        reading.problems.push(super::too_many_functions(file));
        return reading;
    }
    for written in paths {
        match folder(file, written) {
            Ok(folder) => reading.folders.push(folder),
            Err(fault) => reading.problems.push(problem(fault)),
        }
    }
    let mut names = HashSet::new();
    for entry in tools {
        match tool::declare(entry.get(), &signatures) {
            Ok(declaration) if names.insert(declaration.name.clone()) => {
                reading
                    .declarations
                    .push(super::Declaration { line: line_of(entry.get()), ..declaration });
            }
            Ok(repeat) => {
                let cause = format!("An earlier tool is also named `{}`.", repeat.name);
                reading.problems.push(problem(Fault::new(
                    entry.get(),
                    cause,
                    "Give each tool its own name.",
                )));
            }
            Err(fault) => reading.problems.push(problem(fault)),
        }
    }
    reading
}

/// The `language` of each tool that has one. A `Signature` cannot tell that from the default.
pub fn declared_languages(text: &str) -> HashMap<String, Language> {
    let signatures = Outline::parse(text).map(|outline| outline.signatures).unwrap_or_default();
    let language = |(tool, written): (String, &RawValue)| {
        Some((tool, format::parse::<format::SignatureEntry>(written.get()).ok()?.language?))
    };
    signatures.into_iter().filter_map(language).collect()
}

/// The file's parts, still as text, so that each can fail alone and knows its line.
struct Outline<'a> {
    tools: Vec<&'a RawValue>,
    signatures: Fields<'a>,
    paths: Vec<&'a RawValue>,
}

impl<'a> Outline<'a> {
    fn parse(text: &'a str) -> Result<Self, Fault<'a>> {
        if limits::nests_too_deeply(text.as_bytes(), 0) {
            return Err(Fault::new(text, limits::nested_too_deeply(), "Flatten it."));
        }
        let fields: Fields = serde_json::from_str(text).map_err(|fault| {
            let place = text.split_inclusive('\n').nth(fault.line().saturating_sub(1));
            let (cause, fix) = match fault.is_data() {
                true => (
                    "The file is no JSON object.".to_owned(),
                    r#"Write {"tools": [...], "signatures": {...}}."#,
                ),
                false => (format!("The file is not valid JSON: {fault}."), "Mend the JSON there."),
            };
            Fault::new(place.unwrap_or(&text[text.len()..]), cause, fix)
        })?;
        Ok(Self {
            tools: part(&fields, "tools", "Make it a list of tools.")?,
            signatures: part(
                &fields,
                "signatures",
                "Make it an object with one entry for each tool.",
            )?,
            paths: part(&fields, "paths", "Make it a list of folders.")?,
        })
    }
}

fn part<'a, T: Deserialize<'a> + Default>(
    fields: &Fields<'a>,
    name: &str,
    fix: &'static str,
) -> Result<T, Fault<'a>> {
    let in_other_case = || {
        fields.iter().find(|(written, _)| written.eq_ignore_ascii_case(name)).map(|(_, json)| json)
    };
    let Some(json) = fields.get(name).or_else(in_other_case).map(|json| json.get()) else {
        return Ok(T::default());
    };
    let part = serde_json::from_str::<Option<T>>(json);
    part.map(Option::unwrap_or_default)
        .map_err(|_| Fault::new(json, format!("`{name}` has the wrong type."), fix))
}

fn folder<'a>(file: &Path, written: &'a RawValue) -> Result<PathBuf, Fault<'a>> {
    // A file written on Windows should work on the other systems too.
    let relative =
        serde_json::from_str::<String>(written.get()).map(|path| path.replace('\\', "/"));
    let folder = relative
        .ok()
        .and_then(|relative| dunce::canonicalize(files::folder_of(file).join(relative)).ok());
    folder.filter(|folder| folder.is_dir()).ok_or_else(|| {
        let cause = format!("{written} in `paths` is no folder.");
        Fault::new(written.get(), cause, "Give the path of a folder, relative to this file.")
    })
}
