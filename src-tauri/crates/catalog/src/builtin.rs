//! The five tools of the MATLAB MCP Server, under its names and with its parameters.

use std::{
    path::Path,
    sync::{Arc, LazyLock},
};

use functray_base::Builtin;
use serde_json::json;

use crate::{
    Annotations, Declaration, Function, InputSchema, LoadedSource, Signature, Source, SourceKind,
};

pub const BUILTIN_SET: &str = "builtin";
/// Of Functray's own tools, such as `read-value`.
pub const HELPER_SET: &str = "functray";

pub(super) static SOURCE: LazyLock<Arc<LoadedSource>> = LazyLock::new(|| source().into());

fn source() -> LoadedSource {
    let script = || vec![("script_path", "Absolute path of a .m file.")];
    let tools = [
        (
            Builtin::Evaluate,
            "evaluate_matlab_code",
            "Evaluate MATLAB code",
            "Runs MATLAB code in the base workspace, and returns what it prints and draws. Variables \
             and the current folder stay for later calls.",
            vec![
                ("code", "The code to run."),
                ("project_path", "Absolute path of a folder to change to first."),
                (
                    "source",
                    "The set of one of the user's sources, as in SET__SCRIPT.name. The code can then call its functions.",
                ),
            ],
        ),
        (
            Builtin::RunFile,
            "run_matlab_file",
            "Run a MATLAB script",
            "Runs a script in the base workspace, from its own folder, and returns what it prints and draws.",
            script(),
        ),
        (
            Builtin::RunTests,
            "run_matlab_test_file",
            "Run MATLAB tests",
            "Runs the tests in a file and reports which passed.",
            script(),
        ),
        (
            Builtin::CheckCode,
            "check_matlab_code",
            "Check MATLAB code",
            "Lists the errors and warnings in a file, with their positions, without running it.",
            script(),
        ),
        (
            Builtin::DetectToolboxes,
            "detect_matlab_toolboxes",
            "List MATLAB toolboxes",
            "Gives the engine's version and its installed toolboxes.",
            vec![],
        ),
    ];
    let source = Source {
        category: Some("matlab".to_owned()),
        ..Source::at(SourceKind::ExtensionFile, Path::new(BUILTIN_SET).join("matlab"))
    };
    let functions = tools.map(|(builtin, name, title, description, parameters)| {
        let property = |&(name, text)| (name, json!({"type": "string", "description": text}));
        let names: Vec<&str> = parameters.iter().map(|(name, _)| *name).collect();
        let declaration = Declaration {
            name: name.to_owned(),
            title: title.to_owned(),
            description: description.to_owned(),
            input_schema: InputSchema::of_properties(
                parameters.iter().map(property).collect(),
                &names[..names.len().min(1)],
            ),
            annotations: match builtin {
                Builtin::CheckCode | Builtin::DetectToolboxes => Annotations::READ_ONLY,
                _ => Annotations::default(),
            },
            signature: Signature {
                positional: names.into_iter().map(str::to_owned).collect(),
                ..Signature::default()
            },
            ..Declaration::default()
        };
        let mut function = Function::new(&source, &source.path, declaration);
        function.builtin = Some(builtin);
        Arc::new(function)
    });
    LoadedSource { functions: functions.into(), ..LoadedSource::empty(source) }
}
