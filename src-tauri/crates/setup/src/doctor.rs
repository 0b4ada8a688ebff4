//! Checks everything between an agent and a function, and gives the fix for each fault.

use std::{
    collections::BTreeSet,
    net::{Ipv4Addr, TcpListener},
    path::Path,
    sync::Arc,
};

use Health::{Fault, Good, Note};
use functray_agent_config::{Machine, Scope};
use functray_base::{Home, Result, VERSION, text::count};
use functray_catalog::{Catalog, FunctionRecord};
use functray_engine::{EngineId, interpreters};
use functray_ipc::{OwnerCard, Remote};
use functray_mcp::http::url;
use functray_server::{
    Server, Service, Session, Workspace,
    access::Caller,
    service::{Request, ask},
    store::{State, Store},
    tools::Mode,
    workspace::{Options, Snapshot},
};

use crate::connect::{self, Card, CardStatus, Trial, trial};

pub struct Finding {
    pub health: Health,
    pub topic: String,
    /// For a fault, the cause and then the fix.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    Good,
    /// Worth knowing, and nothing is broken.
    Note,
    Fault,
}

impl Health {
    fn of(self, topic: &str, message: impl ToString) -> Finding {
        Finding { health: self, topic: topic.into(), message: message.to_string() }
    }
}

/// Starts the engines that the saved sources need, and the agents' entries. It calls no function.
pub async fn examine(home: Home, machine: &Machine) -> Vec<Finding> {
    let server = match Server::open(Options::new(home.clone())) {
        Ok(server) => server,
        Err(cause) => {
            let topic =
                if cause.code == functray_base::ErrorCode::Keychain { "Keychain" } else { "Home" };
            return vec![Fault.of(topic, cause), port(&home)];
        }
    };
    let workspace = &server.workspace;
    let snapshot = workspace.snapshot();
    let mut findings = vec![keychain(workspace.store()), port(&home)];
    findings.extend(sources(&snapshot.catalog));
    findings.extend(engines(&server, &snapshot).await);
    for project in [None, Some(machine.current_folder.as_path())] {
        let examined = entries(workspace, machine, project).await;
        findings.extend(examined.unwrap_or_else(|cause| vec![Fault.of("Agents", cause)]));
    }
    server.close().await;
    findings
}

fn keychain(store: &Store) -> Finding {
    match store.uses_keychain() {
        Ok(true) => Good.of("Keychain", "Sources, tokens and `env` values are kept in it."),
        Ok(false) => Note.of(
            "Keychain",
            "None is in use. Sources, rules and token hashes are kept in a private file.",
        ),
        Err(cause) => Fault.of("Keychain", cause),
    }
}

fn port(home: &Home) -> Finding {
    let port = match functray_server::store::Settings::load(home) {
        Ok(settings) => settings.port,
        Err(cause) => return Fault.of("Port", cause),
    };
    match OwnerCard::find(home) {
        Some(owner) if owner.version != VERSION => Fault.of(
            "Port",
            format!("Functray {} is running, and this is {VERSION}. Restart it.", owner.version),
        ),
        Some(OwnerCard { port: Some(port), .. }) => {
            Good.of("Port", format!("Functray is running at {}.", url(port)))
        }
        None if TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok() => Note.of(
            "Port",
            format!(
                "{port} is free. Start the app or `functray serve`, for HTTP and so that agents \
                 share their engines."
            ),
        ),
        _ => Fault.of(
            "Port",
            format!("Another program has {port}. Choose another: `functray settings --port N`."),
        ),
    }
}

fn sources(catalog: &Catalog) -> Vec<Finding> {
    let functions = catalog.functions().count();
    let mut findings: Vec<_> = catalog.problems().map(|found| Fault.of("Sources", found)).collect();
    findings.push(match functions {
        0 => Note.of("Sources", "No function is served. Add some with `functray source add`."),
        _ => Good.of("Sources", format!("{} served.", count(functions, "function"))),
    });
    findings
}

