//! The registry, and what only the app can do to a call, with scripted workers.

use std::{fs, time::Duration};

use functray_base::Home;
use functray_catalog::{Source, SourceKind};
use functray_engine::scripted;
use serde_json::json;
use tempfile::TempDir;

use super::*;
use crate::{
    Server, Session,
    access::{Caller, TokenEdit},
    jobs::{JobQuery, JobState, Submission},
    service::ToolCall,
    tools::Mode,
    workspace::Options,
};

struct App {
    server: Arc<Server>,
    session: Session,
    token: String,
    folder: TempDir,
}

impl App {
    fn new(rule: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir_all(folder.path().join("lab/sub")).unwrap();
        fs::write(folder.path().join("lab/sub/_impl.py"), "x = 1").unwrap();
        let file = folder.path().join("lab/rig.py");
        fs::write(&file, "def echo(x): pass\ndef polite(x): pass\ndef stubborn(x): pass").unwrap();
        let home = Home::open(Some(functray_testing::home_without_keychain(folder.path())));
        let options = Options {
            sources: vec![Source::new(SourceKind::Functions, &folder.path().join("lab"))],
            attended: true,
            launcher: scripted::launch,
            ..Options::new(home.unwrap())
        };
        let server = Server::open(options).unwrap();
        let edit = TokenEdit { rules: Some(rule.into()), ..TokenEdit::default() };
        let token = server.workspace.store().create_token("t", edit).unwrap().id;
        let session = Session::new(server.clone(), Caller::Token(token.clone()), Mode::Basic);
        Self { server, session, token, folder }
    }

    fn submit(&self, function: &str) -> u64 {
        self.server.submit(self.call(function))
    }

    fn call(&self, function: &str) -> Call {
        let arguments = serde_json::from_value(json!({"x": 9007199254740993u64})).unwrap();
        let call = ToolCall {
            name: function.into(),
            arguments,
            agent: "agent".into(),
            ..ToolCall::default()
        };
        self.session.call_of(call, Progress::default())
    }

    async fn answer(&self, id: u64) -> String {
        self.server.calls.wait(id).await.text()
    }

    /// Waits until the call has left the queue, and returns its state.
    async fn begun(&self, id: u64) -> CallState {
        let mut events = self.server.events.subscribe();
        loop {
            let status = self.server.calls.statuses().into_iter().find(|status| status.id == id);
            match status.unwrap().state {
                CallState::Queued => drop(events.recv().await),
                state => return state,
            }
        }
    }

    /// Calls `echo`, does something while the user is being asked, and then answers.
    async fn ask(&self, meanwhile: impl FnOnce(), allow: bool) -> String {
        let id = self.submit("echo");
        let CallState::AwaitingApproval { approval } = self.begun(id).await else { panic!() };
        assert!(approval.arguments.contains("9007199254740993") && approval.token == "t");
        meanwhile();
        self.server.calls.approve(id, allow);
        self.answer(id).await
    }

    fn is_empty(&self) -> bool {
        self.server.calls.records.lock().by_id.is_empty()
    }
}

#[tokio::test]
async fn an_answer_waits_to_be_collected_once() {
    let app = App::new("func:*");
    let id = app.submit("echo");
    app.server.calls.ended(|_| true).await;
    assert!(app.server.calls.statuses().is_empty());
    assert_eq!(app.answer(id).await, "9007199254740993");
    assert_eq!(app.answer(id).await, "There is no such call.");
    assert!(app.is_empty());
}

#[tokio::test]
async fn leaving_a_wait_cancels_the_call() {
    let app = App::new("func:*");
    let id = app.submit("polite");
    assert_eq!(app.begun(id).await, CallState::Running);
    assert!(app.answer(id).now_or_never().is_none());
    app.server.calls.ended(|_| true).await;
    assert!(app.is_empty());
}

#[tokio::test]
async fn an_approval_holds_for_one_call_of_that_code() {
    let app = App::new("?func:*");
    assert_eq!(app.ask(|| (), true).await, "9007199254740993");
    assert_eq!(app.ask(|| (), false).await, "The user denied this call.");
    let edit = || fs::write(app.folder.path().join("lab/rig.py"), "def echo(x): return 0").unwrap();
    assert!(app.ask(edit, true).await.contains("code changed"));
    let rotate = || drop(app.server.workspace.store().rotate_token(&app.token).unwrap());
    assert!(app.ask(rotate, true).await.contains("rotated"));
    let edit_helper = || fs::write(app.folder.path().join("lab/sub/_impl.py"), "x = 2").unwrap();
    assert!(app.ask(edit_helper, true).await.contains("code changed"));
    let revoke = || app.server.workspace.store().revoke_token(&app.token).unwrap();
    assert!(app.ask(revoke, true).await.contains("revoked"));
}

#[tokio::test]
async fn a_cancel_or_two_minutes_of_silence_deny() {
    let app = App::new("?func:*");
    let id = app.submit("echo");
    app.begun(id).await;
    app.server.calls.cancel(id);
    app.server.calls.approve(id, true);
    assert_eq!(app.answer(id).await, "The call was cancelled.");

    let id = app.submit("echo");
    app.begun(id).await;
    tokio::time::pause();
    assert!(app.answer(id).await.contains("within two minutes"));
    assert!(app.is_empty());
}

#[tokio::test(start_paused = true)]
async fn stop_ends_a_call_that_a_cancel_could_not() {
    let app = App::new("func:*");
    let stubborn = app.submit("stubborn");
    app.begun(stubborn).await;
    app.server.calls.cancel(stubborn);
    assert_eq!(app.answer(stubborn).await, "The call was cancelled.");

    let waiting = app.submit("echo");
    tokio::time::sleep(Duration::from_mins(1)).await;
    let states = app.server.calls.statuses().into_iter().map(|status| status.state);
    assert_eq!(Vec::from_iter(states), [CallState::Running, CallState::Queued]);
    app.server.calls.stop(stubborn);
    assert!(
        app.answer(waiting).await.contains("stopped by the user, so its module state was lost")
    );
}

#[tokio::test]
async fn a_job_waits_for_its_approval_with_no_caller() {
    let app = App::new("?func:*");
    for (allow, state) in [(true, JobState::Done), (false, JobState::Failed)] {
        let Submission::Job(job) = app.session.submit_job(app.call("echo")).await else { panic!() };
        assert_eq!(job.state, JobState::AwaitingApproval);
        app.server.calls.approve(app.server.calls.statuses()[0].id, allow);
        let query = JobQuery { wait: Duration::from_mins(1), ..JobQuery::of(job.job) };
        let report = app.session.own_job(&query, &Progress::default()).await.unwrap();
        assert_eq!(report.status.state, state);
        assert!(app.is_empty());
    }
}

#[tokio::test(start_paused = true)]
async fn a_long_wait_is_explained_in_the_answer() {
    let app = App::new("func:*");
    let first = app.submit("polite");
    app.begun(first).await;
    let waiting = app.submit("echo");
    tokio::time::sleep(Duration::from_secs(123)).await;
    app.server.calls.cancel(first);
    let note = "Note: this call waited 2m 3s for Python, which was busy with another call (";
    assert!(app.answer(waiting).await.contains(note));
}

#[tokio::test]
async fn closing_answers_every_call_before_it_returns() {
    let app = App::new("func:*");
    let running = app.submit("stubborn");
    app.begun(running).await;
    let queued = app.submit("echo");
    app.server.close().await;
    let answer = |id| app.answer(id).now_or_never().unwrap();
    assert!(answer(running).contains("Functray quit during the call"));
    assert!(answer(queued).contains("It did not run"));
}
