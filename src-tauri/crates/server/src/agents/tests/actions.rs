//! What the Connect page does. `tests/blackbox/test_connect.py` covers the command line.

use functray_base::ErrorCode;

use super::*;
use crate::{access::TokenEdit, hub::Options};

fn request(agent: Agent, transport: Transport) -> ConnectRequest {
    ConnectRequest { agent, transport, mode: None, token: None, project: None }
}

fn setting() -> (Scratch, Arc<Hub>) {
    let scratch = Scratch::new();
    let hub = Hub::open(Options::new(scratch.home.clone())).unwrap();
    (scratch, hub)
}

fn card(hub: &Arc<Hub>, scratch: &Scratch, agent: Agent) -> Card {
    cards(hub, &scratch.machine, None).unwrap().swap_remove(agent as usize)
}

#[tokio::test]
async fn a_preview_changes_nothing_and_shows_no_secret() {
    let (scratch, hub) = setting();
    let before = r#"{"key":"hush","mcpServers":{"functray":{"url":"u","args":["--token=atk-1:hush"],"headers":{"Mine":"hush"}}}}"#;
    scratch.save(CLAUDE, before);
    let request = request(Agent::ClaudeCode, Transport::Http);
    let first = preview(&hub, &scratch.machine, &request).unwrap();
    assert!(first.diff.contains(r#"+        "X-Dff-Access-Token": "atk-NEW:********""#));
    assert!(!first.diff.contains("hush"), "{}", first.diff);
    assert_eq!((first.token, first.mode, scratch.text(CLAUDE)), (None, Mode::Basic, before.into()));
    assert!(hub.store().load().unwrap().tokens.is_empty());

    let report = connect(&hub, &scratch.machine, &request, Some(&first.fingerprint)).await.unwrap();
    assert_eq!(preview(&hub, &scratch.machine, &request).unwrap().diff, "");
    hub.store().rotate_token(&report.token).unwrap();
    let diff = preview(&hub, &scratch.machine, &request).unwrap().diff;
    assert!(diff.contains(&format!("\"{}:******** (old)\"", report.token)), "{diff}");
}

#[tokio::test]
async fn a_change_since_the_preview_is_not_overwritten() {
    let (scratch, hub) = setting();
    let request = request(Agent::Codex, Transport::Stdio);
    let seen = preview(&hub, &scratch.machine, &request).unwrap().fingerprint;
    let edited = "mcp_servers.functray.command = 'mine'";
    scratch.save(CODEX, edited);
    let refusal = connect(&hub, &scratch.machine, &request, Some(&seen)).await.unwrap_err();
    assert_eq!((refusal.code, scratch.text(CODEX)), (ErrorCode::Conflict, edited.into()));
    assert!(hub.store().load().unwrap().tokens.is_empty());

    scratch.save(CODEX, "a = 1");
    connect(&hub, &scratch.machine, &request, Some(&seen)).await.unwrap();
    assert!(scratch.text(CODEX).starts_with("a = 1\n\n[mcp_servers.functray]"));
}

#[tokio::test]
async fn a_stale_card_says_why_and_is_mended() {
    type Event = fn(&mut Scratch, &Hub, &str);
    let events: [(Transport, &str, Event); 3] = [
        (Transport::Http, "now http://127.0.0.1:9/mcp2", |_, hub, _| {
            hub.store().change_settings(|settings| settings.port = 9).unwrap();
        }),
        (Transport::Http, "was rotated", |_, hub, id| drop(hub.store().rotate_token(id).unwrap())),
        (Transport::Stdio, "no longer at", |scratch, _, _| {
            fs::rename(&scratch.machine.program, scratch.path("moved.exe")).unwrap();
            scratch.machine.program = scratch.path("moved.exe");
        }),
    ];
    for agent in Agent::KNOWN {
        for (transport, why, event) in events {
            let (mut scratch, hub) = setting();
            assert_eq!(card(&hub, &scratch, agent).status, CardStatus::NotConnected);
            let request = ConnectRequest { mode: Some(Mode::List), ..request(agent, transport) };
            let token = connect(&hub, &scratch.machine, &request, None).await.unwrap().token;
            event(&mut scratch, &hub, &token);
            let stale = card(&hub, &scratch, agent).status;
            assert!(
                matches!(&stale, CardStatus::OutOfDate { reason } if reason.contains(why)),
                "{stale:?}"
            );

            mend(&hub, &scratch.machine, agent, None).await.unwrap();
            let card = card(&hub, &scratch, agent);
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
    let (scratch, hub) = setting();
    let narrow = hub.store().create_token("narrow", TokenEdit::default()).unwrap().id;
    let request =
        ConnectRequest { token: Some(narrow.clone()), ..request(Agent::Codex, Transport::Stdio) };
    connect(&hub, &scratch.machine, &request, None).await.unwrap();
    hub.store().revoke_token(&narrow).unwrap();
    let refusal = mend(&hub, &scratch.machine, Agent::Codex, None).await.unwrap_err();
    assert_eq!(refusal.code, ErrorCode::NotFound);
    assert!(hub.store().load().unwrap().tokens.is_empty());
}

#[tokio::test]
async fn undo_takes_back_one_step_and_only_our_own() {
    let (scratch, hub) = setting();
    let (machine, agent) = (&scratch.machine, Agent::Codex);
    let request = request(agent, Transport::Stdio);
    let before = "a = 1\n[mcp_servers.functray]\nurl = 'mine' # why\n";
    scratch.save(CODEX, before);
    assert!(!card(&hub, &scratch, agent).can_undo);

    connect(&hub, machine, &request, None).await.unwrap();
    assert!(card(&hub, &scratch, agent).can_undo);
    undo(&hub, machine, agent, None).unwrap();
    assert_eq!(scratch.text(CODEX), before);
    assert_eq!(undo(&hub, machine, agent, None).unwrap_err().code, ErrorCode::NotFound);

    disconnect(hub.home(), machine, agent, None).unwrap();
    scratch.save(CODEX, "a = 2\n");
    undo(&hub, machine, agent, None).unwrap();
    assert_eq!(scratch.text(CODEX), "a = 2\n\n[mcp_servers.functray]\nurl = \"mine\"\n");

    connect(&hub, machine, &request, None).await.unwrap();
    scratch.save(CODEX, &scratch.text(CODEX).replace("86400", "5"));
    assert_eq!(undo(&hub, machine, agent, None).unwrap_err().code, ErrorCode::Conflict);
}

#[test]
fn entries_in_other_layers_are_reported() {
    // `expected` says, for each conflict, whether it breaks the agent.
    let check = |agent, project: Option<&str>, files: &[(&str, &str)], expected: &[bool]| {
        let scratch = Scratch::new();
        let lab = scratch.path("lab").to_str().unwrap().replace('\\', "/");
        scratch.save("lab/.git", "");
        scratch.save("lab/rig/notes", "");
        files.iter().for_each(|(name, text)| scratch.save(name, &text.replace("LAB", &lab)));
        let scope = Scope::new(&scratch.machine, agent, project.map(Path::new)).unwrap();
        let found = scope.conflicts(&stdio());
        assert_eq!(found.iter().map(|c| c.breaks_agent).collect::<Vec<_>>(), expected, "{found:?}");
    };
    let local = (CLAUDE, r#"{"projects": {"LAB": {"mcpServers": {"functray": {}}}}}"#);
    let servers = r#"{"mcpServers": {"functray": {}}}"#;
    check(Agent::ClaudeCode, None, &[local, ("lab/.mcp.json", servers)], &[false, false]);
    check(Agent::ClaudeCode, Some("lab"), &[local], &[false]);
    check(Agent::ClaudeCode, Some("lab"), &[(CLAUDE, servers)], &[]);

    let (url, command) = ("mcp_servers.functray.url = 'u'", "mcp_servers.functray.command = 'c'");
    let (trusted, in_lab) = ((CODEX, "[projects.\"LAB\"]"), "lab/.codex/config.toml");
    check(Agent::Codex, None, &[trusted, (in_lab, url)], &[true]);
    check(Agent::Codex, None, &[trusted, (in_lab, command)], &[false]);
    check(Agent::Codex, Some("lab"), &[(CODEX, url)], &[true]);
    check(Agent::Codex, Some("lab/rig"), &[(in_lab, url)], &[true]);
    check(Agent::Codex, Some("lab"), &[(CODEX, command), (in_lab, url)], &[]);
    check(Agent::Codex, None, &[(CODEX, url)], &[]);

    check(Agent::Opencode, None, &[("opencode.jsonc", r#"{"mcp": {"functray": {}}}"#)], &[false]);
}

#[tokio::test]
async fn mending_an_entry_that_makes_no_sense_writes_the_usual_one() {
    let (scratch, hub) = setting();
    scratch.save(OPENCODE, r#"{"mcp": {"functray": true}}"#);
    assert!(matches!(card(&hub, &scratch, Agent::Opencode).status, CardStatus::OutOfDate { .. }));
    // Spawned, as the window does it.
    let (own_hub, machine) = (hub.clone(), scratch.machine.clone());
    let mending =
        tokio::spawn(async move { mend(&own_hub, &machine, Agent::Opencode, None).await });
    mending.await.unwrap().unwrap();
    assert_eq!(card(&hub, &scratch, Agent::Opencode).status, CardStatus::Connected);
}