async fn engines(server: &Arc<Server>, snapshot: &Snapshot) -> Vec<Finding> {
    let for_matlab = EngineId::from(snapshot.matlab_kind());
    let mut needed = BTreeSet::new();
    for source in &snapshot.catalog.sources {
        let functions = source.functions.iter();
        needed.extend(functions.map(|it| snapshot.engine_of(it, source)));
    }
    let mut findings = Vec::new();
    if !needed.contains(&for_matlab) {
        let root = snapshot.settings.matlab_root.as_deref();
        findings.push(match interpreters::matlab_program(snapshot.matlab_kind(), root) {
            Ok(program) => Good.of(for_matlab.name(), format!("Found at {}.", program.display())),
            Err(cause) => Note.of(for_matlab.name(), format!("No source needs it yet. {cause}")),
        });
    }
    // A second MATLAB beside the owner's would take a second licence seat.
    let home = server.workspace.home();
    let service: Box<dyn Service> = match Remote::find(home).await {
        Some(owner) if OwnerCard::find(home).is_some_and(|card| card.shares_engines()) => {
            Box::new(owner)
        }
        _ => Box::new(Session::new(server.clone(), Caller::User, Mode::Search)),
    };
    if let Err(cause) = ask::<Vec<FunctionRecord>>(&*service, Request::ListTools).await {
        findings.push(Fault.of("Engines", cause));
        return findings;
    }
    for engine in needed {
        let whose = match &engine {
            EngineId::Python { source, .. } => format!(" for {}", source.display()),
            EngineId::Matlab | EngineId::Octave => String::new(),
        };
        findings.push(match ask(&*service, Request::StartEngine(engine.clone())).await {
            Ok(()) => Good.of(engine.name(), format!("It starts{whose}.")),
            Err(cause) => Fault.of(engine.name(), format!("It does not start{whose}. {cause}")),
        });
    }
    findings
}

async fn entries(
    workspace: &Arc<Workspace>,
    machine: &Machine,
    project: Option<&Path>,
) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    // Seen from the user's folder, Codex's project file is its user file.
    if project == Some(&machine.user_folder) {
        return Ok(findings);
    }
    for card in connect::cards(workspace, machine, project)? {
        let (file, command) =
            (card.file.display(), mending_command(&card, &workspace.snapshot().state));
        let scope = Scope::new(machine, card.agent, project)?;
        let (health, message) = match &card.status {
            CardStatus::NotConnected if project.is_some() => continue,
            CardStatus::NotConnected if !card.found => (Note, "Not found.".into()),
            CardStatus::NotConnected => (Note, format!("Not connected. Run `{command}`.")),
            CardStatus::Unreadable { reason } => (Fault, reason.clone()),
            CardStatus::OutOfDate { reason } => {
                (Fault, format!("{file}: {reason} Run `{command}`."))
            }
            // A project's entry is never started: anyone may have written it.
            CardStatus::Connected if project.is_some() => (Good, format!("{file} is up to date.")),
            CardStatus::Connected => {
                match trial::run(workspace, &scope, &scope.entry()?, None).await {
                    Trial::Listed { tools } => {
                        (Good, format!("{file} lists {}.", count(tools, "tool")))
                    }
                    Trial::Failed { cause } => (Fault, format!("{file}: {cause}")),
                }
            }
        };
        findings.push(health.of(&card.title, message));
        if card.transport.is_some() {
            findings.extend(scope.conflicts(&scope.entry()?).into_iter().map(|conflict| {
                if conflict.breaks_agent { Fault } else { Note }.of(&card.title, conflict.message)
            }));
        }
    }
    Ok(findings)
}

/// It repeats nothing from the entry: a project's file may hold anything, and this goes into a shell.
fn mending_command(card: &Card, state: &State) -> String {
    let project = if card.project.is_some() { " --project ." } else { "" };
    let connect = format!("functray connect {}{project}", card.agent);
    match card.token.as_ref().map(|id| state.token(id)) {
        Some(Err(_)) => format!("{connect} --token ID"),
        Some(Ok(token)) if token.check_usable(functray_base::unix_now()).is_err() => {
            let change = if token.enabled { "--expires 30d" } else { "--enable" };
            format!("functray token edit {} {change}", token.id)
        }
        _ => connect,
    }
}
