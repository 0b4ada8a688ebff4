//! Sends a client's work to the home's owner while there is one, and does it here otherwise.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use functray_base::{Error, ErrorCode, Result, files::Stamp};
use functray_catalog::FunctionRecord;
use tokio::sync::{Mutex, watch};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use super::{OwnerCard, Remote};
use crate::{
    Hub,
    access::Caller,
    engine::{Client, Progress},
    hub::{Answer, Options},
    mcp::{Mode, Session, ToolCall},
    unblock,
};

const CUT_OFF: &str = "Functray quit or restarted during this call. The function may have run, wholly or in part, and was not run again.";
const MOVED: &str =
    "Note: Functray quit or started since your last call, so variables and module state were lost.";

pub struct Link {
    options: Options,
    caller: Caller,
    mode: Mode,
    /// Whether to follow edits when serving here. One command needs no watcher.
    lasting: bool,
    route: Mutex<Option<(Arc<Route>, Stamp)>>,
    tools_changed: watch::Sender<()>,
    has_called: AtomicBool,
    has_moved: AtomicBool,
}

enum Route {
    Owner(Remote),
    Here { session: Session, _announcer: AbortOnDropHandle<()> },
}

impl Link {
    /// For an MCP client. Nothing is read until the first request.
    pub fn for_client(options: Options, caller: Caller, mode: Mode) -> Self {
        let (route, tools_changed, has_called, has_moved) = Default::default();
        Self { options, caller, mode, lasting: true, route, tools_changed, has_called, has_moved }
    }

    /// For one command of the user's.
    pub fn for_command(options: Options) -> Self {
        Self { lasting: false, ..Self::for_client(options, Caller::User, Mode::Basic) }
    }

    pub(crate) fn mode(&self) -> Mode {
        self.mode
    }

    pub(crate) fn changes(&self) -> watch::Receiver<()> {
        self.tools_changed.subscribe()
    }

    /// The hub of this process, unless the owner serves.
    pub async fn own_hub(&self) -> Result<Option<Arc<Hub>>> {
        Ok(match &*self.route().await? {
            Route::Here { session, .. } => Some(session.hub.clone()),
            Route::Owner(_) => None,
        })
    }

    pub async fn tools(&self) -> Result<Vec<FunctionRecord>> {
        // Listing twice does no harm, so it outlasts an owner's restart.
        for _ in 0..3 {
            match &*self.route().await? {
                Route::Here { session, .. } => return session.tools().await,
                Route::Owner(remote) if let Some(tools) = remote.tools().await => return tools,
                Route::Owner(_) => {}
            }
        }
        Err(Error::new(
            ErrorCode::Io,
            "The running Functray does not answer. Quit it and start it again.",
        ))
    }

    pub async fn call(
        &self,
        call: ToolCall,
        progress: Progress,
        cancel: CancellationToken,
    ) -> Answer {
        let route = match self.route().await {
            Ok(route) => route,
            Err(fault) => return Answer::error(fault.message),
        };
        let runs_code = self.mode.runs_function(&call.name);
        let has_moved = runs_code && self.has_moved.swap(false, Ordering::Relaxed);
        self.has_called.fetch_or(runs_code, Ordering::Relaxed);
        let mut answer = match &*route {
            Route::Here { session, .. } => session.call(call, progress, cancel).await,
            Route::Owner(remote) => {
                match cancel.run_until_cancelled(remote.call(call, progress)).await {
                    Some(answer) => answer.unwrap_or_else(|| Answer::error(CUT_OFF)),
                    None => Answer::cancelled(),
                }
            }
        };
        if has_moved {
            answer.add_note(MOVED.to_owned());
        }
        answer
    }

    pub async fn close(&self) {
        if let Some((route, _)) = self.route.lock().await.take() {
            route.close().await;
        }
    }

    async fn route(&self) -> Result<Arc<Route>> {
        let (mut current, home) = (self.route.lock().await, &self.options.home);
        let look =
            || if self.options.suit_owner() { OwnerCard::stamp(home) } else { Stamp::MISSING };
        match &*current {
            Some((route, _)) if matches!(&**route, Route::Owner(remote) if !remote.is_closed()) => {
                return Ok(route.clone());
            }
            Some((route, seen)) if matches!(**route, Route::Here { .. }) && *seen == look() => {
                return Ok(route.clone());
            }
            _ => {}
        }

        let seen = look();
        let route = match (Box::pin(self.connect()).await, &*current) {
            (Some(remote), _) => Arc::new(Route::Owner(remote)),
            (None, Some((route, _))) if matches!(**route, Route::Here { .. }) => route.clone(),
            (None, _) => Arc::new(Box::pin(self.serve_here()).await?),
        };
        if let Some((old, _)) =
            current.replace((route.clone(), seen)).filter(|(old, _)| !Arc::ptr_eq(old, &route))
        {
            self.has_moved
                .fetch_or(self.has_called.swap(false, Ordering::Relaxed), Ordering::Relaxed);
            tokio::spawn(old.close_when_unused());
        }
        Ok(route)
    }

    async fn connect(&self) -> Option<Remote> {
        let card = self.options.suit_owner().then(|| OwnerCard::find(&self.options.home))?;
        let card = card.filter(OwnerCard::shares_engines)?;
        Remote::connect(&card, self.caller.clone(), self.mode, self.tools_changed.clone()).await
    }

    async fn serve_here(&self) -> Result<Route> {
        let options = self.options.clone();
        let hub = unblock(move || Hub::open(options)).await?;
        if self.lasting {
            hub.start_watching();
        }
        let session = Session {
            hub,
            caller: self.caller.clone(),
            mode: self.mode,
            client: Client::default(),
        };
        let (mut changes, tools_changed) = (session.changes(), self.tools_changed.clone());
        let announcer = tokio::spawn(async move {
            loop {
                changes.next().await;
                tools_changed.send_replace(());
            }
        });
        Ok(Route::Here { session, _announcer: AbortOnDropHandle::new(announcer) })
    }
}

impl Route {
    async fn close(&self) {
        if let Self::Here { session, .. } = self {
            session.hub.close().await;
        }
    }

    /// Calls that began here finish here.
    async fn close_when_unused(self: Arc<Self>) {
        while Arc::strong_count(&self) > 1 {
            tokio::time::sleep(std::time::Duration::from_millis(200)).await;
        }
        self.close().await;
    }
}
