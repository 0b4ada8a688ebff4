use std::sync::Arc;

use anyhow::Result;
use clap::Args;
use functray_base::{Home, text::count};
use functray_server::{
    Hub,
    access::Caller,
    hub::SavedState,
    ipc::{Claim, Link, Owner, Remote},
    mcp::{self, Mode},
};

use crate::{
    args::{MODES, Serving, one_of},
    terminal::{say, warn_of},
};

#[derive(Args)]
pub struct StdioArgs {
    /// Allow only what this token's rules allow
    #[arg(long, value_name = "ID")]
    token: Option<String>,
    /// One tool for each function, or two tools to find and call them
    #[arg(long, default_value = "basic", value_parser = one_of::<Mode>(MODES))]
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
    let mut options = args.serving.into_options(home, SavedState::Env)?;
    if let Some(token) = &args.token {
        anyhow::ensure!(
            token.starts_with("atk-") && !token.contains(':'),
            "--token takes a token's id, the atk-... before its colon. See `functray token list`."
        );
        options.saved_state = SavedState::All;
        // An entry that Connect wrote must not depend on the agent's environment.
        options.extra_sources.clear();
    }
    let has_token = args.token.is_some();
    let link = Link::for_client(options, Caller::from_token(args.token), args.mode);
    // A token that cannot be used is best told at the start, where agents show stderr.
    if has_token {
        link.tools().await?;
    }
    // Problems name functions, and a token may deny them.
    serve_link(link, !has_token).await
}

pub async fn serve_link(link: Link, tells_problems: bool) -> Result<()> {
    if let Some(hub) = link.own_hub().await?.filter(|_| tells_problems) {
        warn_of(hub.snapshot().catalog.problems());
    }
    let link = Arc::new(link);
    let served = tokio::select! {
        served = mcp::serve_stdio(link.clone()) => served,
        () = asked_to_quit() => Ok(()),
    };
    link.close().await;
    Ok(served?)
}

pub async fn http(args: ServeArgs, home: Home) -> Result<()> {
    let claim = Claim::take(&home)?;
    let hub = Hub::open(args.serving.into_options(home, SavedState::All)?)?;
    let (snapshot, owner) = (hub.snapshot(), Owner::start(claim, hub)?);
    let serve = async {
        let quit = asked_to_quit();
        say(mcp::http::url(owner.listen(args.port.unwrap_or(snapshot.settings.port)).await?))?;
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
    let report = owner.reload().await?;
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
