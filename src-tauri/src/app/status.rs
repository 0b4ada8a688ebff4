//! What the tray says.

use functray_agent_config::{Agent, Machine};
use functray_base::{Error, ErrorCode, Result, files, text::count};
use functray_catalog::ReloadReport;
use functray_engine::{EngineId, EngineState};
use functray_server::{
    calls::{CallState, CallStatus},
    tools::Mode,
    workspace::Snapshot,
};
use functray_setup::connect::{self, CardStatus};
use serde::Serialize;

use super::{host::Host, tokens::stale_rules};

/// A notification has room for few names.
const NAMED: usize = 3;
const JOBS_IN_MENU: usize = 5;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    pub look: Look,
    pub text: String,
    /// The name of the engine for MATLAB code, while it runs.
    pub matlab: Option<&'static str>,
    /// A line for each of the oldest jobs that have not ended.
    pub jobs: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Look {
    #[default]
    Running,
    Busy,
    NeedsAttention,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Notice {
    pub title: String,
    pub body: String,
}

impl Status {
    pub(super) fn of(host: &Host, trouble: Option<&str>) -> Self {
        let server = &host.session.server;
        let snapshot = server.workspace.snapshot();
        let calls = server.calls.statuses();
        let asks =
            calls.iter().any(|call| matches!(call.state, CallState::AwaitingApproval { .. }));
        let serving =
            format!("Serving {}", count(snapshot.catalog.functions().count(), "function"));
        let (look, text) = match (asks, calls.len(), host.address(), trouble) {
            (true, ..) => (Look::NeedsAttention, "A call waits for your approval".to_owned()),
            (_, 1.., ..) => (Look::Busy, running(&calls)),
            (.., Err(_), _) => (Look::NeedsAttention, format!("{serving}, but the port is in use")),
            (.., Some(trouble)) => (Look::NeedsAttention, format!("{serving}, with {trouble}")),
            (.., Ok(address), None) => (Look::Running, format!("{serving} at {address}")),
        };
        let matlab = EngineId::from(snapshot.matlab_kind());
        let runs = server.engines.status(&matlab).state != EngineState::Stopped;
        let jobs = calls.iter().filter(|call| call.job.is_some()).take(JOBS_IN_MENU).map(|call| {
            let is_running = call.state == CallState::Running;
            format!("{}: {}", if is_running { "Running" } else { "Queued" }, call.function)
        });
        Self { look, text, matlab: runs.then(|| matlab.name()), jobs: jobs.collect() }
    }

    pub(super) fn stopped(fault: &Error) -> Self {
        let text = match fault.code {
            ErrorCode::Keychain => "Not serving: the keychain is locked",
            _ => "Not serving: open Functray to see why",
        };
        Self { look: Look::NeedsAttention, text: text.to_owned(), ..Self::default() }
    }
}

fn running(calls: &[CallStatus]) -> String {
    let jobs = calls.iter().filter(|call| call.job.is_some()).count();
    match (jobs, calls.len() - jobs) {
        (0, calls) => format!("Running {}", count(calls, "call")),
        (jobs, 0) => format!("Running {}", count(jobs, "job")),
        (jobs, calls) => format!("Running {} and {}", count(jobs, "job"), count(calls, "call")),
    }
}

/// What the user should look at, if anything.
pub(super) fn attention(snapshot: &Snapshot) -> Option<String> {
    match (snapshot.catalog.problems().count(), stale_rules(snapshot).len()) {
        (0, 0) => None,
        (0, rules) => Some(format!("{} matching nothing", count(rules, "rule"))),
        (problems, _) => Some(count(problems, "problem")),
    }
}

impl Host {
    /// It blocks.
    pub(super) fn reload(&self) -> Result<Notice> {
        self.workspace().reload()?;
        let now = self.workspace().snapshot().catalog.clone();
        let before = std::mem::replace(&mut *self.reported.lock(), now.clone());
        // Codex alone ignores the news that a list of tools changed.
        let cards =
            Machine::current().and_then(|machine| connect::cards(self.workspace(), &machine, None));
        let behind = cards.into_iter().flatten().find(|card| {
            (card.agent, card.mode, &card.status)
                == (Agent::Codex, Some(Mode::Basic), &CardStatus::Connected)
        });
        Ok(Notice::of_reload(&now.changes_since(&before), behind.map(|card| card.agent)))
    }
}

impl Notice {
    pub(super) fn new(title: impl Into<String>, body: String) -> Self {
        Self { title: title.into(), body }
    }

    pub(super) fn of_reload(report: &ReloadReport, needs_restart: Option<Agent>) -> Self {
        let ReloadReport { functions, added, removed, changed, problems } = report;
        let lists = [("Added", added), ("Changed", changed), ("Removed", removed)];
        let filled = lists.into_iter().filter(|(_, ids)| !ids.is_empty());
        let mut lines: Vec<_> =
            filled.map(|(verb, ids)| format!("{verb} {}.", some_of(ids))).collect();
        if lines.is_empty() {
            lines.push("The list of functions is the same.".to_owned());
        } else if let Some(agent) = needs_restart {
            lines.push(format!("Restart {} to see this.", agent.title()));
        }
        if let Some(first) = problems.first() {
            let line = first.line.map(|line| format!(":{line}")).unwrap_or_default();
            let (total, file) = (count(problems.len(), "problem"), files::name_of(&first.file));
            lines.push(format!("{total}. {file}{line}: {}", first.cause));
        }
        Self::new(format!("Reloaded {}", count(*functions, "function")), lines.join("\n"))
    }
}

fn some_of(ids: &[String]) -> String {
    match ids.split_at_checked(NAMED) {
        Some((named, rest @ [_, ..])) => format!("{} and {} more", named.join(", "), rest.len()),
        _ => ids.join(", "),
    }
}
