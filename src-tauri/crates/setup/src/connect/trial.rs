//! Starting an entry as its agent would, and counting the tools that it lists.

use std::{io, process::Stdio, time::Duration};

use anyhow::{Context, Result, anyhow, bail};
use functray_agent_config::{Entry, Scope, TOKEN_VARIABLE};
use functray_base::{Secret, TOKEN_HEADER, VERSION};
use functray_server::Workspace;
use futures_util::{SinkExt, TryFutureExt, stream};
use http_body_util::BodyExt;
use hyper::{Request, Uri};
use hyper_util::rt::TokioIo;
use rmcp::{
    RoleClient, ServiceError,
    model::{
        ClientConfig, ClientJsonRpcMessage, Implementation, JsonRpcMessage, ProtocolVersion,
        ServerJsonRpcMessage, ServerPeerInfo,
    },
    transport::IntoTransport,
};
use tokio::{net::TcpStream, process::Command, sync::mpsc};
use tokio_util::sync::PollSender;

use super::{Trial, plan};

/// This revision needs no handshake and no session.
const PROTOCOL: ProtocolVersion = ProtocolVersion::V_2026_07_28;
/// Long enough to answer a keychain prompt.
const TIMEOUT: Duration = Duration::from_secs(60);

/// `token` stands in for the variable that a project's HTTP entry names.
pub async fn run(
    workspace: &Workspace,
    scope: &Scope<'_>,
    entry: &Entry,
    token: Option<&Secret>,
) -> Trial {
    let count = async {
        match entry {
            Entry::Stdio { command, args } => over_stdio(scope, command, args).await,
            // Whatever else might hold the port must not be sent the token.
            Entry::Http { .. } if plan::live_port(workspace).is_none() => {
                bail!("Functray is not running. Start the app, or `functray serve`.")
            }
            Entry::Http { url, secret } => {
                let token = secret.as_ref().or(token).map(Secret::expose);
                let token = token.or_else(|| scope.machine.variable(TOKEN_VARIABLE)?.to_str());
                over_http(url, token.context(format!("{TOKEN_VARIABLE} is not set."))?).await
            }
        }
    };
    match tokio::time::timeout(TIMEOUT, count).await {
        Ok(Ok(tools)) => Trial::Listed { tools },
        Ok(Err(cause)) => Trial::Failed { cause: cause.to_string() },
        Err(_) => Trial::Failed { cause: format!("No answer came in {} s.", TIMEOUT.as_secs()) },
    }
}

async fn over_stdio(scope: &Scope<'_>, program: &str, args: &[String]) -> Result<usize> {
    let machine = scope.machine;
    let mut command = Command::new(program);
    command.args(args).current_dir(&machine.user_folder).env_clear().kill_on_drop(true);
    match scope.dialect.server_variables() {
        Some(names) => {
            command.envs(names.into_iter().filter_map(|name| Some((name, machine.variable(name)?))))
        }
        None => command.envs(&machine.environment),
    };
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    #[cfg(windows)]
    command.creation_flags(0x0800_0000); // CREATE_NO_WINDOW
    let mut server = command.spawn().map_err(|e| anyhow!("{program} does not start: {e}"))?;
    let pipes =
        server.stdout.take().zip(server.stdin.take()).context("The server has no pipes.")?;
    // Both at once, or a server with much to say on stderr would never get to its answer.
    match tokio::join!(count_tools(pipes), server.wait_with_output()) {
        (Err(ServiceError::TransportClosed | ServiceError::TransportSend(_)), output) => {
            bail!("The server stopped. {}", String::from_utf8_lossy(&output?.stderr).trim())
        }
        (count, _) => count.map_err(describe),
    }
}

/// rmcp's own HTTP transport needs `reqwest`, which with its URL and Unicode tables is large.
async fn over_http(url: &str, token: &str) -> Result<usize> {
    let url: Uri = url.parse()?;
    let token = Secret::from(token.to_owned());
    let (sender, mut receiver) = mpsc::channel(1);
    let requests = PollSender::new(sender).sink_map_err(io::Error::other).with(move |message| {
        Box::pin(post(url.clone(), token.clone(), message).map_err(io::Error::other))
    });
    let responses = stream::poll_fn(move |context| receiver.poll_recv(context));
    count_tools((requests, responses)).await.map_err(describe)
}

