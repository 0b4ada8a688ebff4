//! Turns a call of a built-in tool into arguments for `functray_builtin.m`.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use functray_base::{
    Builtin, Problem, Value, files,
    text::{self, UTF_8},
};
use functray_matlab_syntax::first_line_of_non_ascii_code;
use functray_octave_compat::{AdaptedFile, Dialect, Evaluation, Workspace};
use serde_json::json;

use super::{
    conversation::{Conversation, RUNTIME_FOLDER},
    copies::Copies,
};
use crate::worker::WorkerError;

/// Gives evaluated code, scripts and the files that they call MATLAB's meaning on Octave.
pub(super) struct Evaluator {
    workspace: Workspace,
    pub copies: Copies,
    /// The files and folders in reach whose dialect the user has declared.
    pub declared: Vec<(PathBuf, Dialect)>,
    /// Those that Octave has now, for a tool or for evaluated code.
    diversions: BTreeMap<String, String>,
}

/// With no `evaluator`, code runs as it is.
pub(super) async fn arguments(
    builtin: Builtin,
    given: &[Option<Value>],
    evaluator: Option<&mut Evaluator>,
    conversation: &mut Conversation,
) -> Result<Vec<Value>, WorkerError> {
    let given = |position: usize| match given.get(position) {
        Some(Some(Value::Text(text))) => text.as_str(),
        _ => "",
    };
    let (first, second) = (given(0), given(1));
    let arguments = match (builtin, evaluator) {
        (Builtin::Evaluate, evaluator) => {
            let folder = Some(Path::new(second)).filter(|_| !second.is_empty());
            if let Some(folder) = folder {
                files::require_folder(folder, "project_path").map_err(|fault| fault.message)?;
            }
            let code = match evaluator {
                Some(evaluator) => evaluator.adapt(first, None, folder, conversation).await?,
                None => first.to_owned(),
            };
            vec!["evaluate".to_owned(), code, second.to_owned()]
        }
        (Builtin::RunFile, Some(evaluator)) => {
            let copy = evaluator.adapt_script(Path::new(runnable(first)?), conversation).await?;
            vec!["run".to_owned(), first.to_owned(), copy.to_string_lossy().into()]
        }
        (Builtin::RunFile, None) => ["run", runnable(first)?, first].map(str::to_owned).into(),
        (Builtin::RunTests, _) => ["test", runnable(first)?].map(str::to_owned).into(),
        (Builtin::CheckCode, _) => ["check", script(first)?].map(str::to_owned).into(),
        (Builtin::DetectToolboxes, _) => vec!["version".to_owned()],
    };
    Ok(arguments.into_iter().map(Value::Text).collect())
}

fn script(given: &str) -> Result<&str, String> {
    let file = Path::new(given);
    if file.is_absolute() && files::has_extension(file, "m") && file.is_file() {
        return Ok(given);
    }
    Err(format!("script_path must be the full path of a .m file, and {given} is not."))
}

/// Bytes that are not UTF-8 do no harm in a comment. In code, nobody can tell which letters they are.
fn runnable(given: &str) -> Result<&str, String> {
    let file = Path::new(script(given)?);
    let bytes = files::read_bytes(file).map_err(|cause| format!("Cannot read {given}: {cause}"))?;
    let decoded = text::decode(&bytes, UTF_8);
    if decoded.is_malformed
        && let Some(line) = first_line_of_non_ascii_code(&decoded.text)
    {
        let cause = "The file's encoding is not UTF-8, so the letters on this line are ambiguous.";
        return Err(Problem::new(file, cause, "Save the file as UTF-8.").at(line).to_string());
    }
    Ok(given)
}

impl Evaluator {
    pub fn new(scratch: &Path) -> Self {
        let copies = Copies::new(scratch.join(RUNTIME_FOLDER));
        Self {
            workspace: Workspace::default(),
            copies,
            declared: Vec::new(),
            diversions: BTreeMap::new(),
        }
    }

    /// Makes these names, and no others, lead to adapted copies.
    pub async fn divert(
        &mut self,
        wanted: &BTreeMap<String, String>,
        conversation: &mut Conversation,
    ) -> Result<(), WorkerError> {
        if self.diversions != *wanted {
            conversation.command("divert", json!(Vec::from_iter(wanted))).await?;
            self.diversions.clone_from(wanted);
        }
        Ok(())
    }

    /// Returns the path of the script's copy.
    async fn adapt_script(
        &mut self,
        script: &Path,
        conversation: &mut Conversation,
    ) -> Result<PathBuf, WorkerError> {
        let code = files::read_text(script)
            .map_err(|cause| format!("Cannot read {}: {cause}", script.display()))?;
        let text = self.adapt(&code, Some(script), script.parent(), conversation).await?;
        let copy =
            [AdaptedFile { original: script.to_owned(), name: "running_script".to_owned(), text }];
        self.write(&copy, conversation).await?;
        Ok(self.copies.place_of(&copy[0]).1)
    }

    /// `folder` is where the code will run, if that is not the current folder.
    async fn adapt(
        &mut self,
        code: &str,
        script: Option<&Path>,
        folder: Option<&Path>,
        conversation: &mut Conversation,
    ) -> Result<String, WorkerError> {
        let (mut folders, variables): (Vec<PathBuf>, Vec<String>) =
            conversation.query("list_names", json!(null)).await?;
        if let (Some(folder), Some(current)) = (folder, folders.first_mut()) {
            *current = folder.to_owned();
        }
        let given = Evaluation {
            code,
            script,
            folders: &folders,
            variables: &variables,
            declared: &self.declared,
        };
        let (code, called) = self.workspace.adapt(given).map_err(|problem| match problem.line {
            Some(line) if problem.file.as_os_str().is_empty() => {
                format!("Line {line}: {} {}", problem.cause, problem.fix)
            }
            _ => problem.to_string(),
        })?;
        self.write(&called.files, conversation).await?;
        self.divert(&called.diversions, conversation).await?;
        Ok(code)
    }

    async fn write(
        &mut self,
        files: &[AdaptedFile],
        conversation: &mut Conversation,
    ) -> Result<(), WorkerError> {
        let changed = self.copies.write(files)?;
        if !changed.is_empty() {
            conversation.command("forget", json!(changed)).await?;
        }
        Ok(())
    }
}
