use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Subcommand;
use functray_base::{Home, text::count};
use functray_catalog::{Language, Source, SourceKind};
use functray_server::{Workspace, examples, store::Store, workspace::Options};

use crate::{
    args::{Selection, Sources, matlab_or_octave},
    terminal::{one_line, say, table, warn_of},
};

#[derive(Subcommand)]
pub enum SourceCommand {
    /// Save sources, or change the given options of saved ones
    Add {
        /// Replaces the folder's name in ids
        #[arg(long, value_name = "NAME")]
        set: Option<String>,
        /// For functions that name none
        #[arg(long, value_name = "NAME")]
        category: Option<String>,
        /// An interpreter, or an environment's folder
        #[arg(long, value_name = "PATH")]
        python: Option<PathBuf>,
        /// How many of its calls may overlap
        #[arg(long, value_name = "N")]
        workers: Option<usize>,
        /// What its .m files are written for
        #[arg(long, value_parser = matlab_or_octave())]
        language: Option<Language>,
        /// Add a copy of the bundled examples
        #[arg(long)]
        examples: bool,
        #[command(flatten)]
        sources: Sources,
        #[command(flatten)]
        selection: Box<Selection>,
    },
    /// List the saved sources
    List,
    /// Forget a saved source. Its files stay.
    Remove {
        /// Its path, or a module's name
        path: PathBuf,
    },
}

pub fn run(command: SourceCommand, home: Home) -> Result<()> {
    match command {
        SourceCommand::Add {
            sources,
            set,
            category,
            python,
            workers,
            language,
            examples,
            selection,
        } => {
            let mut sources = sources.into_vec();
            if examples {
                sources.extend(examples::install(&home)?);
            }
            ensure!(
                !sources.is_empty(),
                "Give a source with --extension-file, --functions, --module or --scripts."
            );
            let workspace = Workspace::open(Options::new(home))?;
            let state = workspace.snapshot().state.clone();
            sources.into_iter().try_for_each(|source| {
                // Rules go by the set and the category, so losing one could undo a deny rule.
                let saved = state.sources.iter().find(|saved| saved.is_same_as(&source));
                let source = saved.cloned().unwrap_or(source);
                let source = Source {
                    set: set.clone().or(source.set),
                    category: category.clone().or(source.category),
                    python: python.clone().or(source.python),
                    workers: workers.or(source.workers),
                    language: language.or(source.language),
                    ..source
                };
                let added = workspace.add_source(selection.apply(source))?;
                warn_of(&added.problems);
                added.left_out().iter().try_for_each(|line| say(one_line(line)))?;
                say(format!(
                    "Added {}: {}.",
                    added.source.path.display(),
                    count(added.functions.len(), "function")
                ))
            })
        }
        SourceCommand::List => table(Store::new(home).load()?.sources.into_iter().map(|source| {
            let name = source.module.clone().unwrap_or_else(|| source.path.display().to_string());
            [source.kind.as_str().to_owned(), name, flags(source)]
        })),
        SourceCommand::Remove { path } => {
            let store = Store::new(home);
            let is_named = |source: &Source| {
                source.module.as_ref().is_some_and(|name| path.as_os_str() == name.as_str())
            };
            let module = store.load()?.sources.into_iter().find(is_named);
            Ok(store.remove_source(&module.map_or(path, |module| module.path))?)
        }
    }
}

/// The options that would add the source as it is.
fn flags(source: Source) -> String {
    let shown = |path: PathBuf| path.display().to_string();
    let language = source.language.map(|language| format!("{language:?}").to_lowercase());
    let lacks_classes =
        !source.classes && matches!(source.kind, SourceKind::Functions | SourceKind::Module);
    let options = [
        ("set", Vec::from_iter(source.set)),
        ("category", Vec::from_iter(source.category)),
        ("python", Vec::from_iter(source.python.map(shown))),
        ("workers", Vec::from_iter(source.workers.map(|workers| workers.to_string()))),
        ("language", Vec::from_iter(language)),
        ("include", source.include),
        ("exclude", source.exclude),
        ("path", source.dependencies.into_iter().map(shown).collect()),
        ("classes", Vec::from_iter(lacks_classes.then(|| "false".to_owned()))),
    ];
    let flags = options
        .iter()
        .flat_map(|(name, values)| values.iter().map(move |value| format!("--{name} {value} ")));
    flags.collect()
}
