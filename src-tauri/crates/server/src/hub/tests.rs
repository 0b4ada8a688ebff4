//! What only the app can do to a call: approve it, and stop it. These run real Python.

use std::{fs, sync::Arc, time::Duration};

use functray_base::Home;
use functray_catalog::{Source, SourceKind};
use serde_json::json;
use tempfile::TempDir;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::{Answer, Call, Hub, Options};
use crate::{
    access::{Caller, TokenEdit},
    engine::EngineState,
};

const CODE: &str = "
import signal, time
def echo(x): return x
def stubborn(x):
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    open('begun', 'w').close()
    time.sleep(600)
";

struct App {
    hub: Arc<Hub>,
    token: String,
    folder: TempDir,
}

impl App {
    fn new(rule: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("rig.py"), CODE).unwrap();
        let hub = Hub::open(Options {
            sources: vec![Source::new(SourceKind::Functions, &folder.path().join("rig.py"))],
            attended: true,
            ..Options::new(Home::open(Some(folder.path().join("home"))).unwrap())
        });
        let (hub, edit) =
            (hub.unwrap(), TokenEdit { rules: Some(rule.into()), ..TokenEdit::default() });
        Self { token: hub.store().create_token("t", edit).unwrap().id, hub, folder }
    }

    fn call(&self, function: &str) -> (JoinHandle<Answer>, CancellationToken) {
        let arguments = serde_json::from_value(json!({"x": 9007199254740993u64})).unwrap();
        let call = Call {
            caller: Caller::Token(self.token.clone()),
            ..Call::by_user("agent", function.into(), arguments)
        };
        let (hub, cancel) = (self.hub.clone(), call.cancel.clone());
        (tokio::spawn(async move { hub.call(call).await }), cancel)
    }

    /// Calls `echo`, does something while the user is being asked, and then answers.
    async fn ask(&self, meanwhile: impl FnOnce(), allow: bool) -> String {
        let (answer, _) = self.call("echo");
        let approval = until(|| self.hub.approvals().pop()).await;
        assert!(approval.arguments.contains("9007199254740993") && approval.agent == "agent");
        meanwhile();
        self.hub.answer_approval(approval.id, allow);
        answer.await.unwrap().text()
    }
}

async fn until<T>(check: impl Fn() -> Option<T>) -> T {
    for _ in 0..6000 {
        if let Some(value) = check() {
            return value;
        }
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    panic!("it never happened");
}

#[tokio::test]
async fn an_approval_holds_for_one_call_of_that_code() {
    let app = App::new("?func:*");
    assert_eq!(app.ask(|| (), true).await, "9007199254740993");
    assert_eq!(app.ask(|| (), false).await, "The user denied this call.");
    let edit = || fs::write(app.folder.path().join("rig.py"), "def echo(x): return 0").unwrap();
    assert!(app.ask(edit, true).await.contains("code changed"));
    let revoke = || app.hub.store().revoke_token(&app.token).unwrap();
    assert!(app.ask(revoke, true).await.contains("revoked"));
    app.hub.close().await;
}

#[tokio::test]
async fn a_cancel_or_two_minutes_of_silence_deny() {
    let app = App::new("?func:*");
    let (answer, cancel) = app.call("echo");
    until(|| app.hub.approvals().pop()).await;
    cancel.cancel();
    assert!(answer.await.unwrap().is_error);
    until(|| app.hub.approvals().is_empty().then_some(())).await;

    let (answer, _) = app.call("echo");
    until(|| app.hub.approvals().pop()).await;
    tokio::time::pause();
    assert!(answer.await.unwrap().text().contains("within two minutes"));
    assert!(app.hub.engines().is_empty());
}

#[tokio::test]
async fn stop_ends_a_call_that_a_cancel_could_not() {
    let app = App::new("func:*");
    let (answer, cancel) = app.call("stubborn");
    until(|| app.folder.path().join("begun").exists().then_some(())).await;
    cancel.cancel();
    assert!(answer.await.unwrap().is_error);

    let (waiting, _) = app.call("echo");
    let engine = until(|| app.hub.engines().pop().filter(|engine| engine.waiting == 1)).await;
    app.hub.stop_call(app.hub.live_calls()[0].id);
    assert!(
        waiting.await.unwrap().text().contains("stopped by the user, so its module state was lost")
    );

    app.hub.stop_engine(&engine.id).await;
    assert_eq!(app.hub.engines()[0].state, EngineState::Stopped);
    app.hub.start_engine(engine.id).await.unwrap();
    assert_eq!(app.hub.engines()[0].state, EngineState::Idle);
    app.hub.close().await;
}
