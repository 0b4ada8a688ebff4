//! The benchmarks by name, and what they share.

mod calls;
mod catalogs;
mod report;
mod samples;
mod scaling;
mod search;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::functray::{Functray, Programs, Sources};
use crate::processes::with_deadline;
use report::Report;

#[derive(clap::Args)]
pub struct Options {
    /// A folder of data sets, each a folder with tools.jsonl and queries.jsonl.
    #[arg(long, value_name = "DIR")]
    search_data: Option<PathBuf>,
    /// Runs only the benchmarks whose name holds this.
    #[arg(default_value = "")]
    filter: String,
}

type Benchmark = fn(&Bench, &mut Report) -> Result<()>;

const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("call-python", calls::warm_python),
    ("call-octave", calls::warm_octave),
    ("start", calls::start),
    ("memory", calls::memory),
    ("http", calls::http_throughput),
    ("search", search::speed),
    ("arrays", calls::arrays),
    ("doubles-python", calls::doubles_python),
    ("doubles-octave", calls::doubles_octave),
    ("recall", search::recall),
    ("scale-extension", |bench, report| scaling::catalog(bench, report, &catalogs::EXTENSION)),
    ("scale-scripts", |bench, report| scaling::catalog(bench, report, &catalogs::SCRIPTS)),
    ("scale-python", |bench, report| scaling::catalog(bench, report, &catalogs::PYTHON)),
    ("scale-matlab", |bench, report| scaling::catalog(bench, report, &catalogs::MATLAB)),
    ("scale-strings", scaling::strings),
    ("scale-rules", scaling::rules),
];

pub fn run(programs: &Programs, options: &Options) -> Result<()> {
    let names = Vec::from_iter(BENCHMARKS.iter().map(|(name, _)| *name));
    let is_chosen = |name: &str| name.contains(&options.filter);
    ensure!(names.iter().any(|name| is_chosen(name)), "the benchmarks are {}", names.join(", "));

    let bench = Bench { programs, search_data: options.search_data.as_deref() };
    let mut report = Report::default();
    let mut failed = Vec::new();
    for (name, benchmark) in BENCHMARKS.iter().filter(|(name, _)| is_chosen(name)) {
        eprintln!("{name}...");
        if let Err(error) =
            with_deadline(Duration::from_secs(900), || benchmark(&bench, &mut report))
        {
            eprintln!("{name} failed: {error:#}");
            failed.push(*name);
        }
    }
    print!("{report}");
    ensure!(failed.is_empty(), "these could not be measured: {}", failed.join(", "));
    Ok(())
}

struct Bench<'a> {
    programs: &'a Programs,
    search_data: Option<&'a Path>,
}

impl Bench<'_> {
    fn functray(&self) -> Result<Functray<'_>> {
        Functray::new(self.programs)
    }

    fn peer(&self, name: &str) -> Command {
        let mut command = Command::new(&self.programs.python);
        command.arg(own_file(&format!("peers/{name}.py")));
        command
    }
}

fn own_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The functions that the peers also serve, in `python` or `octave`.
fn functions(language: &str) -> Sources {
    Sources::functions(own_file("functions").join(language))
}
