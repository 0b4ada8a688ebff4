//! `functray` with no command takes the MATLAB MCP Server's flags and variables.

use std::{ffi::OsString, path::PathBuf};

use anyhow::{Result, bail, ensure};
use clap::{
    Args,
    builder::{BoolishValueParser, TypedValueParser},
};
use functray_base::{Home, files};
use functray_catalog::Source;
use functray_ipc::Failover;
use functray_server::{
    access::Caller,
    tools::Mode,
    workspace::{Options, StateNeeded},
};

/// Values are kept as text, since each may also come from its variable. Clap's own reading of
/// variables would let a bad one break every other command.
#[derive(Args, Default, PartialEq)]
#[command(args_override_self = true)]
pub struct StandInArgs {
    /// A JSON file that declares more tools
    #[arg(long, value_name = "FILE")]
    extension_file: Vec<OsString>,
    /// MATLAB's folder, as `matlabroot` prints it
    #[arg(long, value_name = "DIR")]
    matlab_root: Option<OsString>,
    /// Start MATLAB at once, not on the first call
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    initialize_matlab_on_startup: Option<OsString>,
    /// The folder that MATLAB starts in
    #[arg(long, value_name = "DIR")]
    initial_working_folder: Option<OsString>,
    /// nodesktop; desktop is taken as nodesktop
    #[arg(long, value_name = "MODE")]
    matlab_display_mode: Option<OsString>,
    /// auto or new
    #[arg(long, value_name = "MODE")]
    matlab_session_mode: Option<OsString>,
    #[arg(long, hide = true, num_args = 0..=1, default_missing_value = "true")]
    setup_matlab: Option<OsString>,
    // These three have nothing to act on: there is no telemetry, and the log is in the home.
    #[arg(long, hide = true)]
    log_folder: Option<OsString>,
    #[arg(long, hide = true)]
    log_level: Option<OsString>,
    #[arg(long, hide = true, num_args = 0..=1, default_missing_value = "true")]
    disable_telemetry: Option<OsString>,
}

impl StandInArgs {
    pub fn is_asked_for(&self) -> bool {
        *self != Self::default()
    }

    pub fn refuse_beside_a_command(&self) -> Result<()> {
        ensure!(!self.is_asked_for(), "Put the command first, and its flags after it.");
        Ok(())
    }
}

pub async fn run(args: StandInArgs, home: Home) -> Result<()> {
    if switch(args.setup_matlab, "setup-matlab")? {
        bail!(
            "Functray needs no --setup-matlab: it starts its own MATLAB, and cannot join one that is open."
        );
    }
    if choice(args.matlab_session_mode, "matlab-session-mode", &["auto", "new", "existing"])?
        == "existing"
    {
        bail!(
            "Functray cannot use --matlab-session-mode=existing: it starts its own MATLAB, and cannot join one that is open."
        );
    }
    if choice(args.matlab_display_mode, "matlab-display-mode", &["nodesktop", "desktop"])?
        == "desktop"
    {
        tracing::warn!(
            "Functray starts MATLAB with no desktop, whatever --matlab-display-mode says. Figures come back as images."
        );
    }
    let path = |flag, name| value(flag, name).map(|path| files::resolve(&PathBuf::from(path)));
    let working_folder = path(args.initial_working_folder, "initial-working-folder");
    working_folder
        .iter()
        .try_for_each(|folder| files::require_folder(folder, "--initial-working-folder"))?;
    let options = Options {
        sources: args
            .extension_file
            .iter()
            .flat_map(|list| Source::extension_files(list))
            .collect(),
        extra_sources: Source::from_environment(),
        matlab_root: path(args.matlab_root, "matlab-root"),
        working_folder,
        state_needed: StateNeeded::None,
        stand_in: true,
        ..Options::new(home)
    };
    let starts_early = switch(args.initialize_matlab_on_startup, "initialize-matlab-on-startup")?;

    tracing::warn!(
        "Standing in for the MATLAB MCP Server. Its built-in tools run any code that the agent sends."
    );
    let service = Failover::for_client(options, Caller::StandIn, Mode::Basic);
    if let Some(server) = service.own_server().await?.filter(|_| starts_early) {
        server.start_matlab_early();
    }
    crate::serve::serve_client(service, true).await
}

/// A flag beats its variable.
fn value(flag: Option<OsString>, name: &str) -> Option<OsString> {
    let variable = format!("MW_MCP_SERVER_{}", name.to_uppercase().replace('-', "_"));
    flag.or_else(|| std::env::var_os(variable)).filter(|value| !value.is_empty())
}

fn switch(flag: Option<OsString>, name: &str) -> Result<bool> {
    let Some(value) = value(flag, name) else { return Ok(false) };
    let truth = BoolishValueParser::new().parse_ref(&clap::Command::default(), None, &value);
    truth.map_err(|_| anyhow::anyhow!("--{name} takes true or false, not {}.", value.display()))
}

/// The first of `allowed` is the default.
fn choice(flag: Option<OsString>, name: &str, allowed: &[&'static str]) -> Result<&'static str> {
    let Some(value) = value(flag, name) else { return Ok(allowed[0]) };
    let chosen = allowed.iter().copied().find(|allowed| value.eq_ignore_ascii_case(allowed));
    chosen.ok_or_else(|| {
        anyhow::anyhow!("--{name} takes {}, not {}.", allowed.join(" or "), value.display())
    })
}
