//! From a request to an entry: which token, which mode, which address.

use std::path::Path;

use functray_agent_config::{Entry, Machine, Scope, TOKEN_VARIABLE, Transport};
use functray_base::{Error, Result, Secret};
use functray_ipc::OwnerCard;
use functray_mcp;
use functray_server::{
    Workspace,
    access::{Caller, Token, TokenEdit},
    tools::Mode,
};
use strum::VariantArray;

use super::ConnectRequest;

/// Above this, a tool for each function crowds the model's context.
const MAX_FUNCTIONS_IN_BASIC_MODE: usize = 40;
/// Stands in a draft for the ID of a token that is yet to be made.
pub const NEW_TOKEN: &str = "atk-NEW";

pub struct Plan {
    pub entry: Entry,
    pub mode: Mode,
    /// None in a draft whose token is yet to be made.
    pub token: Option<String>,
    /// The whole token, if it is known.
    pub secret: Option<Secret>,
    pub functions: usize,
    /// Whether the agent's own token needs a new secret, because nobody has kept its last.
    rotates: bool,
}

impl Plan {
    /// Changes nothing. `written` is the entry that the agent has now.
    pub fn draft(
        workspace: &Workspace,
        machine: &Machine,
        request: &ConnectRequest,
        written: Option<Entry>,
    ) -> Result<Self> {
        let token = chosen_token(workspace, request)?;
        let secret = token.as_ref().and_then(|token| {
            let held = [request.token.as_deref(), written.as_ref().and_then(Entry::secret)];
            known_secret(token, held.into_iter().flatten())
        });
        let writes_secret = request.transport == Transport::Http && request.project.is_none();
        let lost = token.as_ref().filter(|_| writes_secret && secret.is_none());
        if let Some(token) = lost.filter(|token| token.name != request.agent.to_string()) {
            return Err(Error::invalid(format!(
                "This home has no keychain, so it did not keep the secret of {0}. Give the whole \
                 token, {0}:SECRET, or connect over stdio.",
                token.id
            )));
        }
        let (rotates, token) = (lost.is_some(), token.map(|token| token.id));

        // With no token the caller is the user, who reaches just what `func:*` does.
        let functions =
            workspace.current_blocking()?.view(&Caller::from_token(token.clone()))?.tools.len();
        let fitting =
            if functions <= MAX_FUNCTIONS_IN_BASIC_MODE { Mode::Basic } else { Mode::Search };
        let mode = request.mode.unwrap_or(fitting);
        let id = token.as_deref().unwrap_or(NEW_TOKEN);
        let mut entry = match request.transport {
            Transport::Stdio => {
                let program = text(machine.permanent_program()?)?;
                Entry::stdio(program, text(workspace.home().path())?, id, &mode.to_string())
            }
            Transport::Http => {
                let secret = secret.clone().unwrap_or_else(|| format!("{id}:to come").into());
                let url = url(workspace, mode)?;
                Entry::Http { url, secret: request.project.is_none().then_some(secret) }
            }
        };
        if let (Entry::Stdio { args, .. }, Some(written)) = (&mut entry, written) {
            args.extend(written.added_args());
        }
        Ok(Self { entry, mode, token, secret, functions, rotates })
    }

    /// Like a draft, with the token made and its secret known.
    pub fn finalize(
        workspace: &Workspace,
        machine: &Machine,
        request: &ConnectRequest,
        written: Option<Entry>,
    ) -> Result<Self> {
        let draft = Self::draft(workspace, machine, request, written.clone())?;
        let issued = match &draft.token {
            None => {
                let edit = TokenEdit { rules: Some("func:*".into()), ..TokenEdit::default() };
                workspace.store().create_token(&request.agent.to_string(), edit)?
            }
            Some(id) if draft.rotates => {
                tracing::warn!("{}", rotation_note(id));
                workspace.store().rotate_token(id)?
            }
            Some(_) => return Ok(draft),
        };
        let request =
            ConnectRequest { token: Some(issued.text.expose().into()), ..request.clone() };
        Self::draft(workspace, machine, &request, written)
    }

