//! What happens to the user's files. The first tests are the ways that config writers break them.

use std::{thread, time::Duration};

use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::document::samples;

#[track_caller]
fn check(agent: Agent, before: &str, entry: Entry, after: &str) {
    let (scratch, (_, file)) = (Scratch::new(), USER_FILES[agent as usize]);
    scratch.save(file, before);
    assert!(scratch.put(agent, &entry).unwrap());
    assert_eq!(scratch.text(file), after);
    assert!(!scratch.put(agent, &entry).unwrap(), "writing twice changes nothing");
    assert_eq!(scratch.text(file), after);
}

#[test]
fn an_old_stdio_entry_loses_its_keys_and_keeps_the_users() {
    check(
        Agent::Codex,
        r#"[mcp_servers.functray]
command = "old"
args = [
  "stdio",
]
startup_timeout_sec = 30 # slow disk
tool_timeout_sec = 5

[mcp_servers.functray.env]
A = "a"
"#,
        http(),
        r#"[mcp_servers.functray]
startup_timeout_sec = 30 # slow disk
tool_timeout_sec = 5
enabled = true
url = "http://127.0.0.1:7431/mcp"
http_headers = { X-Dff-Access-Token = "atk-1:s" }
"#,
    );
}

#[test]
fn headers_in_a_sub_table_stay_there() {
    let file = |token| {
        format!(
            r#"[mcp_servers.functray]
enabled = true
url = "http://127.0.0.1:7431/mcp"
tool_timeout_sec = 60.0

[mcp_servers.functray.http_headers]
X-Dff-Access-Token = "{token}"
X-Mine = "kept"
"#
        )
    };
    check(Agent::Codex, &file("atk-0:old"), http(), &file("atk-1:s"));
}

#[test]
fn a_hand_written_table_is_not_repeated() {
    check(
        Agent::Codex,
        "[ mcp_servers . 'functray' ] # mine\r\nurl='http://x'\r\nenabled=false\r\n[tui]",
        http(),
        "[ mcp_servers . 'functray' ] # mine\r\nurl=\"http://127.0.0.1:7431/mcp\"\r\nenabled=true\r\n\
         http_headers = { X-Dff-Access-Token = \"atk-1:s\" }\r\ntool_timeout_sec = 86400\r\n[tui]",
    );
}

#[test]
fn inline_servers_get_no_header_after_them() {
    check(
        Agent::Codex,
        "mcp_servers = { b = { command = 'b' } }\n",
        http(),
        "mcp_servers = { b = { command = 'b' }, functray = { enabled = true, \
         url = \"http://127.0.0.1:7431/mcp\", http_headers = { X-Dff-Access-Token = \"atk-1:s\" }, \
         tool_timeout_sec = 86400 } }\n",
    );
}

#[test]
fn other_servers_and_settings_stay() {
    check(
        Agent::ClaudeCode,
        r#"{
  "mcpServers": {
    "b": {"command": "\u00e9"}
  },
  "cost": 1.10e-7
}"#,
        stdio(),
        r#"{
  "mcpServers": {
    "b": {"command": "\u00e9"},
    "functray": {
      "type": "stdio",
      "command": "/bin/functray",
      "args": ["stdio", "--home", "/state", "--token", "atk-1", "--mode", "basic"],
      "timeout": 86400000
    }
  },
  "cost": 1.10e-7
}"#,
    );
}

#[test]
fn comments_stay_in_a_file_named_json() {
    check(
        Agent::Opencode,
        "\u{feff}// mine\n{\n    \"theme\": \"dark\", // at night\n}\n",
        http(),
        "\u{feff}// mine
{
    \"theme\": \"dark\", // at night
    \"mcp\": {
        \"functray\": {
            \"enabled\": true,
            \"type\": \"remote\",
            \"url\": \"http://127.0.0.1:7431/mcp\",
            \"headers\": {
                \"X-Dff-Access-Token\": \"atk-1:s\"
            },
            \"oauth\": false,
            \"timeout\": 86400000
        }
    },
}
",
    );
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link() {
    let scratch = Scratch::new();
    scratch.save("dotfiles/claude.json", "{}");
    std::os::unix::fs::symlink("dotfiles/claude.json", scratch.path(CLAUDE)).unwrap();
    scratch.put(Agent::ClaudeCode, &stdio()).unwrap();
    assert!(scratch.text("dotfiles/claude.json").contains("atk-1"));
    scratch.remove(Agent::ClaudeCode);
    assert_eq!(scratch.text("dotfiles/claude.json"), "{}");
    assert!(scratch.path(CLAUDE).is_symlink());
}

