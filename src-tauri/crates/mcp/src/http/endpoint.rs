//! One token's secret in one mode. Each has its own sessions, so no token can use another's.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    body::Body,
    http::{HeaderMap, HeaderValue, Method, Request, StatusCode},
    response::Response,
};
use functray_base::limits;
use functray_server::Session;
use parking_lot::Mutex;
use rmcp::transport::{
    common::http_header::HEADER_SESSION_ID,
    streamable_http_server::{
        SessionManager, StreamableHttpServerConfig, StreamableHttpService,
        session::local::LocalSessionManager,
    },
};
use tokio_util::sync::CancellationToken;

use super::{KEEP_ALIVE, keep_alive::holding};
use crate::handler::Handler;

/// Some agents cannot open a new session, so one lasts through a working day of silence.
const SESSION_IDLE_TIME: Duration = Duration::from_hours(12);
/// Many clients never end their sessions, and each holds about 70 KB.
const MOST_SESSIONS: usize = 200;

pub(super) struct Endpoint {
    service: StreamableHttpService<Handler, LocalSessionManager>,
    sessions: Arc<LocalSessionManager>,
    uses: Mutex<HashMap<HeaderValue, Use>>,
}

struct Use {
    last: Instant,
    /// Shared with each of the session's responses that is still open.
    open: Arc<()>,
}

impl Endpoint {
    /// Cancelling `stop` ends its sessions and their streams.
    pub fn new(session: Session, stop: CancellationToken) -> Self {
        let mut config = StreamableHttpServerConfig::default();
        config.cancellation_token = stop;
        config.max_request_body_bytes = limits::REQUEST_BYTES;
        config.json_response = true;
        config.sse_retry = None;
        config.sse_keep_alive = Some(KEEP_ALIVE);

        let mut sessions = LocalSessionManager::default();
        sessions.session_config.sse_retry = None;
        sessions.session_config.keep_alive = Some(SESSION_IDLE_TIME);
        // By default every answer is kept for a minute, and each request scans them all.
        sessions.session_config.completed_cache_ttl = Duration::ZERO;
        let sessions = Arc::new(sessions);

        let session = Arc::new(session);
        let handler = move || Ok(Handler::over_http(session.clone()));
        let service = StreamableHttpService::new(handler, sessions.clone(), config);
        Self { service, sessions, uses: Mutex::default() }
    }

    pub fn close(&self) {
        self.service.config.cancellation_token.cancel();
    }

    pub async fn handle(self: Arc<Self>, request: Request<Body>) -> Response {
        let open = self.note_use(request.headers());
        let ended = request.headers().get(HEADER_SESSION_ID);
        let ended = ended.filter(|_| request.method() == Method::DELETE).cloned();
        let mut response = self.service.handle(request).await.map(Body::new);
        if let Some(id) = ended.filter(|_| response.status().is_success()) {
            self.uses.lock().remove(&id);
            // The official Python client takes the SDK's 202 for a failure.
            *response.status_mut() = StatusCode::NO_CONTENT;
        } else if let Some(id) = response.headers().get(HEADER_SESSION_ID).cloned()
            && let Some(unused) = self.admit(id)
        {
            let _ = self.sessions.close_session(&unused.into()).await;
        }
        holding(response, open)
    }

    fn note_use(&self, headers: &HeaderMap) -> Option<Arc<()>> {
        let mut uses = self.uses.lock();
        let session = uses.get_mut(headers.get(HEADER_SESSION_ID)?)?;
        session.last = Instant::now();
        Some(session.open.clone())
    }

    /// Returns the session that must make room for this new one.
    fn admit(&self, id: HeaderValue) -> Option<String> {
        let mut uses = self.uses.lock();
        let is_full = uses.len() >= MOST_SESSIONS;
        let silent = uses.iter().filter(|(_, used)| is_full && Arc::strong_count(&used.open) == 1);
        let unused = silent.min_by_key(|(_, used)| used.last).map(|(id, _)| id.clone());
        uses.insert(id, Use { last: Instant::now(), open: Arc::default() });
        let (unused, _) = uses.remove_entry(&unused?)?;
        unused.to_str().ok().map(str::to_owned)
    }
}
