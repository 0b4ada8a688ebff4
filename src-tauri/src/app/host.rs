//! Starting the server, and following what happens in it.

use std::{collections::HashSet, sync::Arc, time::Duration};

use functray_base::{Error, Home, Result};
use functray_catalog::Catalog;
use functray_ipc::{Claim, Owner};
use functray_mcp::http;
use functray_server::{
    Event, Server, Session, Workspace, access::Caller, calls::CallState, store::Settings,
    tools::Mode, unblock, workspace::Options,
};
use parking_lot::Mutex;
use tokio::{
    sync::broadcast::{Receiver, error::RecvError},
    time::{Instant, timeout_at},
};

use super::{App, Notice, Status, contract::News, status::attention};

/// However many calls there are, the tray and the window hear of them at this pace.
const PACE: Duration = Duration::from_millis(50);

const TOPICS: [Event; 6] =
    [Event::Catalog, Event::State, Event::Calls, Event::Engines, Event::Handles, Event::History];

/// The server, as the home's owner.
pub(super) struct Host {
    /// The user's own.
    pub session: Session,
    pub owner: Owner,
    /// Why there is no HTTP. Agents on stdio are served all the same.
    port_fault: Mutex<Option<Error>>,
    /// As of the last Reload, so that the next one also reports what the watcher picked up.
    pub reported: Mutex<Arc<Catalog>>,
}

impl Host {
    async fn start(home: Home, claim: Option<Result<Claim>>) -> Result<Self> {
        let (claim, server) = unblock(move || {
            let claim = claim.unwrap_or_else(|| Claim::take(&home))?;
            Ok::<_, Error>((claim, Server::open(Options { attended: true, ..Options::new(home) })?))
        })
        .await?;
        let reported = Mutex::new(server.workspace.snapshot().catalog.clone());
        Ok(Self {
            owner: Owner::start(claim, server.clone())?,
            session: Session::new(server, Caller::User, Mode::Basic),
            port_fault: Mutex::default(),
            reported,
        })
    }

    pub fn workspace(&self) -> &Arc<Workspace> {
        &self.session.server.workspace
    }

    pub fn address(&self) -> Result<String> {
        let fault =
            || self.port_fault.lock().clone().unwrap_or(Error::not_found("No port is open."));
        self.owner.port().map(http::url).ok_or_else(fault)
    }

    async fn listen(&self, port: u16) -> Result<()> {
        let listening = self.owner.listen(port).await.map(drop);
        *self.port_fault.lock() =
            listening.clone().inspect_err(|fault| tracing::info!("{fault}")).err();
        listening
    }

    /// A port that is in use changes nothing.
    pub async fn save_settings(&self, new: Settings) -> Result<()> {
        let old = self.workspace().current().await?.settings.clone();
        if new.port != old.port {
            self.listen(new.port).await?;
        }
        let starts_now = new.start_matlab_early && !old.start_matlab_early;
        let store = self.workspace().store().clone();
        unblock(move || store.change_settings(|settings| *settings = new)).await?;
        if starts_now {
            self.session.server.start_matlab_early();
        }
        Ok(())
    }
}

impl App {
    /// Starts whatever is not yet running, on another port if one is given.
    pub(super) async fn start(
        self: &Arc<Self>,
        claim: Option<Result<Claim>>,
        port: Option<u16>,
    ) -> Result<()> {
        let mut host = self.host.lock().await;
        if host.is_err() {
            *host = Host::start(self.home.clone(), claim).await.map(Arc::new);
            if let Ok(host) = host.clone() {
                let events = host.session.server.events.subscribe();
                self.spawn(|app| app.announce_jobs(host.session.server.jobs.endings()));
                self.spawn(|app| app.follow(host, events));
            }
        }
        let started = async {
            let host = host.clone()?;
            let saved = host.workspace().current().await?.settings.clone();
            let listening = match port.filter(|port| *port != saved.port) {
                Some(port) => host.save_settings(Settings { port, ..saved }).await,
                None => host.listen(saved.port).await,
            };
            host.session.server.events.send(Event::State);
            listening
        }
        .await;
        if let Err(fault) = &*host {
            tracing::error!("Not serving: {fault}");
            self.status.send_replace(Status::stopped(fault));
        }
        let _ = self.news.send(News::Changed { topics: TOPICS.into() });
        started
    }

    async fn follow(self: Arc<Self>, host: Arc<Host>, mut events: Receiver<Event>) {
        let (mut trouble, mut last_approval) = (None, 0);
        let mut port = host.workspace().snapshot().settings.port;
        loop {
            let topics = gather(&mut events).await;
            if topics.contains(&Event::ShowWindow) {
                self.open_window(None);
            }
            let snapshot = host.workspace().snapshot();
            // The command line may have saved another port.
            if std::mem::replace(&mut port, snapshot.settings.port) != port && port != 0 {
                let _ = host.listen(port).await;
            }
            let is_affected = topics.contains(&Event::Catalog) || topics.contains(&Event::State);
            let _ = self.news.send(News::Changed { topics: topics.into_iter().collect() });
            if is_affected {
                trouble = unblock(move || attention(&snapshot)).await;
            }
            let status = Status::of(&host, trouble.as_deref());
            self.status.send_if_modified(|old| std::mem::replace(old, status) != *old);

            let mut calls = host.session.server.calls.statuses().into_iter().rev();
            if let Some(call) =
                calls.find(|call| matches!(call.state, CallState::AwaitingApproval { .. }))
                && let CallState::AwaitingApproval { approval } = call.state
                && call.id > last_approval
            {
                last_approval = call.id;
                self.open_window(None);
                let app = self.clone();
                let body = format!("{} asks to run {}.", approval.token, call.function);
                tokio::task::spawn_blocking(move || {
                    (app.desktop.notify)(Notice::new("Allow this call?", body))
                });
            }
        }
    }
}

/// Sleeps until something happens, then collects what else does for a moment.
async fn gather(events: &mut Receiver<Event>) -> HashSet<Event> {
    let (mut topics, mut next) = (HashSet::new(), Ok(events.recv().await));
    let deadline = Instant::now() + PACE;
    while let Ok(event) = next {
        match event {
            Ok(event) => topics.extend([event]),
            Err(RecvError::Lagged(_)) => topics.extend(TOPICS),
            Err(RecvError::Closed) => return std::future::pending().await,
        }
        next = timeout_at(deadline, events.recv()).await;
    }
    topics
}
