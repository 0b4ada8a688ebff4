//! Sources, functions and engines, as the window lists them.

use std::path::{Path, PathBuf};

use functray_base::{Error, Problem, Result, files};
use functray_catalog::{Function, FunctionRecord, Language, LoadedSource, Source, SourceKind};
use functray_engine::{EngineId, EngineStatus, interpreters};
use functray_server::{Server, Workspace, access::Caller, examples};
use serde::Serialize;

use super::{
    host::Host,
    tokens::{StaleRule, stale_rules},
};

const SEARCH_HITS: usize = 200;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    address: String,
    functions: usize,
    sources: Vec<SourceView>,
    stale_rules: Vec<StaleRule>,
    /// The MATLAB MCP Host's files that are not yet saved as sources.
    importable: Vec<Source>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct SourceView {
    source: Source,
    functions: usize,
    problems: Vec<Problem>,
    /// Choosing the source's language would settle some of the problems.
    needs_language: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FunctionRow {
    id: String,
    name: String,
    title: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FunctionDetail {
    record: FunctionRecord,
    language: &'static str,
    file: PathBuf,
    line: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct SourcePreview {
    left_out: Vec<String>,
    functions: Vec<FunctionRow>,
    problems: Vec<Problem>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct InstalledEngine {
    name: &'static str,
    program: Option<PathBuf>,
}

pub(super) fn overview(host: &Host) -> Result<Overview> {
    let snapshot = host.workspace().current_blocking()?;
    let view = |loaded: &LoadedSource| SourceView {
        source: loaded.source.clone(),
        functions: loaded.functions.len(),
        problems: loaded.problems.clone(),
        needs_language: loaded.needs_language(),
    };
    let mut importable = Source::from_environment();
    importable.retain(|new| !snapshot.state.sources.iter().any(|saved| saved.is_same_as(new)));
    Ok(Overview {
        address: host.address()?,
        functions: snapshot.catalog.functions().count(),
        sources: snapshot.catalog.sources.iter().map(|loaded| view(loaded)).collect(),
        stale_rules: stale_rules(&snapshot),
        importable,
    })
}

fn row(function: &Function) -> FunctionRow {
    let declaration = &function.declaration;
    FunctionRow {
        id: function.id.clone(),
        name: declaration.name.clone(),
        title: declaration.title.clone(),
    }
}

fn rows(loaded: &LoadedSource) -> Vec<FunctionRow> {
    loaded.functions.iter().map(|function| row(function)).collect()
}

pub(super) fn functions_by_source(workspace: &Workspace) -> Result<Vec<Vec<FunctionRow>>> {
    Ok(workspace.current_blocking()?.catalog.sources.iter().map(|loaded| rows(loaded)).collect())
}

pub(super) fn search(workspace: &Workspace, query: &str) -> Result<Vec<FunctionRow>> {
    let view = workspace.current_blocking()?.view(&Caller::User)?;
    Ok(view.search(query, SEARCH_HITS).into_iter().map(|tool| row(&tool.function)).collect())
}

pub(super) fn function(workspace: &Workspace, id: &str) -> Result<FunctionDetail> {
    let view = workspace.current_blocking()?.view(&Caller::User)?;
    let tool =
        view.find(id).ok_or_else(|| Error::not_found(format!("{id} is no longer served.")))?;
    let declaration = &tool.function.declaration;
    let language = match declaration.signature.language {
        Language::Matlab => "MATLAB",
        Language::Octave => "Octave",
        Language::Python => "Python",
    };
    Ok(FunctionDetail {
        record: tool.record(),
        language,
        file: tool.function.file.clone(),
        line: declaration.line,
    })
}

/// The kind that the user most likely means. Code with any mark is taken as scripts, which serves
/// less.
pub(super) fn suggest(workspace: &Workspace, path: &Path) -> Source {
    if !path.is_dir() && !files::has_extension(path, "m") && !files::has_extension(path, "py") {
        return Source::new(SourceKind::ExtensionFile, path);
    }
    let scripts = Source::new(SourceKind::Scripts, path);
    let has_marks =
        workspace.preview_source(scripts.clone()).is_ok_and(|it| !it.functions.is_empty());
    if has_marks { scripts } else { Source::new(SourceKind::Functions, path) }
}

pub(super) fn preview(workspace: &Workspace, source: Source) -> Result<SourcePreview> {
    let loaded = workspace.preview_source(source)?;
    Ok(SourcePreview {
        left_out: loaded.left_out(),
        functions: rows(&loaded),
        problems: loaded.problems.clone(),
    })
}

pub(super) fn left_out(workspace: &Workspace, source: &Source) -> Result<Vec<String>> {
    let catalog = workspace.current_blocking()?.catalog.clone();
    let loaded = catalog.sources.iter().find(|loaded| loaded.source.is_same_as(source));
    Ok(loaded.map(|loaded| loaded.left_out()).unwrap_or_default())
}

pub(super) fn add_examples(workspace: &Workspace) -> Result<()> {
    examples::install(workspace.home())?
        .into_iter()
        .try_for_each(|source| workspace.add_source(source).map(drop))
}

pub(super) fn installed_engines(workspace: &Workspace) -> Result<Vec<InstalledEngine>> {
    let root = workspace.current_blocking()?.settings.matlab_root.clone();
    let found = [
        ("MATLAB", interpreters::find_matlab(root.as_deref())),
        ("Octave", interpreters::find_octave()),
        ("Python", interpreters::python_for(None, workspace.home().path()).ok()),
    ];
    Ok(found.map(|(name, program)| InstalledEngine { name, program }).into())
}

/// The engine for MATLAB code is listed before its first use too, so that it can be started.
pub(super) fn engines(server: &Server) -> Vec<EngineStatus> {
    let mut engines = server.engines.statuses();
    let id = EngineId::from(server.workspace.snapshot().matlab_kind());
    if engines.iter().all(|engine| engine.id != id) {
        engines.insert(0, server.engines.status(&id));
    }
    engines
}
