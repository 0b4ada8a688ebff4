use std::{collections::BTreeSet, path::Path};

use functray_base::Home;
use functray_catalog::{Builtin, Declaration, Function, Source, SourceKind};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::{Verdict::*, *};
use crate::{
    Server, Session,
    service::ToolCall,
    tools::{Helper, Mode},
    workspace::Options,
};

fn function(file: &str, name: &str, category: &str) -> Function {
    let declaration = Declaration {
        name: name.into(),
        category: Some(category.into()),
        tags: vec!["new".into(), "beta".into()],
        ..Declaration::default()
    };
    Function::new(&Source::new(SourceKind::Scripts, Path::new(file)), Path::new(file), declaration)
}

#[track_caller]
fn check(rules: &str, expected: Verdict) {
    assert_eq!(
        Rules::parse(rules).unwrap().verdict(&function("mytest/demo.py", "func", "math")),
        expected,
        "{rules}"
    );
}

#[test]
fn every_form_of_rule() {
    for rule in [
        "category:math",
        "tag:beta",
        "scriptSet:mytest",
        "script:mytest__demo",
        "func:mytest__demo.func",
        "scriptSet:myte*",
        "func:*",
        "func:**",
        "func:my*.*c",
        "func:*.func",
        "func:mytest*func",
    ] {
        check(rule, Allow);
        check(&format!("!{rule}\nfunc:*"), Deny);
        check(&format!("?{rule}"), Ask);
    }
    for rule in [
        "",
        "# func:*",
        "category:mat",
        "tag:math",
        "scriptSet:mytest__demo",
        "script:demo",
        "func:func",
        "func:mytest__demo?func",
        "category:[m]ath",
        "category:{math,x}",
    ] {
        check(rule, Deny);
    }
}

#[test]
fn the_first_match_decides() {
    check("!category:test\ncategory:math", Allow);
    check("!tag:beta\ncategory:math", Deny);
    check("category:math\n!tag:beta", Allow);
    check("# note\n\n?script:*\nfunc:*", Ask);
    let rules = Rules::parse("!category:test\ncategory:math\nfunc:*").unwrap();
    assert_eq!(rules.verdict(&function("mytest/demo.py", "func", "Test")), Deny);
}

#[test]
fn any_rule_can_guard_a_builtin_and_only_its_set_opens_it() {
    let mut builtin = function("builtin/matlab.py", "evaluate", "math");
    builtin.builtin = Some(Builtin::Evaluate);
    for (rules, expected) in [
        ("func:*", Deny),
        ("?func:*", Deny),
        ("?func:*\n!tag:beta\nscriptSet:builtin", Deny),
        ("!func:*.evaluate\nscriptSet:builtin", Deny),
        ("?func:*.evaluate\nscriptSet:builtin", Ask),
        ("func:*\n?tag:beta\nscriptSet:builtin", Ask),
        ("scriptSet:builtin\n?func:*", Allow),
    ] {
        assert_eq!(Rules::parse(rules).unwrap().verdict(&builtin), expected, "{rules}");
    }
}

#[test]
fn a_deny_rule_cannot_miss_by_how_it_is_typed() {
    for rule in [
        "!CATEGORY:Math",
        "  ! category : math \r",
        "！category：math",
        "！ｔａｇ：ｂｅｔａ　",
        "\u{feff}!func:＊",
    ] {
        check(&format!("{rule}\nfunc:*"), Deny);
    }
    for (rule, category) in [
        ("É", "e\u{301}"),
        ("a/*", "A/b/c"),
        (r"a\b", r"a\b"),
        ("a*", "a\nb"),
        ("x", " x "),
        ("*.", "etc."),
        ("c#", "C#"),
        ("ΟΔΟΣ", "οδος"),
    ] {
        let rules = Rules::parse(&format!("!category:{rule}\nfunc:*")).unwrap();
        assert_eq!(rules.verdict(&function("a/b.py", "c", category)), Deny, "{rule}");
    }
}

#[test]
fn a_line_that_is_no_rule_is_refused_with_its_number() {
    for line in ["math", "group:math", "func:", "!!func:*", "!", "!tag:beta # old", "é"] {
        let fault = Rules::parse(&format!("# first\n\n{line}")).err().expect(line);
        assert!(fault.message.starts_with("Line 3 is no rule"), "{fault}");
    }
}

