//! The commands, and the flags that several of them share.

use std::{ffi::OsString, path::PathBuf, str::FromStr};

use clap::{
    Args, Parser, Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};
use functray_base::{Home, files};
use functray_catalog::{Language, MOST_WORKERS, Source, SourceKind};
use functray_engine::EngineChoice;
use functray_server::{
    Workspace,
    workspace::{Options, StateNeeded},
};
use strum::VariantNames;

use crate::{connect, env, functions, job, log, serve, settings, source, stand_in, token};

/// Serves your MATLAB, Octave and Python functions as MCP tools.
///
/// With no command and a piped stdin, it stands in for the MATLAB MCP Server.
#[derive(Parser)]
#[command(name = "functray", version)]
pub struct Cli {
    /// The folder for all state, in place of the usual one [env: FUNCTRAY_HOME]
    #[arg(long, global = true, value_name = "DIR")]
    pub home: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten, next_help_heading = "Flags of the MATLAB MCP Server")]
    pub stand_in: stand_in::StandInArgs,
}

#[derive(Subcommand)]
pub enum Command {
    /// Serve one agent on stdin and stdout
    Stdio(serve::StdioArgs),
    /// Serve over HTTP with no window, and share engines with `functray stdio`
    Serve(serve::ServeArgs),
    /// List the functions
    List(functions::ListArgs),
    /// Call a function
    Call(functions::CallArgs),
    /// Report the sources' problems, without running anything
    Check(Serving),
    /// Add, list and remove saved sources
    #[command(subcommand)]
    Source(source::SourceCommand),
    /// Make and change access tokens
    #[command(subcommand)]
    Token(token::TokenCommand),
    /// Keep values that functions read as environment variables
    #[command(subcommand)]
    Env(env::EnvCommand),
    /// Add Functray to an agent's config, and try the entry
    Connect(connect::ConnectArgs),
    /// Take Functray out of an agent's config
    Disconnect(connect::Place),
    /// Check the keychain, port, sources, engines and agents, and give the fix for each fault
    Doctor,
    /// Print the settings, after changing those given
    Settings(settings::SettingsArgs),
    /// Have the running Functray read its sources again
    Reload,
    /// List, wait for and cancel calls that run in the background
    #[command(subcommand)]
    Job(job::JobCommand),
    /// Show the history of calls
    Log(log::LogArgs),
    /// Print a completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
#[command(next_help_heading = "Sources (with none, the saved ones)")]
pub struct Sources {
    /// A JSON file that declares tools, or several joined as in PATH
    #[arg(long, value_name = "FILE")]
    extension_file: Vec<OsString>,
    /// A .py file or a folder, whose functions marked @DFF.API are served
    #[arg(long, value_name = "PATH")]
    scripts: Vec<PathBuf>,
    /// A .m or .py file or a folder, whose public functions are served
    #[arg(long, value_name = "PATH")]
    functions: Vec<PathBuf>,
    /// An installed Python module, whose exports are served
    #[arg(long, value_name = "NAME")]
    module: Vec<String>,
}

/// How much of each given source is served. An empty value clears a saved list.
#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "What each given source serves")]
pub struct Selection {
    /// Serve only the files that match, as in .gitignore
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,
    /// Do not serve the files that match; served code can still call them
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// A folder of dependencies, which served code can call
    #[arg(long, value_name = "DIR")]
    path: Vec<OsString>,
    /// Serve classes and their methods, as a new source does
    #[arg(long, value_name = "BOOL")]
    classes: Option<bool>,
}

/// What to serve, and on which engines.
#[derive(Args)]
pub struct Serving {
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    selection: Selection,
    /// What runs MATLAB code; auto prefers MATLAB
    #[arg(long, help_heading = "Engines", value_parser = one_of::<EngineChoice>())]
    engine: Option<EngineChoice>,
    /// MATLAB's folder, as `matlabroot` prints it
    #[arg(long, help_heading = "Engines", value_name = "DIR")]
    matlab_root: Option<PathBuf>,
    /// The Python for sources that name none
    #[arg(long, help_heading = "Engines", value_name = "PATH")]
    python: Option<PathBuf>,
    /// How many calls of each given source may overlap
    #[arg(long, help_heading = "Engines", value_name = "N", value_parser = clap::value_parser!(u8).range(1..=MOST_WORKERS as i64))]
    workers: Option<u8>,
    /// What the .m files of each given source are written for
    #[arg(long, help_heading = "Engines", value_parser = matlab_or_octave())]
    language: Option<Language>,
}

impl Sources {
    pub fn into_vec(self) -> Vec<Source> {
        let declared = self.extension_file.iter().flat_map(|list| Source::extension_files(list));
        let scripts = self.scripts.iter().map(|path| Source::new(SourceKind::Scripts, path));
        let functions = self.functions.iter().map(|path| Source::new(SourceKind::Functions, path));
        let modules = self.module.iter().map(|name| Source::module(name));
        declared.chain(scripts).chain(functions).chain(modules).collect()
    }
}

impl Selection {
    /// The source with the options that were given in place of its own.
    pub fn apply(&self, mut source: Source) -> Source {
        let written =
            |globs: &[String]| globs.iter().filter(|it| !it.is_empty()).cloned().collect();
        if !self.include.is_empty() {
            source.include = written(&self.include);
        }
        if !self.exclude.is_empty() {
            source.exclude = written(&self.exclude);
        }
        if !self.path.is_empty() {
            let folders = self.path.iter().filter(|folder| !folder.is_empty());
            source.dependencies = folders.map(|folder| files::resolve(folder.as_ref())).collect();
        }
        source.classes = self.classes.unwrap_or(source.classes);
        source
    }
}

impl Serving {
    pub fn into_options(self, home: Home, state_needed: StateNeeded) -> anyhow::Result<Options> {
        // An empty variable in a script must not fall back to serving every saved source.
        let names_files = !self.sources.extension_file.is_empty();
        let workers = self.workers.map(usize::from);
        let sources: Vec<_> = self
            .sources
            .into_vec()
            .into_iter()
            .map(|source| Source { workers, language: self.language, ..source })
            .map(|source| Workspace::locate(self.selection.apply(source), self.python.as_deref()))
            .collect::<Result<_, _>>()?;
        anyhow::ensure!(!names_files || !sources.is_empty(), "--extension-file was given no file.");
        anyhow::ensure!(
            self.language.is_none() || !sources.is_empty(),
            "--language needs a source. For a saved one, use `functray source add --language`."
        );
        anyhow::ensure!(
            self.selection == Selection::default() || !sources.is_empty(),
            "--include, --exclude, --path and --classes need a source. For a saved one, give them to \
             `functray source add`."
        );
        Ok(Options {
            sources,
            extra_sources: Source::from_environment(),
            engine: self.engine,
            matlab_root: self.matlab_root.map(std::path::absolute).transpose()?,
            python: self.python,
            state_needed,
            ..Options::new(home)
        })
    }
}

/// Takes one of an enum's names.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse::<T>())
}

/// Takes a language that `.m` files can be in.
pub fn matlab_or_octave() -> impl TypedValueParser<Value = Language> {
    PossibleValuesParser::new(["matlab", "octave"])
        .try_map(|name| serde_json::from_value(name.into()))
}
