//! Everything that the window can ask and be told. `ui/src/lib/contract.ts` is generated from it.

use std::{path::PathBuf, sync::Arc};

use functray_agent_config::{Agent, Machine, Scope};
use functray_base::{Error, Problem, Result, log};
use functray_catalog::{
    Source,
    editor::{self, Document, ToolForm},
};
use functray_engine::{
    EngineId, EngineStatus,
    interpreters::{PythonEnvironment, python_environments},
};
use functray_server::{
    Event,
    access::{Explanation, Rules, TokenEdit},
    calls::CallStatus,
    handles::HeldValue,
    jobs::JobStatus,
    store::{
        Settings,
        activity::{Activity, CallFilter, CallRecord},
    },
    unblock,
};
use functray_setup::connect::{self, Card, ConnectRequest, Preview, Report};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    App, Notice, jobs,
    memory::Memory,
    sources::{self, FunctionDetail, FunctionRow, InstalledEngine, Overview, SourcePreview},
    tokens::{self, NewToken, TokenView},
    trying::{self, TryResult},
};

#[derive(Deserialize)]
pub struct Question {
    pub id: u64,
    /// A [`Request`], unless a field is out of range, and then the question still gets its answer.
    pub request: Value,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Message {
    Reply { id: u64, value: Value },
    Failure { id: u64, error: Error },
    News { news: News },
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum News {
    Changed {
        topics: Vec<Event>,
    },
    Progress {
        call: u64,
        text: String,
    },
    /// The user picked an agent in the tray.
    Connect {
        agent: Agent,
    },
    /// The user picked a job in the tray.
    Activity,
    /// The user picked Quit in the tray while jobs ran.
    Quit,
}

/// Makes `Request`, `Replies` and `answer` from one table of `action(fields) -> Reply = work;`.
macro_rules! actions {
    (
        with $app:ident { $($any:ident($($any_field:ident: $any_type:ty),*) -> $any_reply:ty = $any_work:expr;)* }
        with $host:ident, $server:ident, $workspace:ident
        blocking { $($slow:ident($($slow_field:ident: $slow_type:ty),*) -> $slow_reply:ty = $slow_work:expr;)* }
        async { $($quick:ident($($quick_field:ident: $quick_type:ty),*) -> $quick_reply:ty = $quick_work:expr;)* }
    ) => {
        #[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
        #[serde(tag = "action")]
        #[expect(non_camel_case_types)]
        pub enum Request {
            start { port: Option<u16> },
            $($any { $($any_field: $any_type),* },)*
            $($slow { $($slow_field: $slow_type),* },)*
            $($quick { $($quick_field: $quick_type),* },)*
        }

        #[cfg(test)]
        #[derive(ts_rs::TS)]
        #[expect(dead_code, reason = "only its TypeScript is used")]
        pub struct Replies {
            start: (),
            $($any: $any_reply,)*
            $($slow: $slow_reply,)*
            $($quick: $quick_reply,)*
        }

        pub async fn answer($app: Arc<App>, request: Request) -> Result<Value> {
            match request {
                Request::start { port } => json($app.start(None, port).await?),
                $(Request::$any { $($any_field),* } => unblock(move || json::<$any_reply>($any_work)).await,)*
                request => {
                    let $host = $app.host().await?;
                    let $server = $host.session.server.clone();
                    let $workspace = $server.workspace.clone();
                    let reply = match request {
                        $(Request::$slow { $($slow_field),* } => unblock(move || json::<$slow_reply>($slow_work)).await,)*
                        $(Request::$quick { $($quick_field),* } => json::<$quick_reply>($quick_work),)*
                        _ => unreachable!("it was answered without the server"),
                    };
                    // Announces whatever the action saved.
                    let _ = $server.workspace.current().await;
                    reply
                }
            }
        }
    };
}

fn json<T: Serialize>(reply: T) -> Result<Value> {
    serde_json::to_value(reply)
        .map_err(|cause| Error::invalid(format!("Cannot show that: {cause}.")))
}

fn open_log(app: &App) -> Result<()> {
    let file = log::path(&app.home);
    open::that_detached(&file).map_err(Error::io("open", &file))
}

actions! {
    with app {
        quit() -> () = (app.desktop.quit)();
        restart() -> () = (app.desktop.restart)();
        copy(text: String) -> () = (app.desktop.copy)(text)?;
        starts_at_login() -> bool = (app.desktop.starts_at_login)();
        start_at_login(on: bool) -> () = (app.desktop.start_at_login)(on)?;
        memory() -> Memory = app.memory();
        end_welcome() -> () = app.remember(|memory| memory.welcomed = true)?;
        keep_draft(draft: Option<Document>) -> () = app.remember(|memory| memory.draft = draft)?;
        keep_rules(rules: Vec<(String, String)>) -> () = app.remember(|memory| memory.rules = rules)?;
        interpreters(near: PathBuf) -> Vec<PythonEnvironment> = python_environments(Some(&near));
        warnings() -> Vec<String> = app.warnings.lock().clone();
        dismiss_warning(text: String) -> () = app.warnings.lock().retain(|other| *other != text);
        open_log() -> () = open_log(&app)?;
        copy_diagnostics() -> () = (app.desktop.copy)(functray_setup::diagnostics::report(&app.home))?;

        open_document(file: PathBuf) -> Document = Document::open(&file)?;
        save_document(document: Document) -> Document = document.save()?;
        check_document(document: Document) -> Vec<Problem> =
            editor::read(&document.file, &document.text).problems;
        tool_forms(text: String) -> Vec<ToolForm> = editor::tools(&text)?;
        add_tool(text: String) -> String = editor::add_tool(&text)?;
        remove_tool(text: String, index: usize) -> String = editor::remove_tool(&text, index)?;
        change_tool(text: String, index: usize, tool: ToolForm) -> String =
            editor::change_tool(&text, index, &tool)?;
        functions_in(code: PathBuf) -> Vec<String> =
            editor::functions_in(&code)?.into_iter().map(|function| function.name).collect();
        add_function(file: PathBuf, text: String, code: PathBuf, name: String) -> String =
            editor::add_function(&file, &text, &code, &name)?;
    }

    with host, server, workspace
    blocking {
        overview() -> Overview = sources::overview(&host)?;
        reload() -> Notice = host.reload()?;
        functions_by_source() -> Vec<Vec<FunctionRow>> = sources::functions_by_source(&workspace)?;
        search(query: String) -> Vec<FunctionRow> = sources::search(&workspace, &query)?;
        function(id: String) -> FunctionDetail = sources::function(&workspace, &id)?;
        suggest_source(path: PathBuf) -> Source = sources::suggest(&workspace, &path);
        preview_source(source: Source) -> SourcePreview = sources::preview(&workspace, source)?;
        left_out(source: Source) -> Vec<String> = sources::left_out(&workspace, &source)?;
        put_source(source: Source) -> () = workspace.add_source(source).map(drop)?;
        remove_source(path: PathBuf) -> () = workspace.store().remove_source(&path)?;
        add_examples() -> () = sources::add_examples(&workspace)?;

        tokens() -> Vec<TokenView> = tokens::list(&workspace)?;
        create_token(edit: TokenEdit) -> NewToken = tokens::create(&workspace, edit)?;
        edit_token(id: String, edit: TokenEdit) -> () = workspace.store().edit_token(&id, edit)?;
        rotate_token(id: String) -> NewToken = tokens::shown(&workspace, workspace.store().rotate_token(&id)?)?;
        revoke_token(id: String) -> () = workspace.store().revoke_token(&id)?;
        copy_token(id: String) -> () = (app.desktop.copy)(tokens::text(&workspace, &id)?)?;
        explain_rules(rules: String) -> Explanation =
            Rules::parse(&rules)?.explain(&workspace.current_blocking()?.catalog);

        agent_cards(project: Option<PathBuf>) -> Vec<Card> =
            connect::cards(&workspace, &Machine::current()?, project.as_deref())?;
        preview_connection(request: ConnectRequest) -> Preview =
            connect::preview(&workspace, &Machine::current()?, &request)?;
        copy_snippet(request: ConnectRequest) -> () =
            (app.desktop.copy)(connect::snippet(&workspace, &Machine::current()?, &request)?)?;
        undo(agent: Agent, project: Option<PathBuf>) -> () =
            Scope::new(&Machine::current()?, agent, project.as_deref())?.undo(workspace.home())?;
        disconnect(agent: Agent, project: Option<PathBuf>) -> () =
            Scope::new(&Machine::current()?, agent, project.as_deref())?.remove(workspace.home()).map(drop)?;

        history(filter: CallFilter) -> Vec<CallRecord> = Activity::open(workspace.home())?.calls(&filter)?;
        clear_history() -> () = Activity::open(workspace.home())?.clear()?;
        settings() -> Settings = workspace.current_blocking()?.settings.clone();
        env_names() -> Vec<String> = workspace.current_blocking()?.state.env.keys().cloned().collect();
        set_env(name: String, value: String) -> () = workspace.store().set_env(&name, value.into())?;
        remove_env(name: String) -> () = workspace.store().remove_env(&name)?;
        installed_engines() -> Vec<InstalledEngine> = sources::installed_engines(&workspace)?;
    }
    async {
        submit(id: String, json: String) -> u64 = trying::submit(&host.session, id, &json)?;
        wait(call: u64) -> TryResult = trying::wait(&app, &host.session, call).await;
        cancel(call: u64) -> () = server.calls.cancel(call);
        calls() -> Vec<CallStatus> = server.calls.statuses();
        stop_call(call: u64) -> () = server.calls.stop(call);
        jobs() -> Vec<JobStatus> = server.jobs.list().await?;
        stop_job(job: String) -> () = jobs::stop(&server, job).await?;
        job_result(job: String) -> Option<TryResult> = jobs::result(&server, job).await?;
        approve(call: u64, allow: bool) -> () = server.calls.approve(call, allow);
        held() -> Vec<HeldValue> = server.handles.list(None);
        release(handle: String) -> String = trying::release(&host.session, &handle).await?;

        connect(request: ConnectRequest, fingerprint: String) -> Report =
            connect::connect(&workspace, &Machine::current()?, &request, Some(&fingerprint)).await?;
        mend(agent: Agent, project: Option<PathBuf>) -> Report =
            connect::mend(&workspace, &Machine::current()?, agent, project.as_deref()).await?;

        save_settings(settings: Settings) -> () = host.save_settings(settings).await?;
        engines() -> Vec<EngineStatus> = sources::engines(&server);
        stop_engine(id: EngineId) -> () = server.engines.stop(&id).await;
        start_engine(id: EngineId) -> () = server.start_engine(id).await?;
    }
}