#[test]
fn a_secret_does_not_print() {
    let (token, issued) = Token::new("agent", 0).unwrap();
    let secret = issued.text.expose().split_once(':').unwrap().1;
    assert!(!format!("{token:?} {issued:?}").contains(secret));
    assert_eq!(authenticate(&[token], issued.text.expose(), 0).unwrap().id, issued.id);
}

/// What list, search and call each let the token reach, as ids.
async fn reach(functions: &BTreeSet<(String, String)>, rules: &str) -> [BTreeSet<String>; 5] {
    let folder = tempfile::tempdir().unwrap();
    let mut options = Options::new(Home::open(Some(folder.path().join("home"))).unwrap());
    for (script, name) in functions {
        let file = folder.path().join(format!("{script}.py"));
        let old = std::fs::read_to_string(&file).unwrap_or_default();
        let declared = format!(
            "@DFF.API('Common', category='{}', tags=['{name}'])\ndef {name}(x): pass\n",
            &name[..1]
        );
        std::fs::write(&file, old + &declared).unwrap();
        options.sources.push(Source::new(SourceKind::Scripts, &file));
    }
    let server = Server::open(options).unwrap();
    let token = server
        .workspace
        .store()
        .create_token("t", TokenEdit { rules: Some(rules.into()), ..TokenEdit::default() })
        .unwrap();
    let session = |mode| Session::new(server.clone(), Caller::Token(token.id.clone()), mode);
    let call = async |mode, name: &str, arguments: Value| {
        let call = ToolCall {
            name: name.into(),
            arguments: serde_json::from_value(arguments).unwrap(),
            ..ToolCall::default()
        };
        session(mode).call(call, Default::default()).await
    };
    let ids = |answer: crate::tools::Answer| {
        let records = answer.structured.unwrap()["functions"].take();
        records
            .as_array()
            .unwrap()
            .iter()
            .map(|record| record["id"].as_str().unwrap().to_owned())
            .collect()
    };

    let tools = session(Mode::Basic).tools().await.unwrap();
    assert_eq!(tools.iter().map(|tool| &tool.name).collect::<BTreeSet<_>>().len(), tools.len());
    let mut called = BTreeSet::new();
    for (script, name) in functions {
        // With its argument missing, a function that can be reached says so and starts no engine.
        let id = format!("{script}.{name}");
        let said = call(Mode::List, "call-func", json!({"id": id})).await.text();
        assert!(said.starts_with("Wrong arguments") || said.starts_with("There is no function"));
        called.extend(said.starts_with("Wrong").then_some(id));
    }
    let explained =
        Rules::parse(rules).unwrap().explain(&server.workspace.snapshot().catalog).functions;
    let reach = [
        tools.into_iter().map(|tool| tool.id).filter(|id| Helper::find(id).is_none()).collect(),
        ids(call(Mode::List, "list-func", json!({})).await),
        ids(call(Mode::Search, "search-func", json!({"query": "common", "limit": 50})).await),
        called,
        explained.into_iter().filter(|each| each.verdict != Deny).map(|each| each.id).collect(),
    ];
    server.close().await;
    reach
}

proptest! {
    #![proptest_config(functray_testing::seeded())]

    #[test]
    fn no_text_makes_the_parser_panic(text in r"([!?！#]|func|tag|scriptSet|[:：*\[\]{}\\/.,\n ]|\PC){0,30}") {
        if let Ok(rules) = Rules::parse(&text) {
            rules.verdict(&function("a/b.py", "c", &text));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..functray_testing::seeded() })]

    #[test]
    fn list_search_and_call_agree(
        functions in prop::collection::btree_set(("[ab]__[ab]", "[ab]{1,2}"), 1..10),
        rules in r"([!?]?(category:[ab*]|tag:[ab*]{1,2}|scriptSet:[abA*]|script:[ab*]__[ab*]|func:[ab]?\*[ab]?)\n){0,5}",
    ) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let [listed, others @ ..] = runtime.block_on(reach(&functions, &rules));
        prop_assert_eq!(others, [(); 4].map(|()| listed.clone()));
    }
}
