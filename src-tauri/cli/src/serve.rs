use std::sync::Arc;

use anyhow::Result;
use clap::Args;
use functray_base::{Home, text::count};
use functray_catalog::{FunctionRecord, ReloadReport};
use functray_ipc::{Claim, Failover, Owner, Remote};
use functray_mcp::{http::url, serve_stdio};
use functray_server::{
    Server,
    access::Caller,
    service::{Request, ask},
    tools::Mode,
    workspace::StateNeeded,
};

use crate::{
    args::{Serving, one_of},
    terminal::{say, warn_of},
};

#[derive(Args)]
pub struct StdioArgs {
    /// Allow only what this token's rules allow
    #[arg(long, value_name = "ID")]
    token: Option<String>,
    /// One tool for each function, or two tools to find and call them
    #[arg(long, default_value = "basic", value_parser = one_of::<Mode>())]
    mode: Mode,
    #[command(flatten)]
    serving: Serving,
}

#[derive(Args)]
pub struct ServeArgs {
    /// 0 picks a free one [default: the saved port, at first 7431]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    #[command(flatten)]
    serving: Serving,
}

pub async fn stdio(args: StdioArgs, home: Home) -> Result<()> {
    let mut options = args.serving.into_options(home, StateNeeded::Env)?;
    if let Some(token) = &args.token {
        anyhow::ensure!(
            token.starts_with("atk-") && !token.contains(':'),
            "--token takes a token's id, the atk-... before its colon. See `functray token list`."
        );
        options.state_needed = StateNeeded::All;
        // An entry that Connect wrote must not depend on the agent's environment.
        options.extra_sources.clear();
    }
    let has_token = args.token.is_some();
    let service = Failover::for_client(options, Caller::from_token(args.token), args.mode);
    // A token that cannot be used is best told at the start, where agents show stderr.
    if has_token {
        ask::<Vec<FunctionRecord>>(&service, Request::ListTools).await?;
    }
    // Problems name functions, and a token may deny them.
    serve_client(service, !has_token).await
}

pub async fn serve_client(service: Failover, tells_problems: bool) -> Result<()> {
    if let Some(server) = service.own_server().await?.filter(|_| tells_problems) {
        warn_of(server.workspace.snapshot().catalog.problems());
    }
    let service = Arc::new(service);
    let served = tokio::select! {
        served = serve_stdio(service.clone(), service.mode) => served,
        () = asked_to_quit() => Ok(()),
    };
    service.close().await;
    Ok(served?)
}

pub async fn http(args: ServeArgs, home: Home) -> Result<()> {
    let claim = Claim::take(&home)?;
    let server = Server::open(args.serving.into_options(home, StateNeeded::All)?)?;
    let (snapshot, owner) = (server.workspace.snapshot(), Owner::start(claim, server)?);
    let serve = async {
        let quit = asked_to_quit();
        say(url(owner.listen(args.port.unwrap_or(snapshot.settings.port)).await?))?;
        warn_of(snapshot.catalog.problems());
        if snapshot.state.tokens.is_empty() {
            tracing::warn!(
                "HTTP needs a token. Make one with: functray token create NAME --rule \"func:*\""
            );
        }
        drop(snapshot);
        quit.await;
        Ok(())
    };
    let served = serve.await;
    owner.close().await;
    served
}

pub async fn reload(home: Home) -> Result<()> {
    let owner = Remote::find(&home).await;
    let owner = owner.ok_or_else(|| {
        anyhow::anyhow!("Functray is not running. Start the app, or `functray serve`.")
    })?;
    let report: ReloadReport = ask(&owner, Request::Reload).await?;
    warn_of(&report.problems);
    say(format!(
        "Reloaded {}: {} added, {} changed, {} removed, {}.",
        count(report.functions, "function"),
        report.added.len(),
        report.changed.len(),
        report.removed.len(),
        count(report.problems.len(), "problem"),
    ))
}

/// Listens from the moment that it is called.
pub fn asked_to_quit() -> impl Future<Output = ()> {
    #[cfg(unix)]
    let signals = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt()), signal(SignalKind::terminate()))
    };
    #[cfg(windows)]
    let signals = (tokio::signal::windows::ctrl_c(), tokio::signal::windows::ctrl_close());
    async {
        let (Ok(mut interrupt), Ok(mut terminate)) = signals else {
            return std::future::pending().await;
        };
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}
