use anyhow::{Context, Result};
use clap::ValueEnum;
use xshell::{Shell, cmd};

use crate::setup;

const ENGINE_TESTS: [&str; 9] = [
    "arguments",
    "handles",
    "objects",
    "long_calls",
    "matlab_engine",
    "matlab_names",
    "matlab_strings",
    "octave_adaptation",
    "source_isolation",
];

/// In the order that they run.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Stage {
    /// Formatters, linters and type checkers
    Lint,
    /// Rust and TypeScript unit tests
    Unit,
    /// The command line and the server, with real engines and a real keychain
    Blackbox,
    /// The tests of MATLAB code again, on conda-forge's Octave 10
    CurrentOctave,
    /// Many agents at once, while sources change and processes are killed
    Stress,
    /// The real agents, and the MCP conformance suite
    Interop,
    /// The real window and tray
    Desktop,
    /// Type-check the whole workspace for Windows
    Windows,
}

pub fn run(sh: &Shell, stages: &[Stage]) -> Result<()> {
    for stage in
        Stage::value_variants().iter().filter(|stage| stages.is_empty() || stages.contains(stage))
    {
        println!("\n== {stage:?}");
        if !cfg!(target_os = "linux") && !matches!(stage, Stage::Lint | Stage::Unit) {
            println!(
                "Not run: this stage needs Linux, for a keychain, desktop and network of its own."
            );
            continue;
        }
        match stage {
            Stage::Lint => lint(sh),
            Stage::Unit => unit(sh),
            Stage::Blackbox => blackbox(sh),
            Stage::CurrentOctave => current_octave(sh),
            Stage::Stress => crate::bench::stress(sh, &[]),
            Stage::Interop => crate::interop::run(sh, &[]),
            Stage::Desktop => crate::desktop::test(sh),
            Stage::Windows => crate::windows::check(sh),
        }?;
    }
    Ok(())
}

fn lint(sh: &Shell) -> Result<()> {
    let python = setup::test_python(sh)?;
    cmd!(sh, "{python} -m ruff format --check").run()?;
    cmd!(sh, "{python} -m ruff check").run()?;
    cmd!(sh, "{python} -m mypy").run()?;
    for tool in ["mh_style", "mh_lint"] {
        let tool = python.with_file_name(tool);
        cmd!(sh, "{tool} --brief --input-encoding utf-8 examples src-tauri tests").run()?;
    }
    setup::packages(sh, &[setup::ENGINE_PACKAGES, setup::APP_PACKAGES].concat())?;
    // The desktop crate embeds the built window.
    for script in ["lint", "check", "build"] {
        setup::ui(sh, script)?;
    }
    cmd!(sh, "cargo fmt --all --check").run()?;
    Ok(cmd!(sh, "cargo clippy --locked --workspace --all-targets -- --deny warnings").run()?)
}

fn unit(sh: &Shell) -> Result<()> {
    setup::packages(sh, &[setup::ENGINE_PACKAGES, setup::APP_PACKAGES].concat())?;
    setup::program(sh, "octave-cli")
        .context("Install GNU Octave from octave.org, and put it on PATH.")?;
    setup::ui(sh, "build")?;
    cmd!(sh, "cargo test --locked --workspace").run()?;
    setup::ui(sh, "test")
}

fn blackbox(sh: &Shell) -> Result<()> {
    setup::packages(sh, setup::KEYCHAIN_PACKAGES)?;
    pytest(sh, &["tests/blackbox", "--numprocesses", "3"])
}

fn current_octave(sh: &Shell) -> Result<()> {
    setup::packages(sh, setup::ENGINE_PACKAGES)?;
    let home = setup::current_octave(sh)?;
    // Only Octave goes on `PATH`: conda's compilers and `pkg-config` would take over the build.
    let links = setup::tools().join("current-octave");
    sh.create_dir(&links)?;
    let program = home.join("bin/octave-cli");
    cmd!(sh, "ln --symbolic --force {program} {links}").run()?;
    let sh = sh.clone();
    setup::add_to_path(&sh, &links)?;

    // These start Octave themselves. Functray must find its home unaided.
    cmd!(sh, "cargo test --locked --package functray-octave-compat")
        .env("OCTAVE_HOME", &home)
        .run()?;
    let files = ENGINE_TESTS.map(|name| format!("tests/blackbox/test_{name}.py"));
    let mut arguments = vec!["--numprocesses", "3", "-k", "octave and not launcher"];
    arguments.extend(files.iter().map(String::as_str));
    pytest(&sh, &arguments)
}

/// Runs pytest against a fresh debug build of `functray`.
pub fn pytest(sh: &Shell, arguments: &[&str]) -> Result<()> {
    let (python, functray) = (setup::test_python(sh)?, setup::build_cli(sh)?);
    Ok(cmd!(sh, "{python} -m pytest --quiet {arguments...}")
        .env("FUNCTRAY_BINARY", functray)
        .run()?)
}
