//! The process that owns a home, and the card by which the others find it.

use std::{fs::File, sync::Arc, time::Duration};

use functray_base::{Error, ErrorCode, Home, Result, files::Stamp};
use functray_mcp::http::{self, HttpServer};
use functray_server::Server;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{serve, socket};

const LOCK_FILE: &str = "owner.lock";
const CARD_FILE: &str = "owner.json";

/// How to reach the owner. It is in the home because an agent's environment may hold nothing else.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OwnerCard {
    pub version: String,
    /// None while its port is in use.
    pub port: Option<u16>,
    #[serde(default)]
    pub(crate) pid: u32,
    pub(crate) socket: String,
    #[serde(default)]
    home: String,
    /// False for a `serve` that was given sources of its own.
    serves_saved_sources: bool,
}

impl OwnerCard {
    /// The card of the running owner. One that a killed owner left does not count.
    pub fn find(home: &Home) -> Option<Self> {
        let card = home.read(CARD_FILE).ok()??;
        home.lock_file(LOCK_FILE).ok()?.try_lock_shared().is_err().then_some(card)
    }

    /// Whether it serves the saved sources, and speaks this version's private protocol.
    pub fn shares_engines(&self) -> bool {
        self.serves_saved_sources && self.version == functray_base::VERSION
    }

    /// Removes the card and its socket. Only the holder of the home's lock may.
    fn withdraw(home: &Home) {
        let card = home.read::<Self>(CARD_FILE);
        home.remove(CARD_FILE);
        // A copy of a home has the card of the original, whose owner may be running.
        if let Some(card) =
            card.ok().flatten().filter(|card| card.home == home.path().to_string_lossy())
        {
            socket::remove(&card.socket);
        }
    }

    pub(crate) fn stamp(home: &Home) -> Stamp {
        Stamp::of(&home.path().join(CARD_FILE))
    }
}

/// The right to own a home. Taking it reads no state, so it comes before the keychain can prompt.
pub struct Claim {
    _lock: File,
}

impl Claim {
    /// Fails with [`ErrorCode::AlreadyRunning`]. It blocks for a moment if the home is taken.
    pub fn take(home: &Home) -> Result<Self> {
        let lock = home.lock_file(LOCK_FILE)?;
        // A process that is only looking for the owner holds the lock briefly.
        for _ in 0..20 {
            if lock.try_lock().is_ok() {
                OwnerCard::withdraw(home);
                return Ok(Self { _lock: lock });
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        let place = OwnerCard::find(home)
            .and_then(|card| card.port)
            .map(|port| format!(" at {}", http::url(port)));
        let message = format!(
            "Functray is already running{}. Quit it first, or use another --home.",
            place.unwrap_or_default()
        );
        Err(Error::new(ErrorCode::AlreadyRunning, message))
    }
}

pub struct Owner {
    server: Arc<Server>,
    card: Mutex<OwnerCard>,
    http: Mutex<Option<HttpServer>>,
    serving: Mutex<Option<(DropGuard, Claim)>>,
}

impl Owner {
    /// Watches the sources and serves the private socket. HTTP waits for [`Self::listen`].
    pub fn start(claim: Claim, server: Arc<Server>) -> Result<Self> {
        let socket = socket::listen(server.workspace.home())
            .map_err(Error::io("make a socket in", server.workspace.home().path()))?;
        let serves_saved_sources = server.workspace.options().sources.is_empty();
        let card = OwnerCard {
            version: functray_base::VERSION.to_owned(),
            port: None,
            pid: std::process::id(),
            socket: socket.address.clone(),
            home: server.workspace.home().path().to_string_lossy().into(),
            serves_saved_sources,
        };
        server.workspace.home().write(CARD_FILE, &card)?;

        let stop = CancellationToken::new();
        tokio::spawn(stop.clone().run_until_cancelled_owned(serve::accept(
            socket,
            server.clone(),
            stop.clone(),
        )));
        server.start_watching();
        if server.workspace.snapshot().settings.start_matlab_early {
            server.start_matlab_early();
        }
        Ok(Self {
            server,
            card: Mutex::new(card),
            http: Mutex::default(),
            serving: Mutex::new(Some((stop.drop_guard(), claim))),
        })
    }

    /// Serves HTTP on this port in place of the last one, and returns the port. Fails with
    /// [`ErrorCode::PortInUse`], and then changes nothing.
    pub async fn listen(&self, port: u16) -> Result<u16> {
        if self.port() == Some(port) {
            return Ok(port);
        }
        let http = HttpServer::start(self.server.clone(), port).await?;
        let port = self.http.lock().insert(http).port();
        tracing::info!(port, "Listening");
        let mut card = self.card.lock();
        card.port = Some(port);
        self.server.workspace.home().write(CARD_FILE, &*card).map(|()| port)
    }

    pub fn port(&self) -> Option<u16> {
        self.card.lock().port
    }

    /// Stops serving, ends the engines, and lets go of the home.
    pub async fn close(&self) {
        let Some((stop, claim)) = self.serving.lock().take() else { return };
        OwnerCard::withdraw(self.server.workspace.home());
        self.server.close().await;
        // The last answers are still on their way out.
        tokio::time::sleep(Duration::from_millis(10)).await;
        drop((stop, self.http.lock().take()));
        tokio::task::yield_now().await;
        drop(claim);
    }
}
