//! Connecting coding agents: which token, mode and address an entry gets, and whether it works.
//!
//! These functions read files and may open the keychain, so the ones that are not async block.

mod plan;
mod status;
#[cfg(test)]
mod tests;
pub(crate) mod trial;
mod types;

use std::{path::Path, sync::Arc};

use functray_agent_config::{Agent, Entry, Machine, Scope, Transport, generic_snippet};
use functray_base::{Error, Result};
use functray_server::{Workspace, unblock};
pub use plan::NEW_TOKEN;
use plan::{Plan, mode_of, token_id_of};
pub use types::{Card, CardStatus, Choices, ConnectRequest, Preview, Report, Trial};

/// One card for each known agent, for the user's own files or for a project's.
pub fn cards(
    workspace: &Workspace,
    machine: &Machine,
    project: Option<&Path>,
) -> Result<Vec<Card>> {
    let card = |agent| status::card(workspace, &Scope::new(machine, agent, project)?);
    Agent::KNOWN.into_iter().map(card).collect()
}

pub fn preview(
    workspace: &Workspace,
    machine: &Machine,
    request: &ConnectRequest,
) -> Result<Preview> {
    let scope = Scope::new(machine, request.agent, request.project.as_deref())?;
    let current = scope.target().read()?;
    let plan = Plan::draft(workspace, machine, request, current.entry())?;
    Ok(Preview {
        file: current.layer.file.clone(),
        diff: scope.diff(&current, &plan.entry)?,
        conflicts: scope.conflicts(&plan.entry),
        notes: plan.notes(&scope),
        mode: plan.mode,
        token: plan.token,
        functions: plan.functions,
        fingerprint: current.entry_fingerprint(),
    })
}

/// Writes the entry, then tries it. `seen` is the fingerprint of the preview that the user saw.
pub async fn connect(
    workspace: &Arc<Workspace>,
    machine: &Machine,
    request: &ConnectRequest,
    seen: Option<&str>,
) -> Result<Report> {
    let (own_workspace, own_machine) = (workspace.clone(), machine.clone());
    let (own_request, seen) = (request.clone(), seen.map(String::from));
    let (plan, mut report) =
        unblock(move || write(&own_workspace, &own_machine, &own_request, seen.as_deref())).await?;
    let scope = Scope::new(machine, request.agent, None)?;
    report.trial = trial::run(workspace, &scope, &plan.entry, plan.secret.as_ref()).await;
    Ok(report)
}

fn write(
    workspace: &Workspace,
    machine: &Machine,
    request: &ConnectRequest,
    seen: Option<&str>,
) -> Result<(Plan, Report)> {
    // What can be refused is refused before a token is made, and the keychain, which may prompt,
    // is done with before the agent's lock is taken.
    let mut conflicts = preview(workspace, machine, request)?.conflicts.into_iter();
    if let Some(conflict) = conflicts.find(|conflict| conflict.breaks_agent) {
        return Err(Error::invalid(format!("Nothing was written. {}", conflict.message)));
    }
    let scope = Scope::new(machine, request.agent, request.project.as_deref())?;
    let current = scope.target().read()?;
    current.require_unchanged(seen)?;
    let plan = Plan::finalize(workspace, machine, request, current.entry())?;
    let report = Report {
        file: current.layer.file.clone(),
        changed: scope.write(workspace.home(), &plan.entry, seen)?,
        mode: plan.mode,
        token: plan.token.clone().unwrap_or_default(),
        functions: plan.functions,
        trial: Trial::Listed { tools: 0 },
        notes: plan.notes(&scope),
    };
    Ok((plan, report))
}

/// Text to paste into the agent's config. It works as it is, so it makes the agent's own token
/// on first use, and over HTTP it holds the secret unless it is for a project.
pub fn snippet(
    workspace: &Workspace,
    machine: &Machine,
    request: &ConnectRequest,
) -> Result<String> {
    if request.agent == Agent::Generic {
        return Ok(generic_snippet(&Plan::finalize(workspace, machine, request, None)?.entry));
    }
    let scope = Scope::new(machine, request.agent, request.project.as_deref())?;
    let written = scope.target().read().ok().and_then(|current| current.entry());
    scope.snippet(&Plan::finalize(workspace, machine, request, written)?.entry)
}

/// The request that changes only what was `chosen`, and keeps the entry's other choices. A token
/// that cannot be kept is an error: another in its place might allow more.
pub fn request(
    workspace: &Workspace,
    machine: &Machine,
    agent: Agent,
    project: Option<&Path>,
    chosen: Choices,
) -> Result<ConnectRequest> {
    // A file that cannot be read is refused when it comes to be written.
    let written = Scope::new(machine, agent, project).and_then(|scope| scope.entry());
    let written = written
        .ok()
        .filter(|entry| entry.transport() == Transport::Stdio || mode_of(entry).is_some());
    let kept = written.as_ref().and_then(token_id_of);
    let state = workspace.current_blocking()?.state.clone();
    let obstacle = match (&written, kept) {
        _ if chosen.token.is_some() => None,
        (_, Some(id)) if state.token(id).is_err() => Some("was revoked, or is not of this home"),
        (Some(Entry::Http { .. }), None) if project.is_none() => Some("is not in the file"),
        _ => None,
    };
    if let Some(obstacle) = obstacle {
        return Err(Error::not_found(format!(
            "The entry's token {obstacle}. Choose one with --token, or disconnect first to use the \
             agent's own, which may allow more."
        )));
    }
    Ok(ConnectRequest {
        agent,
        transport: chosen.transport.or(written.as_ref().map(Entry::transport)).unwrap_or_default(),
        mode: chosen.mode.or(written.as_ref().and_then(mode_of)),
        token: chosen.token.or(kept.map(String::from)),
        project: project.map(Path::to_owned),
    })
}

/// Brings an entry up to date, with the transport, mode and token that it has.
pub async fn mend(
    workspace: &Arc<Workspace>,
    machine: &Machine,
    agent: Agent,
    project: Option<&Path>,
) -> Result<Report> {
    let (own_workspace, own_machine, project) =
        (workspace.clone(), machine.clone(), project.map(Path::to_owned));
    let kept = move || {
        request(&own_workspace, &own_machine, agent, project.as_deref(), Choices::default())
    };
    connect(workspace, machine, &unblock(kept).await?, None).await
}
