//! Adapted code is run in real Octave. The expected output is what MATLAB's documentation implies.

mod arguments;
mod mutation;
mod source;
mod strings;

use std::{fs, process::Command};

use tempfile::TempDir;

use super::*;

/// A folder of files, whose first is a tool's.
struct Source {
    root: TempDir,
    entry: Entry,
    scope: Scope,
}

impl Source {
    fn new(files: &[(&str, &str)]) -> Self {
        let root = tempfile::Builder::new().prefix("it's é ").tempdir().unwrap();
        let file = root.path().join(files[0].0);
        let entry = Entry { file, positional: vec![], named: vec![] };
        let source = Self { root, entry, scope: Scope::EveryFile };
        files.iter().for_each(|(name, text)| source.write(name, text));
        source
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn adapt_with(&self, adapter: &mut Adapter) -> Adaptation {
        let folders = [self.root.path().to_owned(), self.root.path().join("lib")];
        adapter.adapt(&folders, std::slice::from_ref(&self.entry), self.scope)
    }

    fn adapt(&self) -> Adaptation {
        self.adapt_with(&mut Adapter::default())
    }

    fn setup(&self) -> String {
        let root = edits::quoted(self.root.path().to_str().unwrap());
        format!("cd({root}); warning('off', 'all'); addpath([pwd '/lib']);")
    }

    /// Runs each call, in which `tool` is the tool, and compares what it prints or its error.
    #[track_caller]
    fn check(&self, calls: &[(&str, &str)]) {
        let scratch = tempfile::tempdir().unwrap();
        let mut tool = self.entry.file.file_stem().unwrap().to_str().unwrap().to_owned();
        for file in self.adapt().files {
            write_copy(&scratch, &file);
            if file.original == self.entry.file {
                tool = format!("{COPY_PREFIX}{}", file.name);
            }
        }
        let code: Vec<_> =
            calls.iter().map(|(call, _)| call.replace("tool(", &format!("{tool}("))).collect();
        compare(calls, run(&scratch, &self.setup(), &code));
    }

    /// The line of each problem, and a part of its cause.
    #[track_caller]
    fn check_problems(&self, expected: &[(usize, &str)]) {
        let problems = self.adapt().problems;
        assert_eq!(problems.len(), expected.len(), "{problems:?}");
        for (problem, (line, cause)) in problems.iter().zip(expected) {
            assert!(problem.line == Some(*line) && problem.cause.contains(cause), "{problem}");
        }
    }
}

/// Evaluates the pieces of code one after another in one workspace.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let mut workspace = Workspace::default();
    let code: Vec<_> =
        cases.iter().map(|(code, _)| workspace.adapt_with_calls(code, None, &[]).0).collect();
    compare(cases, run(&tempfile::tempdir().unwrap(), "", &code));
}

#[track_caller]
fn compare(cases: &[(&str, &str)], outputs: Vec<String>) {
    assert_eq!(outputs.len(), cases.len(), "{outputs:?}");
    let differences =
        cases.iter().zip(&outputs).filter(|((_, expected), output)| expected != output);
    let differences: Vec<_> = differences.collect();
    assert!(differences.is_empty(), "{differences:#?}");
}

fn write_copy(scratch: &TempDir, file: &AdaptedFile) {
    fs::write(scratch.path().join(format!("{COPY_PREFIX}{}.m", file.name)), &file.text).unwrap();
}

fn run(scratch: &TempDir, setup: &str, code: &[String]) -> Vec<String> {
    RUNTIME.extract(scratch.path()).unwrap();
    let mut script = format!("addpath(pwd);\n{setup}\n");
    for piece in code {
        let piece = edits::quoted(piece);
        script += &format!(
            "try, eval({piece}); catch e, disp(['error: ' e.message]); end; disp('~~~');\n"
        );
    }
    fs::write(scratch.path().join("cases.m"), script).unwrap();
    let mut octave = Command::new("octave-cli");
    octave.args(["--quiet", "--norc", "--no-history", "cases.m"]).current_dir(scratch);
    let output = octave.output().expect("these tests need GNU Octave on PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let printed = String::from_utf8_lossy(&output.stdout).replace("\r\n", "\n");
    printed.split_terminator("~~~\n").map(|text| text.trim_end().to_owned()).collect()
}
