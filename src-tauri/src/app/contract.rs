//! Everything that the window can ask and be told. `ui/src/lib/contract.ts` is generated from it.

use std::{path::PathBuf, sync::Arc};

use functray_agent_config::{Agent, Machine, Scope};
use functray_base::{Error, Problem, Result};
use functray_catalog::{
    Source,
    editor::{self, Document, ToolForm},
};
use functray_server::{
    access::{Explanation, Rules, TokenEdit},
    connect::{self, Card, ConnectRequest, Preview, Report},
    engine::{
        EngineId, EngineStatus,
        interpreters::{PythonEnvironment, python_environments},
    },
    hub::{Approval, Event, LiveCall},
    store::{
        Settings,
        activity::{Activity, CallFilter, CallRecord},
    },
    unblock,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    App, Notice,
    memory::Memory,
    sources::{self, FunctionDetail, FunctionRow, InstalledEngine, Overview, SourcePreview},
    tokens::{self, NewToken, TokenView},
    trying::Ending,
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
        ticket: u64,
        text: String,
    },
    /// The user picked an agent in the tray.
    Connect {
        agent: Agent,
    },
}

/// Makes `Request`, `Replies` and `answer` from one table of `action(fields) -> Reply = work;`.
macro_rules! actions {
    (
        with $app:ident { $($any:ident($($any_field:ident: $any_type:ty),*) -> $any_reply:ty = $any_work:expr;)* }
        with $server:ident, $hub:ident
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
                    let $server = $app.server().await?;
                    let ($hub, watched) = ($server.hub.clone(), $server.hub.clone());
                    let reply = match request {
                        $(Request::$slow { $($slow_field),* } => unblock(move || json::<$slow_reply>($slow_work)).await,)*
                        $(Request::$quick { $($quick_field),* } => json::<$quick_reply>($quick_work),)*
                        _ => unreachable!("it was answered without the server"),
                    };
                    // Announces whatever the action saved.
                    let _ = watched.current().await;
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
        cancel(ticket: u64) -> () = app.cancel_try(ticket);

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

    with server, hub
    blocking {
        overview() -> Overview = sources::overview(&server)?;
        reload() -> Notice = server.reload()?;
        functions_by_source() -> Vec<Vec<FunctionRow>> = sources::functions_by_source(&hub)?;
        search(query: String) -> Vec<FunctionRow> = sources::search(&hub, &query)?;
        function(id: String) -> FunctionDetail = sources::function(&hub, &id)?;
        suggest_source(path: PathBuf) -> Source = sources::suggest(&hub, &path);
        preview_source(source: Source) -> SourcePreview = sources::preview(&hub, source)?;
        put_source(source: Source) -> () = hub.add_source(source).map(drop)?;
        remove_source(path: PathBuf) -> () = hub.store().remove_source(&path)?;
        add_examples() -> () = sources::add_examples(&hub)?;

        tokens() -> Vec<TokenView> = tokens::list(&hub)?;
        create_token(edit: TokenEdit) -> NewToken = tokens::create(&hub, edit)?;
        edit_token(id: String, edit: TokenEdit) -> () = hub.store().edit_token(&id, edit)?;
        rotate_token(id: String) -> NewToken = tokens::shown(&hub, hub.store().rotate_token(&id)?)?;
        revoke_token(id: String) -> () = hub.store().revoke_token(&id)?;
        copy_token(id: String) -> () = (app.desktop.copy)(tokens::text(&hub, &id)?)?;
        explain_rules(rules: String) -> Explanation =
            Rules::parse(&rules)?.explain(&hub.current_blocking()?.catalog);

        agent_cards(project: Option<PathBuf>) -> Vec<Card> =
            connect::cards(&hub, &Machine::current()?, project.as_deref())?;
        preview_connection(request: ConnectRequest) -> Preview =
            connect::preview(&hub, &Machine::current()?, &request)?;
        copy_snippet(request: ConnectRequest) -> () =
            (app.desktop.copy)(connect::snippet(&hub, &Machine::current()?, &request)?)?;
        undo(agent: Agent, project: Option<PathBuf>) -> () =
            Scope::new(&Machine::current()?, agent, project.as_deref())?.undo(hub.home())?;
        disconnect(agent: Agent, project: Option<PathBuf>) -> () =
            Scope::new(&Machine::current()?, agent, project.as_deref())?.remove(hub.home()).map(drop)?;

        history(filter: CallFilter) -> Vec<CallRecord> = Activity::open(hub.home())?.calls(&filter)?;
        clear_history() -> () = Activity::open(hub.home())?.clear()?;
        settings() -> Settings = hub.current_blocking()?.settings.clone();
        env_names() -> Vec<String> = hub.current_blocking()?.state.env.keys().cloned().collect();
        set_env(name: String, value: String) -> () = hub.store().set_env(&name, value.into())?;
        remove_env(name: String) -> () = hub.store().remove_env(&name)?;
        installed_engines() -> Vec<InstalledEngine> = sources::installed_engines(&hub)?;
    }
    async {
        call(ticket: u64, id: String, json: String) -> Ending =
            app.try_function(&hub, ticket, id, &json).await?;
        live_calls() -> Vec<LiveCall> = hub.live_calls();
        stop_call(id: u64) -> () = hub.stop_call(id);
        approvals() -> Vec<Approval> = hub.approvals();
        answer(id: u64, allow: bool) -> () = hub.answer_approval(id, allow);

        connect(request: ConnectRequest, fingerprint: String) -> Report =
            connect::connect(&hub, &Machine::current()?, &request, Some(&fingerprint)).await?;
        mend(agent: Agent, project: Option<PathBuf>) -> Report =
            connect::mend(&hub, &Machine::current()?, agent, project.as_deref()).await?;

        save_settings(settings: Settings) -> () = server.save_settings(settings).await?;
        engines() -> Vec<EngineStatus> = sources::engines(&hub);
        stop_engine(id: EngineId) -> () = hub.stop_engine(&id).await;
        start_engine(id: EngineId) -> () = hub.start_engine(id).await?;
    }
}
