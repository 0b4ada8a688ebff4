//! What the Connect page does. `tests/blackbox/test_connect.py` covers the command line.

use std::{fs, path::PathBuf};

use functray_base::{ErrorCode, Home};
use functray_server::{access::TokenEdit, tools::Mode, workspace::Options};
use tempfile::TempDir;

use super::*;

/// A user folder, with a `functray` that is only an empty file.
struct Scratch {
    machine: Machine,
    home: Home,
    _folder: TempDir,
}

impl Scratch {
    fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("Zoë O'Neil ").tempdir().unwrap();
        let user_folder = dunce::canonicalize(folder.path()).unwrap();
        let scratch = Self {
            home: Home::open(Some(functray_testing::home_without_keychain(&user_folder))).unwrap(),
            machine: Machine {
                current_folder: user_folder.clone(),
                environment: Default::default(),
                program: user_folder.join("functray.exe"),
                user_folder,
            },
            _folder: folder,
        };
        scratch.save("functray.exe", "");
        #[cfg(unix)]
        fs::set_permissions(
            &scratch.machine.program,
            std::os::unix::fs::PermissionsExt::from_mode(0o755),
        )
        .unwrap();
        scratch
    }

    fn path(&self, name: &str) -> PathBuf {
        self.machine.user_folder.join(name)
    }

    fn save(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }
}

const CLAUDE: &str = ".claude.json";
const CODEX: &str = ".codex/config.toml";
const OPENCODE: &str = ".config/opencode/opencode.json";

fn request(agent: Agent, transport: Transport) -> ConnectRequest {
    ConnectRequest { agent, transport, mode: None, token: None, project: None }
}

fn setting() -> (Scratch, Arc<Workspace>) {
    let scratch = Scratch::new();
    let workspace = Workspace::open(Options::new(scratch.home.clone())).unwrap();
    (scratch, workspace)
}

fn card(workspace: &Arc<Workspace>, scratch: &Scratch, agent: Agent) -> Card {
    cards(workspace, &scratch.machine, None).unwrap().swap_remove(agent as usize)
}

