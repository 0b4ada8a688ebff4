use proptest::prelude::*;
use serde_json::json;

use super::{samples, *};

const PATH: &[&str] = &["mcp_servers", "functray"];

/// `after` is `before` with `entry` put in, or with none, taken out.
#[track_caller]
fn check(syntax: Syntax, before: &str, entry: Option<Value>, after: &str) {
    let mut document = Document::parse(syntax, before).unwrap();
    match &entry {
        Some(entry) => document.put(PATH, entry),
        None => document.remove(PATH),
    }
    .unwrap();
    assert_eq!(document.text(), after);
    assert_eq!(document.get(PATH), entry.as_ref());
}

#[test]
fn json_follows_the_layout_of_the_file() {
    let check = |before, after| check(Syntax::Jsonc, before, Some(json!({"a": [1, 2]})), after);
    check("", "{\n  \"mcp_servers\": {\n    \"functray\": {\n      \"a\": [1, 2]\n    }\n  }\n}\n");
    check(r#"{"x":1}"#, r#"{"x":1, "mcp_servers": {"functray":{"a":[1,2]}}}"#);
    check(
        "{\r\n\t\"mcp_servers\": {\r\n\t\t\"b\": 1 // b\r\n\t}\r\n}",
        "{\r\n\t\"mcp_servers\": {\r\n\t\t\"b\": 1, // b\r\n\t\t\"functray\": {\r\n\t\t\t\"a\": [1, 2]\r\n\t\t}\r\n\t}\r\n}",
    );
    check(
        r#"{"mcp_servers": {"functray": {/* mine */ "a": 0, "b": 0}}}"#,
        r#"{"mcp_servers": {"functray": {/* mine */ "a": [1,2]}}}"#,
    );
}

#[test]
fn json_loses_every_copy_of_a_repeated_key_and_no_comment() {
    let check = |before, after| check(Syntax::Jsonc, before, None, after);
    check(
        r#"{"mcp_servers": {"functray": 1, "b": 2, "functray": 3}}"#,
        r#"{"mcp_servers": { "b": 2}}"#,
    );
    check(
        r#"{"mcp_servers": {"b": 2, /* of b */ "functray": 1}}"#,
        r#"{"mcp_servers": {"b": 2 /* of b */}}"#,
    );
    check("{\"mcp_servers\": { // a\n\"functray\": 1}}", "{\"mcp_servers\": { // a\n}}");
}

#[test]
fn toml_keeps_the_shape_that_the_entry_has() {
    let entry = json!({"url": "new", "h": {"T": "t", "Mine": "m"}});
    let check = |before, after| check(Syntax::Toml, before, Some(entry.clone()), after);
    check("", "[mcp_servers.functray]\nurl = \"new\"\nh = { T = \"t\", Mine = \"m\" }\n");
    check(
        "[mcp_servers.functray]\n  command = 'x'\n\n# h\n[mcp_servers.functray.h]\nMine = 'm'\n",
        "[mcp_servers.functray]\n  url = \"new\"\n\n# h\n[mcp_servers.functray.h]\nMine = 'm'\nT = \"t\"\n",
    );
    check(
        "[mcp_servers]\nfunctray.h.Mine = 'm'\nb = 1\nfunctray.url = 'old' # why\n[z]",
        "[mcp_servers]\nfunctray.h.Mine = 'm'\nb = 1\nfunctray.url = \"new\" # why\nfunctray.h.T = \"t\"\n[z]",
    );
    check(
        "mcp_servers = { functray = { env.A = 'a', h.Mine = 'm', env.B = 'b' } }",
        "mcp_servers = { functray = { h.Mine = 'm', url = \"new\", h.T = \"t\" } }",
    );
    check(
        "[mcp_servers.functray.h]\nT = 't'\nMine = 'm'\n",
        "[mcp_servers.functray.h]\nT = 't'\nMine = 'm'\n\n[mcp_servers.functray]\nurl = \"new\"\n",
    );
    check(
        "[[mcp_servers.functray]]\nurl = 'a'\n[mcp_servers.functray.h]\n[[mcp_servers.functray]]\n",
        "[mcp_servers.functray]\nurl = \"new\"\nh = { T = \"t\", Mine = \"m\" }\n",
    );
}

#[test]
fn toml_leaves_no_orphan_sub_table() {
    let before =
        "[mcp_servers.functray]\nurl = 'u'\n\n# b\n[b]\n\n[mcp_servers.functray.h]\nT = 't'\n";
    check(Syntax::Toml, before, None, "\n# b\n[b]\n");
}

#[test]
fn a_fault_names_its_line() {
    let check = |syntax, text: &str, start: &str| {
        let put = Document::parse(syntax, text).and_then(|mut file| file.put(PATH, &json!({})));
        assert!(put.as_ref().is_err_and(|cause| cause.starts_with(start)), "{put:?}");
    };
    check(Syntax::Jsonc, "{\n\"a\": 1\n\"b\": 2}", "line 2: Expected comma");
    check(Syntax::Json, "{\n// a\n}", "line 2: Comments are not allowed");
    check(Syntax::Json, "[]", "line 1");
    check(Syntax::Json, &"[".repeat(100_000), "line 1");
    check(Syntax::Json, r#"{"mcp_servers": []}"#, "`mcp_servers` holds no table");
    check(Syntax::Toml, "[a]\n\n[a]", "line 3: duplicate key");
    check(Syntax::Toml, &format!("a = {}", "[".repeat(100_000)), "line 1");
}

fn any_file() -> impl Strategy<Value = (Syntax, String)> {
    proptest::sample::select(&[Syntax::Json, Syntax::Jsonc, Syntax::Toml][..])
        .prop_flat_map(|syntax| (Just(syntax), samples::file(syntax, PATH[0])))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, ..functray_testing::seeded() })]

    #[test]
    fn any_text_stays_text_and_the_rest_keeps_its_meaning((syntax, text) in any_file(), word in "(?s).{0,12}|['\"\\\\\n#/*,}]{0,6}") {
        let mut document = Document::parse(syntax, &text).unwrap();
        let mut expected = document.value.clone();
        for entry in [
            json!({"command": word, "args": [word, ""], "env": {"A": word}}),
            json!({"url": word, "headers": {&word: 1}, "env": {"B": true}}),
        ] {
            document.put(PATH, &entry).unwrap();
            expected[PATH[0]][PATH[1]] = entry;
            prop_assert_eq!(&document.value, &expected);
        }
        document.remove(PATH).unwrap();
        prop_assert_eq!(document.get(PATH), None);
        let mut kept = document.text().into_bytes().into_iter();
        let mut marks = text.bytes().filter(|byte| !byte.is_ascii_whitespace());
        prop_assert!(marks.all(|mark| kept.any(|byte| byte == mark)), "{}", document.text());
    }
}