/// It knows no proxies and follows no redirects, so only the URL's own host sees the token.
async fn post(url: Uri, token: Secret, body: ClientJsonRpcMessage) -> Result<ServerJsonRpcMessage> {
    let address = url.authority().context("The URL has no host.")?.as_str();
    let stream = TokioIo::new(TcpStream::connect(address).await?);
    let (mut sender, connection) = hyper::client::conn::http1::handshake(stream).await?;
    tokio::spawn(connection);
    let request = Request::post(url.path())
        .header("Host", address)
        .header("Accept", "application/json, text/event-stream")
        .header("Content-Type", "application/json")
        .header("MCP-Protocol-Version", PROTOCOL.as_str())
        .header("Mcp-Method", "tools/list")
        .header(TOKEN_HEADER, token.expose())
        .body(serde_json::to_string(&body)?)?;
    let (head, body) = sender.send_request(request).await?.into_parts();
    let body = body.collect().await?.to_bytes();
    let body = String::from_utf8_lossy(&body);
    for line in body.lines() {
        match serde_json::from_slice(line.trim_start_matches("data:").as_bytes()) {
            Ok(response @ JsonRpcMessage::Response(_)) => return Ok(response),
            // It may have no ID, and then the client would go on waiting.
            Ok(JsonRpcMessage::Error(refusal)) => bail!(refusal.error.message),
            _ => {}
        }
    }
    bail!("{url} answered {}: {}", head.status, body.trim())
}

async fn count_tools<E: std::error::Error + Send + Sync + 'static, A>(
    transport: impl IntoTransport<RoleClient, E, A>,
) -> Result<usize, ServiceError> {
    let config = ClientConfig::new(Default::default(), Implementation::new("functray", VERSION));
    let server = ServerPeerInfo::new(PROTOCOL, Default::default());
    let client = rmcp::service::serve_directly(config, transport, Some(server));
    Ok(client.list_all_tools().await?.len())
}

/// The cause in its own words, without the names of rmcp's types.
fn describe(error: ServiceError) -> anyhow::Error {
    match error {
        ServiceError::McpError(refusal) => anyhow!(refusal.message),
        ServiceError::TransportSend(failure) => anyhow!(failure.error),
        other => other.into(),
    }
}

#[cfg(test)]
mod tests {
    use axum::{
        Router,
        http::StatusCode,
        response::{IntoResponse, Redirect},
    };
    use tokio::net::TcpListener;

    use super::*;

    /// The URL of a server that gives this response to every request.
    async fn serving(response: impl IntoResponse + Clone + Send + Sync + 'static) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/mcp", listener.local_addr().unwrap());
        let router = Router::new().fallback(async move || response);
        tokio::spawn(axum::serve(listener, router).into_future());
        url
    }

    async fn failure(url: &str) -> String {
        over_http(url, "atk-1:s").await.unwrap_err().to_string()
    }

    #[tokio::test]
    async fn an_http_refusal_is_given_in_the_servers_words() {
        let url = serving((StatusCode::UNAUTHORIZED, "No such token.")).await;
        assert_eq!(failure(&url).await, format!("{url} answered 401 Unauthorized: No such token."));
        let error = r#"data: {"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"No."}}"#;
        assert_eq!(failure(&serving(error).await).await, "No.");
    }

    #[tokio::test]
    async fn a_redirect_is_not_followed() {
        let url = serving(Redirect::temporary(&serving("followed").await)).await;
        assert_eq!(failure(&url).await, format!("{url} answered 307 Temporary Redirect: "));
    }

    #[cfg(unix)]
    #[tokio::test]
    async fn a_server_that_fails_over_stdio_is_quoted() {
        use functray_agent_config::{Agent, Machine};
        let folder = tempfile::tempdir().unwrap();
        let machine = Machine { user_folder: folder.path().into(), ..Machine::current().unwrap() };
        let scope = Scope::new(&machine, Agent::Codex, Some(folder.path())).unwrap();
        let refuse = r#"read -r line; id=${line#*\"id\":}; echo banner
            echo '{"jsonrpc":"2.0","id":'${id%%,*}',"error":{"code":1,"message":"No."}}'; cat >&2"#;
        for (script, expected) in [
            ("echo Locked. >&2", "The server stopped. Locked."),
            ("read -r line; echo banner; echo Locked. >&2", "The server stopped. Locked."),
            (refuse, "No."),
        ] {
            let cause = over_stdio(&scope, "sh", &["-c".into(), script.into()]).await.unwrap_err();
            assert_eq!(cause.to_string(), expected);
        }
    }
}