#[test]
fn a_windows_path_reads_back_the_same() {
    let (program, home) = (r"C:\new\Zoë's tools\functray.exe", r#"\\users\"u0041"\"#);
    for agent in Agent::KNOWN {
        let scratch = Scratch::new();
        scratch.put(agent, &Entry::stdio(program, home, "atk-1", "list")).unwrap();
        let entry = scratch.scope(agent).entry().unwrap();
        assert_eq!((entry.flag("--home"), entry.flag("--mode")), (Some(home), Some("list")));
        assert!(matches!(entry, Entry::Stdio { command, .. } if command == program));
    }
}

#[test]
fn a_path_that_the_agent_would_expand_is_refused() {
    for (agent, home) in [(Agent::ClaudeCode, "/${HOME}"), (Agent::Opencode, "/{file:key}")] {
        let refusal = Scratch::new().put(agent, &Entry::stdio("f", home, "atk-1", "basic"));
        assert!(refusal.unwrap_err().message.contains("would replace"));
    }
}

#[test]
fn switching_transport_leaves_nothing_of_the_other() {
    for agent in Agent::KNOWN {
        for (first, second) in [(stdio(), http()), (http(), stdio())] {
            let keys_after = |entries: &[&Entry]| {
                let scratch = Scratch::new();
                entries.iter().for_each(|entry| assert!(scratch.put(agent, entry).unwrap()));
                scratch.scope(agent).target().read().unwrap().keys().cloned()
            };
            assert_eq!(keys_after(&[&first, &second]), keys_after(&[&second]));
        }
    }
}

#[test]
fn a_file_that_cannot_be_edited_is_left_alone() {
    for (agent, file, bytes, cause) in [
        (Agent::ClaudeCode, CLAUDE, &b"{\n\"a\": 1,\n}"[..], "line 2: Trailing commas"),
        (Agent::Codex, CODEX, b"a = 1\nb = \"C:\\Users\"", "line 2: "),
        (Agent::Opencode, OPENCODE, b"{\"mcp\": 1}", "`mcp` holds no table"),
        (Agent::Opencode, OPENCODE, b"{} // caf\xe9", "UTF-8"),
    ] {
        let scratch = Scratch::new();
        scratch.save(file, "");
        fs::write(scratch.path(file), bytes).unwrap();
        let message = scratch.put(agent, &stdio()).unwrap_err().message;
        assert!(message.contains(cause), "{message}");
        assert_eq!(fs::read(scratch.path(file)).unwrap(), bytes);
    }
}

#[cfg(unix)]
#[test]
fn secrets_and_backups_are_for_the_user_alone() {
    use std::os::unix::fs::MetadataExt;
    let scratch = Scratch::new();
    let mode = |path: PathBuf| fs::metadata(path).unwrap().mode() & 0o777;
    scratch.save(CODEX, "a = 1");
    for (entry, expected) in [(stdio(), 0o664), (http(), 0o600), (http(), 0o600)] {
        scratch.set_mode(CODEX, 0o664);
        scratch.put(Agent::Codex, &entry).unwrap();
        assert_eq!(mode(scratch.path(CODEX)), expected);
    }
    let backups = fs::read_dir(scratch.path("state/backups")).unwrap().next().unwrap().unwrap();
    assert_eq!(fs::read_to_string(backups.path().join("original")).unwrap(), "a = 1");
    assert_eq!([mode(backups.path()), mode(backups.path().join("previous"))], [0o700, 0o600]);

    scratch.set_mode(CODEX, 0o444);
    assert!(scratch.put(Agent::Codex, &stdio()).unwrap_err().message.contains("read-only"));
}

#[test]
fn what_claude_code_writes_under_its_lock_is_kept() {
    let scratch = Scratch::new();
    let lock = scratch.path(".claude.json.lock");
    fs::create_dir(&lock).unwrap();
    thread::scope(|threads| {
        threads.spawn(|| scratch.put(Agent::ClaudeCode, &stdio()).unwrap());
        thread::sleep(Duration::from_millis(100));
        scratch.save(CLAUDE, r#"{"numStartups": 2}"#);
        fs::remove_dir(&lock).unwrap();
    });
    assert!(scratch.text(CLAUDE).starts_with(r#"{"numStartups": 2, "mcpServers""#));
    assert!(!lock.exists());
}

#[cfg(unix)]
#[test]
fn an_abandoned_lock_is_taken_over() {
    let scratch = Scratch::new();
    let lock = scratch.path(".claude.json.lock");
    fs::create_dir(&lock).unwrap();
    fs::File::open(&lock).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    assert!(scratch.put(Agent::ClaudeCode, &stdio()).unwrap());
}

#[test]
fn the_entry_goes_to_the_file_that_the_agent_reads() {
    let check = |agent, variable: &str, files: &[(&str, &str)], expected: &str| {
        let mut scratch = Scratch::new();
        scratch.machine.environment.insert(variable.into(), scratch.path("moved").into());
        files.iter().for_each(|(name, text)| scratch.save(name, text));
        assert_eq!(scratch.scope(agent).target().file, scratch.path(expected));
    };
    let jsonc = ".config/opencode/opencode.jsonc";
    check(Agent::ClaudeCode, "CLAUDE_CONFIG_DIR", &[], "moved/.claude.json");
    check(Agent::ClaudeCode, "", &[(".claude/.config.json", "{}")], ".claude/.config.json");
    check(Agent::Codex, "CODEX_HOME", &[], "moved/config.toml");
    check(Agent::Opencode, "XDG_CONFIG_HOME", &[], "moved/opencode/opencode.json");
    check(Agent::Opencode, "", &[(OPENCODE, "{}"), (jsonc, "{}")], jsonc);
    check(Agent::Opencode, "", &[(OPENCODE, r#"{"mcp":{"functray":{}}}"#), (jsonc, "")], OPENCODE);
}

#[test]
fn a_nested_opencode_entry_stays_nested() {
    let scratch = Scratch::new();
    scratch.save(OPENCODE, r#"{"mcp": {"servers": {"functray": {"disabled": true}}}}"#);
    scratch.put(Agent::Opencode, &stdio()).unwrap();
    let file: serde_json::Value = serde_json::from_str(&scratch.text(OPENCODE)).unwrap();
    let command = "/bin/functray stdio --home /state --token atk-1 --mode basic".split(' ');
    let entry = json!({
        "type": "local", "command": command.collect::<Vec<_>>(), "timeout": {"execution": 86400000},
    });
    assert_eq!(file, json!({"mcp": {"servers": {"functray": entry}}}));
}

#[test]
fn a_file_made_for_the_entry_goes_with_it() {
    for (agent, file) in USER_FILES {
        let scratch = Scratch::new();
        scratch.put(agent, &http()).unwrap();
        scratch.remove(agent);
        assert!(!scratch.path(file).exists());
    }
}

#[test]
fn disconnecting_keeps_what_changed_in_between() {
    let scratch = Scratch::new();
    scratch.save(CODEX, "a = 1\n");
    scratch.put(Agent::Codex, &stdio()).unwrap();
    scratch.save(CODEX, &(scratch.text(CODEX).replace("a = 1", "a = 2") + "\n# b\n[b]\n"));
    scratch.remove(Agent::Codex);
    assert_eq!(scratch.text(CODEX), "a = 2\n\n# b\n[b]\n");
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

fn any_user_file() -> impl Strategy<Value = (usize, String)> {
    prop_oneof![
        (Just(0), samples::file(document::Syntax::Json, "mcpServers")),
        (Just(1), samples::file(document::Syntax::Toml, "mcp_servers")),
        (Just(2), samples::file(document::Syntax::Jsonc, "mcp")),
    ]
}

proptest! {
    #![proptest_config(functray_testing::seeded())]

    #[test]
    fn connect_then_disconnect_gives_back_every_byte(
        (which, text) in any_user_file(),
        over_http in proptest::collection::vec(any::<bool>(), 1..4),
    ) {
        let (scratch, (agent, file)) = (Scratch::new(), USER_FILES[which]);
        scratch.save(file, &text);
        for over_http in over_http {
            scratch.put(agent, &if over_http { http() } else { stdio() }).unwrap();
            prop_assert_eq!(scratch.scope(agent).entry().unwrap().secret().is_some(), over_http);
        }
        scratch.remove(agent);
        prop_assert_eq!(scratch.text(file), text);
    }
}
