//! Sends a client's requests to the home's owner while there is one, and serves them here otherwise.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use async_trait::async_trait;
use functray_base::{ErrorCode, Result, files::Stamp};
use functray_engine::Progress;
use functray_server::{
    Server, Service, Session,
    access::Caller,
    service::{Request, Response},
    tools::Mode,
    unblock,
    workspace::Options,
};
use futures_util::{StreamExt, stream::BoxStream};
use tokio::{
    sync::{Mutex, watch},
    time::sleep,
};
use tokio_stream::wrappers::WatchStream;
use tokio_util::task::AbortOnDropHandle;

use crate::{OwnerCard, Remote};

const MOVED: &str =
    "Note: Functray quit or started since your last call, so variables and module state were lost.";

const RELISTINGS: usize = 10;
const RELISTING_PAUSE: Duration = Duration::from_millis(50);

pub struct Failover {
    options: Options,
    caller: Caller,
    pub mode: Mode,
    /// Whether to follow edits when serving here. One command needs no watcher.
    lasting: bool,
    current: Mutex<Option<Current>>,
    /// The number of the backend that last ran a function, or 0.
    last_called: AtomicU64,
    tools_changed: watch::Sender<()>,
}

struct Current {
    backend: Backend,
    /// Counts the backends, from 1.
    number: u64,
    /// Of the owner's card, when an owner was last looked for.
    card: Stamp,
    _forwarder: AbortOnDropHandle<()>,
}

#[derive(Clone)]
enum Backend {
    Owner(Arc<Remote>),
    Here(Arc<Session>),
}

impl Failover {
    /// For an MCP client. Nothing is read until the first request.
    pub fn for_client(options: Options, caller: Caller, mode: Mode) -> Self {
        Self {
            options,
            caller,
            mode,
            lasting: true,
            current: Mutex::default(),
            last_called: AtomicU64::default(),
            tools_changed: watch::Sender::default(),
        }
    }

    /// For one command of the user's.
    pub fn for_command(options: Options) -> Self {
        Self { lasting: false, ..Self::for_client(options, Caller::User, Mode::Basic) }
    }

    /// The server of this process, unless the owner serves.
    pub async fn own_server(&self) -> Result<Option<Arc<Server>>> {
        Ok(self.backend().await?.0.server())
    }

    pub async fn close(&self) {
        let current = self.current.lock().await.take();
        if let Some(server) = current.and_then(|current| current.backend.server()) {
            server.close().await;
        }
    }

    async fn backend(&self) -> Result<(Backend, u64)> {
        let mut current = self.current.lock().await;
        let home = &self.options.home;
        let may_share = self.options.suit_owner();
        let look = || if may_share { OwnerCard::stamp(home) } else { Stamp::MISSING };
        if let Some(Current { backend, number, card, .. }) = &*current
            && match backend {
                Backend::Owner(remote) => !remote.is_closed(),
                Backend::Here(_) => *card == look(),
            }
        {
            return Ok((backend.clone(), *number));
        }

        let card = look();
        let owner = may_share.then(|| OwnerCard::find(home)).flatten();
        let remote = match owner.filter(OwnerCard::shares_engines) {
            Some(owner) => Remote::connect(&owner, self.caller.clone(), self.mode).await,
            None => None,
        };
        let backend = match (remote, &mut *current) {
            (Some(remote), _) => Backend::Owner(Arc::new(remote)),
            (None, Some(here @ Current { backend: Backend::Here(_), .. })) => {
                here.card = card;
                return Ok((here.backend.clone(), here.number));
            }
            (None, _) => self.serve_here().await?,
        };
        let number = current.as_ref().map_or(1, |old| old.number + 1);
        let tools_changed = self.tools_changed.clone();
        let forward =
            backend.service().tool_changes().map(move |()| tools_changed.send_replace(()));
        let _forwarder = AbortOnDropHandle::new(tokio::spawn(forward.collect()));
        let old = current.replace(Current { backend: backend.clone(), number, card, _forwarder });
        if let Some(server) = old.and_then(|old| old.backend.server()) {
            // Calls that began here finish here.
            tokio::spawn(async move {
                server.calls.ended(|_| true).await;
                server.close().await;
            });
        }
        Ok((backend, number))
    }

    /// An owner that is being killed may still accept a connection, and then drop it too.
    async fn list_again(&self, progress: Progress) -> Result<Response> {
        let list = async || {
            self.backend().await?.0.service().request(Request::ListTools, progress.clone()).await
        };
        for _ in 0..RELISTINGS {
            match list().await {
                Err(fault) if fault.code == ErrorCode::Disconnected => sleep(RELISTING_PAUSE).await,
                response => return response,
            }
        }
        list().await
    }

    async fn serve_here(&self) -> Result<Backend> {
        let options = self.options.clone();
        let server = unblock(move || Server::open(options)).await?;
        if self.lasting {
            server.start_watching();
        }
        Ok(Backend::Here(Arc::new(Session::new(server, self.caller.clone(), self.mode))))
    }
}

#[async_trait]
impl Service for Failover {
    async fn request(&self, request: Request, progress: Progress) -> Result<Response> {
        let (backend, number) = self.backend().await?;
        let runs_function =
            request.tool_call().is_some_and(|call| self.mode.runs_function(&call.name));
        let has_moved = runs_function
            && ![0, number].contains(&self.last_called.swap(number, Ordering::Relaxed));
        let is_listing = matches!(request, Request::ListTools);
        match backend.service().request(request, progress.clone()).await {
            Ok(Response::Answer(mut answer)) if has_moved => {
                answer.add_note(MOVED.to_owned());
                Ok(answer.into())
            }
            // Listing twice does no harm, so it outlasts an owner's restart.
            Err(fault) if is_listing && fault.code == ErrorCode::Disconnected => {
                self.list_again(progress).await
            }
            response => response,
        }
    }

    fn has_references(&self) -> bool {
        !self.options.stand_in
    }

    fn tool_changes(&self) -> BoxStream<'static, ()> {
        WatchStream::from_changes(self.tools_changed.subscribe()).boxed()
    }
}

impl Backend {
    fn service(&self) -> &dyn Service {
        match self {
            Self::Owner(remote) => &**remote,
            Self::Here(session) => &**session,
        }
    }

    fn server(&self) -> Option<Arc<Server>> {
        let Self::Here(session) = self else { return None };
        Some(session.server.clone())
    }
}
