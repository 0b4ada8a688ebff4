//! The desktop app without its toolkit: what the window may ask, and what the tray shows.

mod contract;
mod conversation;
mod host;
mod jobs;
mod memory;
mod sources;
mod status;
#[cfg(test)]
mod tests;
mod tokens;
mod trying;

use std::{io, process::Command, sync::Arc, thread};

pub use contract::News;
pub use conversation::RAISE;
use functray_base::{Error, ErrorCode, Home, Result, log};
use functray_ipc::{Claim, OwnerCard, Remote};
use functray_server::{
    Event,
    service::{Request, ask},
    unblock,
};
use host::Host;
use parking_lot::Mutex;
pub use status::{Look, Notice, Status};
use tokio::{
    runtime::{Builder, Handle},
    sync::{broadcast, mpsc, watch},
};

type Effect<Given, Back> = Box<dyn Fn(Given) -> Back + Send + Sync>;

/// What only the toolkit can do. Each may block.
pub struct Desktop {
    /// Starts a process that shows the window, and speaks for it on its standard input and output.
    pub window: Box<dyn Fn() -> Command + Send + Sync>,
    pub copy: Effect<String, Result<()>>,
    pub notify: Effect<Notice, ()>,
    pub starts_at_login: Box<dyn Fn() -> bool + Send + Sync>,
    pub start_at_login: Effect<bool, Result<()>>,
    pub quit: Box<dyn Fn() + Send + Sync>,
    pub restart: Box<dyn Fn() + Send + Sync>,
}

pub struct App {
    home: Home,
    desktop: Desktop,
    runtime: Handle,
    /// Or why it could not start. Locked while it starts.
    host: tokio::sync::Mutex<Result<Arc<Host>>>,
    status: watch::Sender<Status>,
    news: broadcast::Sender<News>,
    openings: mpsc::UnboundedSender<Option<News>>,
    /// What the user must act on, and has not dismissed.
    warnings: Arc<Mutex<Vec<String>>>,
    memory_turn: Mutex<()>,
}

impl App {
    /// Starts serving in the background. Returns none if the app was running already, in which case
    /// that one opens its window.
    pub fn launch(desktop: Desktop, hidden: bool) -> Result<Option<Arc<Self>>> {
        let home = Home::open(None)?;
        let news = broadcast::Sender::new(256);
        let warnings = Arc::default();
        log::start(&home, "the app", keep_warning(Arc::clone(&warnings), news.clone()));
        let runtime = start_runtime().map_err(Error::io("start in", home.path()))?;
        let claim = Claim::take(&home);
        let is_taken = claim.as_ref().is_err_and(|fault| fault.code == ErrorCode::AlreadyRunning);
        if is_taken && runtime.block_on(hand_over(&home)) {
            return Ok(None);
        }

        let (openings, asked_to_open) = mpsc::unbounded_channel();
        let app = Arc::new(Self {
            home,
            desktop,
            runtime,
            host: Err(Error::not_found("Functray has not started.")).into(),
            status: watch::Sender::default(),
            news,
            openings,
            warnings,
            memory_turn: Mutex::default(),
        });
        // Tasks start in order, so the window's first question waits for the server.
        app.spawn(|app| async move {
            if app.start(Some(claim), None).await.is_err() {
                app.open_window(None);
            }
        });
        app.spawn(|app| conversation::keep_window(app, asked_to_open));
        if !hidden {
            app.open_window(None);
        }
        Ok(Some(app))
    }

    pub fn statuses(&self) -> watch::Receiver<Status> {
        self.status.subscribe()
    }

    /// The window hears the news as it opens.
    pub fn open_window(&self, news: Option<News>) {
        let _ = self.openings.send(news);
    }

    pub fn reload_and_notify(self: &Arc<Self>) {
        self.spawn(|app| async move {
            let host = app.host().await;
            unblock(move || {
                let notice = host.and_then(|host| host.reload());
                let failure = |fault: Error| Notice::new("Cannot reload", fault.message);
                (app.desktop.notify)(notice.unwrap_or_else(failure));
            })
            .await;
        });
    }

    pub fn stop_matlab(self: &Arc<Self>) {
        self.spawn(|app| async move {
            if let Ok(host) = app.host().await {
                let server = &host.session.server;
                server.engines.stop(&server.workspace.snapshot().matlab_kind().into()).await;
            }
        });
    }

    /// Ends the engines and lets go of the home. It blocks, but never on a keychain's prompt.
    pub fn shut_down(&self) {
        if let Ok(Ok(host)) = self.host.try_lock().as_deref().cloned() {
            self.runtime.block_on(host.owner.close());
        }
    }

    async fn host(&self) -> Result<Arc<Host>> {
        self.host.lock().await.clone()
    }

    fn spawn<Work>(self: &Arc<Self>, work: impl FnOnce(Arc<Self>) -> Work)
    where
        Work: Future<Output = ()> + Send + 'static,
    {
        self.runtime.spawn(work(self.clone()));
    }
}

fn keep_warning(
    warnings: Arc<Mutex<Vec<String>>>,
    news: broadcast::Sender<News>,
) -> impl Fn(String) {
    move |warning| {
        let mut warnings = warnings.lock();
        if !warnings.contains(&warning) {
            warnings.push(warning);
            let _ = news.send(News::Changed { topics: vec![Event::State] });
        }
    }
}

/// The toolkit needs the main thread, so the server gets one of its own.
fn start_runtime() -> io::Result<Handle> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    let run = move || runtime.block_on(std::future::pending::<()>());
    thread::Builder::new()
        .name("server".to_owned())
        .stack_size(8 * functray_base::limits::MB)
        .spawn(run)?;
    Ok(handle)
}

/// Whether the home's owner will show a window. One that is still starting is about to.
async fn hand_over(home: &Home) -> bool {
    match Remote::find(home).await {
        Some(owner) => ask(&owner, Request::ShowWindow).await.unwrap_or(false),
        None => OwnerCard::find(home).is_none(),
    }
}
