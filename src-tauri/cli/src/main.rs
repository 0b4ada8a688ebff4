//! The `functray` command. Each subcommand is a thin caller of the crates.

mod args;
mod connect;
mod doctor;
mod env;
mod functions;
mod job;
mod log;
mod serve;
mod settings;
mod source;
mod stand_in;
mod terminal;
mod token;

use std::{
    io::{self, IsTerminal},
    process::ExitCode,
};

use anyhow::Result;
use args::{Cli, Command};
use clap::{CommandFactory, Parser};
use functray_base::Home;

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(code) => code,
        // The reader has all that it wanted, as `head` does.
        Err(fault) if is_broken_pipe(&fault) => ExitCode::SUCCESS,
        Err(fault) => {
            eprintln!("error: {fault:#}");
            ExitCode::FAILURE
        }
    }
}

fn is_broken_pipe(fault: &anyhow::Error) -> bool {
    fault.downcast_ref::<io::Error>().is_some_and(|fault| fault.kind() == io::ErrorKind::BrokenPipe)
}

fn run(cli: Cli) -> Result<ExitCode> {
    let home = || {
        let show = |warning| eprintln!("{warning}");
        Home::open(cli.home.clone())
            .inspect(|home| functray_base::log::start(home, "functray", show))
    };
    let Some(command) = cli.command else {
        if io::stdin().is_terminal() && !cli.stand_in.is_asked_for() {
            Cli::command().print_help()?;
            return Ok(ExitCode::from(2));
        }
        return block_on(stand_in::run(cli.stand_in, home()?)).map(|()| ExitCode::SUCCESS);
    };
    cli.stand_in.refuse_beside_a_command()?;
    match command {
        Command::Stdio(args) => block_on(serve::stdio(args, home()?)),
        Command::Serve(args) => block_on(serve::http(args, home()?)),
        Command::Reload => block_on(serve::reload(home()?)),
        Command::List(args) => functions::list(args, home()?),
        Command::Call(args) => return block_on(functions::call(args, home()?)),
        Command::Check(args) => return functions::check(args, home()?),
        Command::Source(command) => source::run(command, home()?),
        Command::Token(command) => token::run(command, &home()?),
        Command::Env(command) => env::run(command, home()?),
        Command::Connect(args) => return block_on(connect::connect(args, home()?)),
        Command::Disconnect(args) => connect::disconnect(args, home()?),
        Command::Doctor => return block_on(doctor::run(home()?)),
        Command::Settings(args) => settings::run(args, home()?),
        Command::Job(command) => return block_on(job::run(command, home()?)),
        Command::Log(args) => log::run(args, &home()?),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "functray", &mut script);
            terminal::say(String::from_utf8_lossy(&script).trim_end())
        }
    }
    .map(|()| ExitCode::SUCCESS)
}

/// One thread is fastest here: a call is a few small steps between pipes, and handing them from
/// thread to thread costs more than the steps.
fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(work);
    // A read of stdin may still be blocking.
    runtime.shutdown_background();
    outcome
}
