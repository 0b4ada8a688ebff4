//! Config files as people keep them, for property tests.

use proptest::{
    prelude::*,
    sample::{select, subsequence},
};

use super::Syntax;

/// A valid file with no `functray` entry, whose servers would be under `servers`.
pub fn file(syntax: Syntax, servers: &'static str) -> impl Strategy<Value = String> {
    let body = match syntax {
        Syntax::Toml => toml().boxed(),
        _ => json(syntax == Syntax::Jsonc, servers).boxed(),
    };
    let ending = select(&["", "\n", "\n\n", " \n"][..]);
    (select(&["", "\u{feff}"][..]), body, ending, 0..3).prop_map(
        |(bom, body, ending, line_ends)| {
            let text = format!("{bom}{body}{ending}");
            match line_ends {
                0 => text,
                1 => text.replace('\n', "\r\n"),
                _ => text.replacen('\n', "\r\n", 1),
            }
        },
    )
}

fn json(has_comments: bool, servers: &'static str) -> impl Strategy<Value = String> {
    let members = |all: &[&str]| {
        let all: Vec<_> = all.iter().map(|&member| member.to_owned()).collect();
        subsequence(all.clone(), 0..=all.len())
    };
    let others = members(&[r#""zoë":{"command":"a, }"}"#, "\"b\" : {\n\"url\": \"http://b//\"}"]);
    let settings = members(&[
        r#""n": 1.50e3"#,
        r#""s":"\u00e9 \"functray\": {""#,
        r#""l": [ ]"#,
        r#""cut": ["\ud83d", "\uDC00\\ud83d\ud83d\ude00", 1e999]"#,
    ]);
    let table = proptest::option::of(others.prop_flat_map(move |all| object(all, has_comments)));
    (table, settings)
        .prop_flat_map(move |(table, mut settings)| {
            settings.extend(table.map(|table| format!("\"{servers}\": {table}")));
            Just(settings).prop_shuffle()
        })
        .prop_flat_map(move |members| object(members, has_comments))
}

fn object(members: Vec<String>, has_comments: bool) -> impl Strategy<Value = String> {
    const GAPS: &[&str] =
        &["", " ", "\n", "\n  ", "\n\t", " \n\n    ", " // a, } \n  ", "/* , \n */", "\n// é\n"];
    let gap = select(if has_comments { GAPS } else { &GAPS[..6] });
    (proptest::collection::vec(gap, 2 * members.len() + 1), any::<bool>()).prop_map(
        move |(gaps, wants_last_comma)| {
            let spaced = members.iter().zip(gaps.chunks(2));
            let spaced: Vec<_> =
                spaced.map(|(member, gap)| [gap[0], member, gap[1]].concat()).collect();
            let comma =
                if has_comments && wants_last_comma && !members.is_empty() { "," } else { "" };
            format!("{{{}{comma}{}}}", spaced.join(","), gaps[gaps.len() - 1])
        },
    )
}

fn toml() -> impl Strategy<Value = String> {
    let settings = vec![
        "# mine, with [mcp_servers.functray] in it",
        "a.x = 1_000\nmodel='zoë'   # why\na.y = 1979-05-27",
        "text = \"\"\"\n[mcp_servers.functray]\n\"\"\"",
        "",
    ];
    let servers = &[
        "",
        "mcp_servers = {}",
        "mcp_servers = { b = { command = 'b' } } # inline",
        "mcp_servers = {\n  b.command = 'b', # one, }\n  c = { url = 'c' },\n}",
        "mcp_servers.b.command = 'b'",
        "[mcp_servers]",
        "[mcp_servers]\nb = { command = 'b' }",
        "[ mcp_servers . \"b\" ]\n  command = 'b'\n\n[tui]\n[mcp_servers.b.env]\nA = 'a'",
    ][..];
    let tables = vec!["\n[[hooks]]\nrun = [\n  'a',\n]", "[features]", "# the end"];
    (subsequence(settings, 0..=4), select(servers), subsequence(tables, 0..=3)).prop_map(
        |(settings, servers, tables)| [settings, vec![servers], tables].concat().join("\n"),
    )
}
