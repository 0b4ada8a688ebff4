//! MCP over HTTP, on loopback, for holders of a token.

mod endpoint;
mod guard;
mod keep_alive;

use std::{
    collections::HashMap, convert::Infallible, io::ErrorKind, net::Ipv4Addr, sync::Arc,
    time::Duration,
};

use axum::{
    body::Body,
    http::{Request, StatusCode},
    response::{IntoResponse, Response},
};
use endpoint::Endpoint;
use functray_base::{Error, ErrorCode, Result};
use functray_server::{
    Server, Session,
    access::{Caller, Token},
    tools::Mode,
};
use guard::Rejection;
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use parking_lot::Mutex;
use strum::VariantArray;
use tokio::net::TcpListener;
use tokio_util::sync::{CancellationToken, DropGuard};

/// How long a client has to send a request's headers, and then its body.
const READ_TIME: Duration = Duration::from_secs(10);
const KEEP_ALIVE: Duration = Duration::from_secs(10);
/// For the last answers to get through the SDK, which does not say when they have.
const DELIVERY_TIME: Duration = Duration::from_secs(1);

/// Listens until it is dropped.
pub struct HttpServer {
    port: u16,
    _stop: DropGuard,
}

/// Fires when the client stops reading a request's response.
#[derive(Clone)]
pub(super) struct Disconnected(pub CancellationToken);

struct Site {
    server: Arc<Server>,
    stop: CancellationToken,
    /// By mode and token secret.
    endpoints: Mutex<HashMap<(Mode, String), Arc<Endpoint>>>,
}

impl HttpServer {
    /// Port 0 picks a free one.
    pub async fn start(server: Arc<Server>, port: u16) -> Result<Self> {
        let bind = async {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
            std::io::Result::Ok((listener.local_addr()?.port(), listener))
        };
        let (port, listener) = bind.await.map_err(|cause| {
            let why = if cause.kind() == ErrorKind::AddrInUse {
                "is in use".to_owned()
            } else {
                format!("cannot be used ({cause})")
            };
            Error::new(
                ErrorCode::PortInUse,
                format!(
                    "Port {port} {why}. Quit the program that holds it, or choose another port."
                ),
            )
        })?;
        let stop = CancellationToken::new();
        let site = Arc::new(Site { server, stop: stop.clone(), endpoints: Mutex::default() });
        tokio::spawn(
            stop.clone().run_until_cancelled_owned(site.clone().close_revoked_endpoints()),
        );
        tokio::spawn(stop.clone().run_until_cancelled_owned(site.accept(listener)));
        Ok(Self { port, _stop: stop.drop_guard() })
    }

    pub fn port(&self) -> u16 {
        self.port
    }
}

pub fn url(port: u16) -> String {
    format!("http://127.0.0.1:{port}")
}

impl Site {
    async fn accept(self: Arc<Self>, listener: TcpListener) {
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                // Out of descriptors, most likely. Stalled connections will soon free some.
                tokio::time::sleep(Duration::from_millis(50)).await;
                continue;
            };
            let _ = stream.set_nodelay(true);
            let site = self.clone();
            let service = service_fn(move |request| {
                let site = site.clone();
                async move { Ok::<_, Infallible>(site.respond(request).await.into_response()) }
            });
            let connection = http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(READ_TIME)
                .serve_connection(TokioIo::new(stream), service);
            tokio::spawn(self.stop.clone().run_until_cancelled_owned(connection));
        }
    }

    async fn respond(&self, request: Request<Incoming>) -> Result<Response, Rejection> {
        let (mut parts, body) = request.into_parts();
        guard::check_origin(&parts)?;
        let snapshot = self
            .server
            .workspace
            .current()
            .await
            .map_err(|fault| Rejection(StatusCode::SERVICE_UNAVAILABLE, fault.message))?;
        let token = guard::take_token(&mut parts, &snapshot.state.tokens)?;
        let mode = Mode::VARIANTS
            .iter()
            .copied()
            .find(|mode| mode.path() == parts.uri.path().trim_end_matches('/'));
        let mode = mode.ok_or_else(|| {
            Rejection(StatusCode::NOT_FOUND, "Use /mcp, /mcp2 or /mcp3.".to_owned())
        })?;
        let endpoint = self.endpoint(mode, token);
        let body = guard::read_body(body).await?;

        let disconnected = CancellationToken::new();
        parts.extensions.insert(Disconnected(disconnected.clone()));
        let on_disconnect = disconnected.drop_guard();
        let response = endpoint.handle(Request::from_parts(parts, Body::from(body)));
        Ok(keep_alive::holding(keep_alive::respond_early(response).await, on_disconnect))
    }

    fn endpoint(&self, mode: Mode, token: &Token) -> Arc<Endpoint> {
        let new = || {
            let caller = Caller::Token(token.id.clone());
            let session = Session::new(self.server.clone(), caller, mode);
            Arc::new(Endpoint::new(session, self.stop.child_token()))
        };
        let key = (mode, token.fingerprint().to_owned());
        self.endpoints.lock().entry(key).or_insert_with(new).clone()
    }

    /// Ends the sessions and open streams of a secret that was revoked or rotated.
    async fn close_revoked_endpoints(self: Arc<Self>) {
        let mut snapshots = self.server.workspace.snapshots();
        while snapshots.changed().await.is_ok() {
            let state = snapshots.borrow_and_update().state.clone();
            let is_gone = |(_, secret): &(Mode, String), _: &mut _| {
                state.tokens.iter().all(|token| token.fingerprint() != secret)
            };
            for (_, endpoint) in self.endpoints.lock().extract_if(is_gone) {
                // Calls that have begun still get their answer, or their refusal.
                let calls = self.server.calls.ended(|call| call.token.is_some());
                tokio::spawn(async move {
                    calls.await;
                    tokio::time::sleep(DELIVERY_TIME).await;
                    endpoint.close();
                });
            }
        }
    }
}
