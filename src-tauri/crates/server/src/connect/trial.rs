//! Starting an entry as its agent would, and counting the tools that it lists.

use std::{error::Error, process::Stdio, time::Duration};

use functray_agent_config::{Entry, Scope, TOKEN_HEADER, TOKEN_VARIABLE};
use functray_base::Secret;
use http_body_util::BodyExt;
use hyper::{Request, Uri};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
    process::Command,
};

use super::{Trial, plan};
use crate::Hub;

/// This revision needs no handshake, so one request does for both transports.
const PROTOCOL: &str = "2026-07-28";
/// Long enough to answer a keychain prompt.
const TIMEOUT: Duration = Duration::from_secs(60);

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// `token` stands in for the variable that a project's HTTP entry names.
pub async fn run(hub: &Hub, scope: &Scope<'_>, entry: &Entry, token: Option<&Secret>) -> Trial {
    let count = async {
        match entry {
            Entry::Stdio { command, args } => over_stdio(scope, command, args).await,
            // Whatever else might hold the port must not be sent the token.
            Entry::Http { .. } if plan::live_port(hub).is_none() => {
                Err("Functray is not running. Start the app, or `functray serve`.".into())
            }
            Entry::Http { url, secret } => {
                let token = secret.as_ref().or(token).map(Secret::expose);
                let token = token.or_else(|| scope.machine.variable(TOKEN_VARIABLE)?.to_str());
                over_http(url, token.ok_or(format!("{TOKEN_VARIABLE} is not set."))?).await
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
    let mut server = command.spawn().map_err(|e| format!("{program} does not start: {e}"))?;
    let pipes = server.stdin.take().zip(server.stdout.take());
    let (mut input, output) = pipes.ok_or("The server has no pipes.")?;
    let ask = async move {
        // A server that has stopped already says why on stderr.
        let _ = input.write_all(format!("{}\n", list_request()).as_bytes()).await;
        let mut lines = BufReader::new(output).lines();
        loop {
            if let Some(answer) = answer_in(&lines.next_line().await.ok()??) {
                break Some(answer);
            }
        }
    };
    // Both at once, or a server with much to say on stderr would never get to its answer.
    let (answer, ended) = tokio::join!(ask, server.wait_with_output());
    let complaint = String::from_utf8_lossy(&ended?.stderr).into_owned();
    count_tools(&answer.ok_or_else(|| format!("The server stopped. {}", complaint.trim()))?)
}

async fn over_http(url: &str, token: &str) -> Result<usize> {
    let url: Uri = url.parse()?;
    let address = url.authority().ok_or("The URL has no host.")?.as_str();
    let stream = TokioIo::new(TcpStream::connect(address).await?);
    let (mut sender, connection) = hyper::client::conn::http1::handshake(stream).await?;
    tokio::spawn(connection);
    let request = Request::post(url.path())
        .header("Host", address)
        .header("Accept", "application/json, text/event-stream")
        .header("Content-Type", "application/json")
        .header("MCP-Protocol-Version", PROTOCOL)
        .header("Mcp-Method", "tools/list")
        .header(TOKEN_HEADER, token)
        .body(list_request().to_string())?;
    let response = sender.send_request(request).await?;
    let status = response.status();
    let body = response.into_body().collect().await?.to_bytes();
    let body = String::from_utf8_lossy(&body);
    let answer = body.lines().find_map(|line| answer_in(line.trim_start_matches("data:")));
    count_tools(&answer.ok_or_else(|| format!("{url} answered {status}: {}", body.trim()))?)
}

fn list_request() -> Value {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": PROTOCOL,
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": { "name": "functray", "version": functray_base::VERSION },
    });
    json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": { "_meta": meta } })
}

/// Functray lists all of its tools in one page.
fn count_tools(answer: &Value) -> Result<usize> {
    let refusal = answer["error"]["message"].as_str().unwrap_or("The answer lists no tools.");
    Ok(answer["result"]["tools"].as_array().ok_or(refusal)?.len())
}

fn answer_in(line: &str) -> Option<Value> {
    serde_json::from_str(line).ok().filter(|message: &Value| message.get("id").is_some())
}
