use std::{collections::BTreeMap, path::Path};

use functray_agent_config::Agent;
use functray_base::Problem;
use functray_catalog::ReloadReport;
use functray_testing::check_generated;
use ts_rs::{Config, TS, TypeVisitor};

use super::{
    Notice,
    contract::{Message, Replies, Request},
};

/// Every type that the contract reaches, by name.
struct Declarations(Config, BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_none() {
            return;
        }
        let declaration = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.0));
        match self.1.insert(T::ident(&self.0), declaration.clone()) {
            None => T::visit_dependencies(self),
            Some(earlier) => assert_eq!(earlier, declaration, "two types share a name"),
        }
    }
}

#[test]
fn the_typescript_contract_is_current() {
    let mut declarations = Declarations(Config::new().with_large_int("number"), BTreeMap::new());
    declarations.visit::<Request>();
    declarations.visit::<Replies>();
    declarations.visit::<Message>();
    let mut text = "// Generated from src-tauri/src/app/contract.rs by `cargo test`.\n".to_owned();
    for declaration in declarations.1.values() {
        text.push('\n');
        text.extend(declaration.lines().flat_map(|line| [line.trim_end(), "\n"]));
    }
    check_generated("ui/src/lib/contract.ts", &text);
}

#[test]
fn a_reload_names_its_changes_its_problems_and_who_must_restart() {
    let check = |report: &ReloadReport, expected| {
        assert_eq!(Notice::of_reload(report, Some(Agent::Codex)).body, expected);
    };
    let mut report = ReloadReport::default();
    check(&report, "The list of functions is the same.");

    report.added = ["a", "b", "c", "d"].map(String::from).into();
    report.removed = ["x", "y", "z"].map(String::from).into();
    report.problems =
        vec![Problem::new(Path::new("lab/tools.json"), "No title.", "Add one.").at(4)];
    check(
        &report,
        "Added a, b, c and 1 more.\nRemoved x, y, z.\nRestart Codex to see this.\n\
         1 problem. tools.json:4: No title.",
    );
}
