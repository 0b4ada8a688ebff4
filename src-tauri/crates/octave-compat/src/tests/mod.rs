//! Adapted code is run in real Octave. The expected output is what MATLAB's documentation implies.

mod arguments;
mod dialect;
mod mutation;
mod source;
mod strings;

use std::{fs, path::Path, process::Command};

use tempfile::TempDir;

use super::*;

/// A folder of files, whose first is a tool's.
struct Source {
    root: TempDir,
    entry: Entry,
    files: Vec<PathBuf>,
    declared: Option<Dialect>,
}

impl Source {
    fn new(files: &[(&str, &str)]) -> Self {
        let root = tempfile::Builder::new().prefix("it's é ").tempdir().unwrap();
        let file = root.path().join(files[0].0);
        let entry = Entry { file, ..Entry::default() };
        let paths = files.iter().map(|(name, _)| root.path().join(name)).collect();
        let source = Self { root, entry, files: paths, declared: Some(Dialect::Matlab) };
        files.iter().for_each(|(name, text)| source.write(name, text));
        source
    }

    fn undeclared(files: &[(&str, &str)]) -> Self {
        Self { declared: None, ..Self::new(files) }
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn adapt_with(&self, adapter: &mut Adapter) -> Adaptation {
        let folders = [self.root.path().to_owned(), self.root.path().join("lib")];
        let files: Vec<_> = self.files.iter().map(PathBuf::as_path).collect();
        let entries = std::slice::from_ref(&self.entry);
        adapter.adapt(Project {
            folders: &folders,
            entries,
            files: &files,
            declared: self.declared,
        })
    }

    fn adapt(&self) -> Adaptation {
        self.adapt_with(&mut Adapter::default())
    }

    fn setup(&self) -> String {
        let root = edits::quoted(self.root.path().to_str().unwrap());
        format!("cd({root}); warning('off', 'all'); addpath([pwd '/lib']); S = @functray_string;")
    }

    /// Runs each call, in which `tool` is the tool and `S` makes a string, and compares what it prints or its error.
    #[track_caller]
    fn check(&self, calls: &[(&str, &str)]) {
        let scratch = tempfile::tempdir().unwrap();
        let mut tool = self.entry.file.file_stem().unwrap().to_str().unwrap().to_owned();
        let adaptation = self.adapt();
        assert!(!matches!(adaptation.calls[&self.entry.file], Call::Refused(_)), "{adaptation:?}");
        let pair = |(name, target)| format!("{{'{name}', '{target}'}}");
        let pairs: Vec<_> = adaptation.diversions.iter().map(pair).collect();
        let setup = format!("{} functray_divert({});", self.setup(), pairs.join(", "));
        for file in adaptation.files.into_iter().rev() {
            write_copy(&scratch, &file);
            if file.original == self.entry.file {
                tool = format!("{COPY_PREFIX}{}", file.name);
            }
        }
        let code: Vec<_> =
            calls.iter().map(|(call, _)| call.replace("tool(", &format!("{tool}("))).collect();
        compare(calls, run(&scratch, &setup, &code));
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

fn evaluated(code: &str) -> Result<String, Problem> {
    Ok(Workspace::default().adapt(Evaluation { code, ..Evaluation::default() })?.0)
}

/// Evaluates the pieces of code one after another in one workspace, which is to have `variables`.
#[track_caller]
fn check_with(variables: &[&str], cases: &[(&str, &str)]) {
    let scratch = tempfile::tempdir().unwrap();
    let mut workspace = Workspace::default();
    let variables: Vec<_> = variables.iter().map(|name| name.to_string()).collect();
    let adapt = |(number, &(code, _)): (usize, &(&str, &str))| {
        let variables = if number == 0 { &[][..] } else { &variables };
        let given = Evaluation { code, variables, ..Evaluation::default() };
        let (code, Adaptation { files, .. }) = workspace.adapt(given).unwrap();
        files.iter().for_each(|file| write_copy(&scratch, file));
        code
    };
    let code: Vec<_> = cases.iter().enumerate().map(adapt).collect();
    compare(cases, run(&scratch, "", &code));
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    check_with(&[], cases);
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
    write_runtime(scratch.path()).unwrap();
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