#[tokio::test]
async fn a_preview_changes_nothing_and_shows_no_secret() {
    let (scratch, workspace) = setting();
    let before = r#"{"key":"hush","mcpServers":{"functray":{"url":"u","args":["--token=atk-1:hush"],"headers":{"Mine":"hush"}}}}"#;
    scratch.save(CLAUDE, before);
    let request = request(Agent::ClaudeCode, Transport::Http);
    let first = preview(&workspace, &scratch.machine, &request).unwrap();
    assert!(first.diff.contains(r#"+        "X-Dff-Access-Token": "atk-NEW:********""#));
    assert!(!first.diff.contains("hush"), "{}", first.diff);
    assert_eq!((first.token, first.mode, scratch.text(CLAUDE)), (None, Mode::Basic, before.into()));
    assert!(workspace.store().load().unwrap().tokens.is_empty());

    let report =
        connect(&workspace, &scratch.machine, &request, Some(&first.fingerprint)).await.unwrap();
    assert_eq!(preview(&workspace, &scratch.machine, &request).unwrap().diff, "");
    workspace.store().rotate_token(&report.token).unwrap();
    let diff = preview(&workspace, &scratch.machine, &request).unwrap().diff;
    assert!(diff.contains(&format!("\"{}:******** (old)\"", report.token)), "{diff}");
}

#[tokio::test]
async fn a_change_since_the_preview_is_not_overwritten() {
    let (scratch, workspace) = setting();
    let request = request(Agent::Codex, Transport::Stdio);
    let seen = preview(&workspace, &scratch.machine, &request).unwrap().fingerprint;
    let edited = "mcp_servers.functray.command = 'mine'";
    scratch.save(CODEX, edited);
    let refusal = connect(&workspace, &scratch.machine, &request, Some(&seen)).await.unwrap_err();
    assert_eq!((refusal.code, scratch.text(CODEX)), (ErrorCode::Conflict, edited.into()));
    assert!(workspace.store().load().unwrap().tokens.is_empty());

    scratch.save(CODEX, "a = 1");
    connect(&workspace, &scratch.machine, &request, Some(&seen)).await.unwrap();
    assert!(scratch.text(CODEX).starts_with("a = 1\n\n[mcp_servers.functray]"));
}

#[tokio::test]
async fn a_stale_card_says_why_and_is_mended() {
    type Event = fn(&mut Scratch, &Workspace, &str);
    let events: [(Transport, &str, Event); 3] = [
        (Transport::Http, "now http://127.0.0.1:9/mcp2", |_, workspace, _| {
            workspace.store().change_settings(|settings| settings.port = 9).unwrap();
        }),
        (Transport::Http, "was rotated", |_, workspace, id| {
            drop(workspace.store().rotate_token(id).unwrap())
        }),
        (Transport::Stdio, "no longer at", |scratch, _, _| {
            fs::rename(&scratch.machine.program, scratch.path("moved.exe")).unwrap();
            scratch.machine.program = scratch.path("moved.exe");
        }),
    ];
    for agent in Agent::KNOWN {
        for (transport, why, event) in events {
            let (mut scratch, workspace) = setting();
            assert_eq!(card(&workspace, &scratch, agent).status, CardStatus::NotConnected);
            let request = ConnectRequest { mode: Some(Mode::List), ..request(agent, transport) };
            let token = connect(&workspace, &scratch.machine, &request, None).await.unwrap().token;
            event(&mut scratch, &workspace, &token);
            let stale = card(&workspace, &scratch, agent).status;
            assert!(
                matches!(&stale, CardStatus::OutOfDate { reason } if reason.contains(why)),
                "{stale:?}"
            );

            mend(&workspace, &scratch.machine, agent, None).await.unwrap();
            let card = card(&workspace, &scratch, agent);
            assert_eq!((card.status, card.found), (CardStatus::Connected, true));
            assert_eq!(
                (card.transport, card.mode, card.token),
                (Some(transport), request.mode, Some(token))
            );
        }
    }
}

#[tokio::test]
async fn mending_never_swaps_a_revoked_token_for_a_wider_one() {
    let (scratch, workspace) = setting();
    let narrow = workspace.store().create_token("narrow", TokenEdit::default()).unwrap().id;
    let request =
        ConnectRequest { token: Some(narrow.clone()), ..request(Agent::Codex, Transport::Stdio) };
    connect(&workspace, &scratch.machine, &request, None).await.unwrap();
    workspace.store().revoke_token(&narrow).unwrap();
    let refusal = mend(&workspace, &scratch.machine, Agent::Codex, None).await.unwrap_err();
    assert_eq!(refusal.code, ErrorCode::NotFound);
    assert!(workspace.store().load().unwrap().tokens.is_empty());
}

#[tokio::test]
async fn undo_takes_back_one_step_and_only_our_own() {
    let (scratch, workspace) = setting();
    let (machine, agent) = (&scratch.machine, Agent::Codex);
    let scope = Scope::new(machine, agent, None).unwrap();
    let request = request(agent, Transport::Stdio);
    let before = "a = 1\n[mcp_servers.functray]\nurl = 'mine' # why\n";
    scratch.save(CODEX, before);
    assert!(!card(&workspace, &scratch, agent).can_undo);

    connect(&workspace, machine, &request, None).await.unwrap();
    assert!(card(&workspace, &scratch, agent).can_undo);
    scope.undo(workspace.home()).unwrap();
    assert_eq!(scratch.text(CODEX), before);
    assert_eq!(scope.undo(workspace.home()).unwrap_err().code, ErrorCode::NotFound);

    scope.remove(workspace.home()).unwrap();
    scratch.save(CODEX, "a = 2\n");
    scope.undo(workspace.home()).unwrap();
    assert_eq!(scratch.text(CODEX), "a = 2\n\n[mcp_servers.functray]\nurl = \"mine\"\n");

    connect(&workspace, machine, &request, None).await.unwrap();
    scratch.save(CODEX, &scratch.text(CODEX).replace("86400", "5"));
    assert_eq!(scope.undo(workspace.home()).unwrap_err().code, ErrorCode::Conflict);
}

#[tokio::test]
async fn mending_an_entry_that_makes_no_sense_writes_the_usual_one() {
    let (scratch, workspace) = setting();
    scratch.save(OPENCODE, r#"{"mcp": {"functray": true}}"#);
    assert!(matches!(
        card(&workspace, &scratch, Agent::Opencode).status,
        CardStatus::OutOfDate { .. }
    ));
    // Spawned, as the window does it.
    let (own_workspace, machine) = (workspace.clone(), scratch.machine.clone());
    let mending =
        tokio::spawn(async move { mend(&own_workspace, &machine, Agent::Opencode, None).await });
    mending.await.unwrap().unwrap();
    assert_eq!(card(&workspace, &scratch, Agent::Opencode).status, CardStatus::Connected);
}
