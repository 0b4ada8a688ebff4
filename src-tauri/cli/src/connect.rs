//! `connect` and `disconnect`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use clap::Args;
use functray_agent_config::{Agent, Machine, Scope, Transport};
use functray_base::{Home, text::count};
use functray_server::{Workspace, tools::Mode, workspace::Options};
use functray_setup::connect::{self, Choices, Trial};

use crate::{
    args::one_of,
    terminal::{one_line, say},
};

#[derive(Args)]
pub struct ConnectArgs {
    #[command(flatten)]
    place: Place,
    /// With http, the token's secret goes into the agent's file [default: the entry's, else stdio]
    #[arg(long, value_parser = one_of::<Transport>())]
    transport: Option<Transport>,
    /// [default: the entry's, else basic up to 40 functions and search above]
    #[arg(long, value_parser = one_of::<Mode>())]
    mode: Option<Mode>,
    /// [default: the entry's, else the agent's own, made with `func:*` on first use]
    #[arg(long, value_name = "ID")]
    token: Option<String>,
    /// Print the entry, and write no file
    #[arg(long)]
    print: bool,
}

#[derive(Args)]
pub struct Place {
    /// `generic` is any other MCP client, and only prints
    #[arg(value_parser = one_of::<Agent>())]
    agent: Agent,
    /// Use this project's config file in place of your own
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
}

pub async fn connect(args: ConnectArgs, home: Home) -> Result<ExitCode> {
    let ConnectArgs { place: Place { agent, project }, transport, mode, token, print } = args;
    let (workspace, machine) = (Workspace::open(Options::new(home))?, Machine::current()?);
    let chosen = Choices { transport, mode, token };
    let request = connect::request(&workspace, &machine, agent, project.as_deref(), chosen)?;
    if print || agent == Agent::Generic {
        say(connect::snippet(&workspace, &machine, &request)?.trim_end())?;
        return Ok(ExitCode::SUCCESS);
    }

    let preview = connect::preview(&workspace, &machine, &request)?;
    for conflict in preview.conflicts.iter().filter(|conflict| !conflict.breaks_agent) {
        tracing::warn!("{}", one_line(&conflict.message));
    }
    let report = connect::connect(&workspace, &machine, &request, None).await?;
    let file = report.file.display();
    say(match report.changed {
        true => {
            format!("Wrote {file}:\n{}", preview.diff.replace(connect::NEW_TOKEN, &report.token))
        }
        false => format!("{file} is up to date."),
    })?;
    let functions = count(report.functions, "function");
    say(format!("The token {} reaches {functions}, in {} mode.", report.token, report.mode))?;
    report.notes.iter().try_for_each(say)?;
    match report.trial {
        Trial::Listed { tools } => {
            say(format!("The entry lists {}. Restart {}.", count(tools, "tool"), agent.title()))?;
        }
        Trial::Failed { cause } => {
            eprintln!("The entry does not work yet. {cause}");
            // It is no fault to write an HTTP entry first and start the server afterwards.
            return Ok(ExitCode::from(u8::from(request.transport == Transport::Stdio)));
        }
    }
    Ok(ExitCode::SUCCESS)
}

pub fn disconnect(Place { agent, project }: Place, home: Home) -> Result<()> {
    // Taking an entry out needs no saved state, so it works with the keychain locked.
    let files = Scope::new(&Machine::current()?, agent, project.as_deref())?.remove(&home)?;
    if files.is_empty() {
        return say(format!("{} was not connected.", agent.title()));
    }
    files.iter().try_for_each(|file| say(format!("Removed the entry from {}.", file.display())))
}
