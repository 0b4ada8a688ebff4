//! Whether an agent's entry still works.

use std::path::Path;

use functray_agent_config::{Entry, Scope};
use functray_base::{Result, files};
use functray_server::{Workspace, access};
use serde_json::Value;

use super::{
    Card, CardStatus,
    plan::{self, mode_of, token_id_of},
};

pub fn card(workspace: &Workspace, scope: &Scope) -> Result<Card> {
    let current = scope.target().read();
    let entry = current.as_ref().ok().and_then(|current| current.entry());
    let status = match current.as_ref().map(|current| current.keys()) {
        Err(cause) => CardStatus::Unreadable { reason: cause.to_string() },
        Ok(None) => CardStatus::NotConnected,
        Ok(Some(keys)) => match stale_reason(workspace, scope, keys, entry.as_ref())? {
            Some(reason) => CardStatus::OutOfDate { reason },
            None => CardStatus::Connected,
        },
    };
    Ok(Card {
        agent: scope.agent,
        title: scope.agent.title().into(),
        found: scope.dialect.is_installed(scope.machine),
        file: scope.target().file.clone(),
        project: scope.project.clone(),
        status,
        transport: entry.as_ref().map(Entry::transport),
        mode: entry.as_ref().and_then(mode_of),
        token: entry.as_ref().and_then(token_id_of).map(String::from),
        can_undo: scope.undoable(workspace.home()).is_some(),
    })
}

fn stale_reason(
    workspace: &Workspace,
    scope: &Scope,
    keys: &Value,
    entry: Option<&Entry>,
) -> Result<Option<String>> {
    let title = scope.agent.title();
    let Some((entry, mode)) = entry.and_then(|entry| Some((entry, mode_of(entry)?))) else {
        return Ok(Some("The entry is not one that works with Functray.".into()));
    };
    let url_now = plan::url(workspace, mode)?;
    let other_home = entry
        .flag("--home")
        .filter(|home| files::resolve(Path::new(home)) != workspace.home().path());
    Ok(Some(match (entry, other_home) {
        _ if !scope.dialect.accepts(keys) => format!("{title} does not accept the entry's keys."),
        _ if keys["enabled"] == false || keys["disabled"] == true => {
            "The entry is switched off.".into()
        }
        (Entry::Stdio { command, .. }, _) if scope.machine.find_program(command).is_none() => {
            format!("Functray is no longer at {command}.")
        }
        (_, Some(home)) => format!("The entry uses another Functray home, {home}."),
        (Entry::Http { url, .. }, _) if url.replace("//localhost:", "//127.0.0.1:") != url_now => {
            format!("The entry has the address {url}, and Functray's is now {url_now}.")
        }
        (Entry::Http { secret: Some(_), .. }, _) if scope.project.is_some() => {
            "The entry holds a secret, and project files get committed.".into()
        }
        _ => return stale_token_reason(workspace, entry),
    }))
}

fn stale_token_reason(workspace: &Workspace, entry: &Entry) -> Result<Option<String>> {
    let Some(id) = token_id_of(entry) else { return Ok(None) };
    let (state, now) = (workspace.current_blocking()?.state.clone(), functray_base::unix_now());
    let Ok(token) = state.token(id) else {
        return Ok(Some(format!("The token {id} was revoked. Connect again with another.")));
    };
    let is_rotated = |text| access::authenticate(&state.tokens, text, now).is_err();
    Ok(match token.check_usable(now) {
        Err(cause) => Some(cause.message),
        Ok(()) => {
            entry.secret().is_some_and(is_rotated).then(|| format!("The token {id} was rotated."))
        }
    })
}
