//! `list`, `check` and `call`.

use std::{io::Read, process::ExitCode};

use anyhow::{Context, Result};
use clap::Args;
use functray_base::{Home, JsonObject, limits, text::count};
use functray_engine::Progress;
use functray_ipc::Failover;
use functray_mcp::tool_result;
use functray_server::{
    Workspace,
    access::{Caller, Rules, Tool},
    jobs::Submission,
    service::{Request, ToolCall, call_tool, submit},
    tools::Answer,
    workspace::StateNeeded,
};

use crate::{
    args::Serving,
    serve::asked_to_quit,
    terminal::{one_line, say, table, warn_of},
};

#[derive(Args)]
pub struct ListArgs {
    /// Show what this token can reach, and the rule that decided
    #[arg(long, value_name = "ID")]
    token: Option<String>,
    /// Print an array of function records
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    serving: Serving,
}

#[derive(Args)]
pub struct CallArgs {
    /// The function's id or tool name
    function: String,
    /// The arguments as a JSON object, or - to read it from stdin
    #[arg(long, value_name = "JSON", default_value = "{}")]
    args: String,
    /// Start it as a job in the running Functray, and print the job's id
    #[arg(long)]
    background: bool,
    /// Print the MCP tool result
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    serving: Serving,
}

pub fn list(args: ListArgs, home: Home) -> Result<()> {
    let state_needed = if args.token.is_some() { StateNeeded::All } else { StateNeeded::None };
    let snapshot = Workspace::open(args.serving.into_options(home, state_needed)?)?.snapshot();
    let token = args.token.map(|id| snapshot.state.token(&id)).transpose()?;
    let view = snapshot.view(&Caller::from_token(token.map(|token| token.id.clone())))?;
    let explanation = token
        .map(|token| Rules::parse(&token.rules))
        .transpose()?
        .map(|rules| rules.explain(&snapshot.catalog));
    warn_of(snapshot.catalog.problems());
    for rule in explanation.iter().flat_map(|explanation| &explanation.unmatched) {
        tracing::warn!("Rule {} matches nothing: {}", rule.line, rule.text);
    }

    if args.json {
        return say(serde_json::to_string_pretty(&Vec::from_iter(
            view.tools.iter().map(Tool::record),
        ))?);
    }
    if view.tools.is_empty() {
        tracing::warn!(
            "{}",
            if token.is_some() {
                "This token reaches no function."
            } else {
                "No functions. Add some with `functray source add`."
            }
        );
    }
    match explanation {
        None => table(view.tools.iter().map(|Tool { function, .. }| {
            [function.id.clone(), function.category.clone(), function.declaration.title.clone()]
        })),
        Some(explanation) => table(explanation.functions.into_iter().map(|function| {
            let rule = function.rule.map_or("no rule matches".to_owned(), |rule| {
                format!("rule {}: {}", rule.line, rule.text)
            });
            [format!("{:?}", function.verdict).to_lowercase(), function.id, rule]
        })),
    }
}

pub fn check(serving: Serving, home: Home) -> Result<ExitCode> {
    let catalog =
        Workspace::open(serving.into_options(home, StateNeeded::None)?)?.snapshot().catalog.clone();
    catalog.problems().try_for_each(say)?;
    for loaded in &catalog.sources {
        let path = loaded.source.path.display();
        loaded.left_out().iter().try_for_each(|line| say(format!("{path}: {}", one_line(line))))?;
    }
    let problems = catalog.problems().count();
    say(format!(
        "{}, {}.",
        count(catalog.functions().count(), "function"),
        count(problems, "problem")
    ))?;
    Ok(ExitCode::from(u8::from(problems > 0)))
}

pub async fn call(args: CallArgs, home: Home) -> Result<ExitCode> {
    let call = ToolCall {
        name: args.function,
        arguments: read_arguments(args.args)?,
        agent: "functray call".to_owned(),
        folder: std::env::current_dir().ok(),
        whole: true,
    };
    let service = Failover::for_command(args.serving.into_options(home.clone(), StateNeeded::Env)?);
    let server = service.own_server().await?;
    if args.background {
        anyhow::ensure!(
            server.is_none(),
            "A job would end with this command. Start the app or `functray serve`, and give no \
             sources or engines here."
        );
        return match submit(&service, Request::StartJob(call), Progress::default()).await {
            Submission::Job(job) if args.json => {
                say(serde_json::to_string(&job)?).map(|()| ExitCode::SUCCESS)
            }
            Submission::Job(job) => say(job.job).map(|()| ExitCode::SUCCESS),
            Submission::Answered(refusal) => {
                show(refusal, args.json, &home).map(|()| ExitCode::FAILURE)
            }
        };
    }
    let answer = tokio::select! {
        answer = call_tool(&service, call, Progress::default()) => answer,
        () = asked_to_quit() => Answer::error("Interrupted."),
    };
    // A problem may be why the call failed.
    if let Some(server) = server.filter(|_| answer.is_error) {
        warn_of(server.workspace.snapshot().catalog.problems());
    }
    let failed = answer.is_error;
    let shown = show(answer, args.json, &home);
    service.close().await;
    shown.map(|()| ExitCode::from(u8::from(failed)))
}

pub fn show(answer: Answer, as_json: bool, home: &Home) -> Result<()> {
    if as_json {
        let mut result = tool_result(answer);
        result.result_type = None;
        return say(serde_json::to_string(&result)?);
    }
    if answer.is_error {
        eprintln!("{}", answer.text());
    } else if !answer.text().is_empty() {
        say(answer.text())?;
    }
    answer.images.iter().try_for_each(|png| {
        say(format!(
            "Figure: {}",
            functray_server::store::results::save_image(home, png)?.display()
        ))
    })
}

fn read_arguments(mut json: String) -> Result<JsonObject> {
    if json == "-" {
        json.clear();
        std::io::stdin()
            .take(limits::REQUEST_BYTES as u64 + 1)
            .read_to_string(&mut json)
            .context("Cannot read the arguments")?;
    }
    anyhow::ensure!(json.len() <= limits::REQUEST_BYTES, limits::request_too_large());
    anyhow::ensure!(!limits::nests_too_deeply(json.as_bytes(), 0), limits::nested_too_deeply());
    serde_json::from_str(json.trim_start_matches('\u{feff}'))
        .context(r#"--args takes a JSON object such as {"x": 1}"#)
}
