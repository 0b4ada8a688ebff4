use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Subcommand;
use functray_base::{Home, text::count};
use functray_catalog::{Language, Source};
use functray_server::{Workspace, examples, store::Store, workspace::Options};

use crate::{
    args::{Sources, matlab_or_octave},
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
        /// How many Python calls may overlap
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
    },
    /// List the saved sources
    List,
    /// Forget a saved source. Its files stay.
    Remove { path: PathBuf },
}

pub fn run(command: SourceCommand, home: Home) -> Result<()> {
    match command {
        SourceCommand::Add { sources, set, category, python, workers, language, examples } => {
            let mut sources = sources.into_vec();
            if examples {
                sources.extend(examples::install(&home)?);
            }
            ensure!(
                !sources.is_empty(),
                "Give a source with --extension-file, --functions or --scripts."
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
                let added = workspace.add_source(source)?;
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
            let python = source.python.map(|python| python.display().to_string());
            let options = [
                ("set", source.set),
                ("category", source.category),
                ("python", python),
                ("workers", source.workers.map(|workers| workers.to_string())),
                (
                    "language",
                    source.language.map(|language| format!("{language:?}").to_lowercase()),
                ),
            ];
            let options = options
                .into_iter()
                .filter_map(|(name, value)| Some(format!("--{name} {} ", value?)));
            [source.kind.as_str().to_owned(), source.path.display().to_string(), options.collect()]
        })),
        SourceCommand::Remove { path } => Ok(Store::new(home).remove_source(&path)?),
    }
}