    pub fn notes(&self, scope: &Scope) -> Vec<String> {
        let id = self.token.as_deref().unwrap_or("ID");
        let mut notes = Vec::new();
        if self.functions == 0 {
            notes.push("The token reaches no function yet. Add a source, or a rule.".into());
        }
        if self.mode == Mode::Basic && self.functions > MAX_FUNCTIONS_IN_BASIC_MODE {
            notes.push("So many tools crowd the model's context. Search mode does not.".into());
        }
        if self.rotates {
            notes.push(rotation_note(id));
        }
        if scope.project.is_some() {
            notes.extend(scope.dialect.project_note().map(String::from));
            notes.push(match self.entry.transport() {
                Transport::Stdio => "The entry names paths and a token of this computer.".into(),
                Transport::Http => format!(
                    "A project file gets no secret. Set {TOKEN_VARIABLE} where the agent starts: \
                     `functray token show {id}` prints it, or with no keychain, `token rotate`."
                ),
            });
        }
        let has_proxy =
            ["HTTP_PROXY", "http_proxy"].iter().any(|name| scope.machine.variable(name).is_some());
        let mut exempt =
            ["NO_PROXY", "no_proxy"].iter().filter_map(|name| scope.machine.variable(name));
        if self.entry.transport() == Transport::Http
            && has_proxy
            && !exempt.any(|hosts| hosts.to_string_lossy().contains("127.0.0.1"))
        {
            notes.push(
                "HTTP_PROXY is set, so the agent would send the token to that proxy. Add 127.0.0.1 \
                 to NO_PROXY, or connect over stdio."
                    .into(),
            );
        }
        notes
    }
}

/// None for an entry that Functray would not serve.
pub fn mode_of(entry: &Entry) -> Option<Mode> {
    match entry {
        Entry::Stdio { .. } => entry.flag("--mode").unwrap_or("basic").parse().ok(),
        Entry::Http { url, .. } => {
            Mode::VARIANTS.iter().copied().find(|mode| url.ends_with(mode.path()))
        }
    }
}

pub fn token_id_of(entry: &Entry) -> Option<&str> {
    entry.flag("--token").or(entry.secret())?.split(':').next()
}

/// Where the owner listens, or will when it starts.
pub fn url(workspace: &Workspace, mode: Mode) -> Result<String> {
    let port = live_port(workspace).unwrap_or(workspace.current_blocking()?.settings.port);
    Ok(format!("{}{}", functray_mcp::http::url(port), mode.path()))
}

pub fn live_port(workspace: &Workspace) -> Option<u16> {
    OwnerCard::find(workspace.home())?.port
}

/// None when the agent's own token is wanted and does not exist yet.
fn chosen_token(workspace: &Workspace, request: &ConnectRequest) -> Result<Option<Token>> {
    let state = workspace.current_blocking()?.state.clone();
    let token = match request.token.as_deref() {
        Some(given) => Some(state.token(given.split(':').next().unwrap_or(given))?),
        None => state.tokens.iter().find(|token| token.name == request.agent.to_string()),
    };
    if let Some(token) = token {
        token.check_usable(functray_base::unix_now()).map_err(|cause| {
            let message = format!("{}: {cause} Edit that token, or choose another.", token.id);
            Error::new(cause.code, message)
        })?;
    }
    Ok(token.cloned())
}

/// A home with no keychain keeps only hashes, but the user or the entry may hold the token.
fn known_secret<'a>(token: &Token, mut held: impl Iterator<Item = &'a str>) -> Option<Secret> {
    let is_right = |text: &&str| text.split_once(':').is_some_and(|(_, own)| token.has_secret(own));
    token.text().or_else(|| Some(held.find(is_right)?.to_owned().into()))
}

fn rotation_note(id: &str) -> String {
    format!(
        "This home has no keychain to keep a secret in, so {id} gets a new one. HTTP snippets \
         that hold its old one stop working."
    )
}

fn text(path: &Path) -> Result<&str> {
    path.to_str().ok_or_else(|| {
        Error::invalid(format!("A config file cannot hold {}: it is not Unicode.", path.display()))
    })
}
