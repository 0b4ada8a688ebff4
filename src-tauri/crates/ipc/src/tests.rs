//! The failover, over a real socket, with scripted workers.

use std::{fs, sync::Arc};

use functray_base::Home;
use functray_catalog::{Source, SourceKind};
use functray_engine::{Progress, scripted};
use functray_server::{
    Server,
    access::Caller,
    service::{ToolCall, call_tool},
    tools::Mode,
    workspace::Options,
};
use serde_json::{Value, json};

use crate::{Claim, Failover, Owner};

struct Rig {
    options: Options,
    client: Arc<Failover>,
    _folder: tempfile::TempDir,
}

impl Rig {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home =
            Home::open(Some(functray_testing::home_without_keychain(folder.path()))).unwrap();
        let options = Options { launcher: scripted::launch, ..Options::new(home) };
        let file = folder.path().join("rig.py");
        fs::write(&file, "def count(x=0): pass\ndef polite(x=0): pass\ndef echo(x): pass").unwrap();
        let server = Server::open(options.clone()).unwrap();
        server.workspace.add_source(Source::new(SourceKind::Functions, &file)).unwrap();
        let client = Arc::new(Failover::for_client(options.clone(), Caller::User, Mode::Basic));
        Self { options, client, _folder: folder }
    }

    fn start_owner(&self) -> (Owner, Arc<Server>) {
        let server = Server::open(self.options.clone()).unwrap();
        (Owner::start(Claim::take(&self.options.home).unwrap(), server.clone()).unwrap(), server)
    }

    fn call(
        &self,
        name: &str,
        x: Value,
        progress: Progress,
    ) -> impl Future<Output = String> + use<> {
        let arguments = [("x".to_owned(), x)].into_iter().collect();
        let call = ToolCall { name: name.to_owned(), arguments, ..ToolCall::default() };
        let client = self.client.clone();
        async move { call_tool(&*client, call, progress).await.text() }
    }

    async fn count(&self) -> String {
        self.call("count", json!(0), Progress::default()).await
    }

    /// Returns once the call is running.
    async fn begin_long_call(&self) -> tokio::task::JoinHandle<String> {
        let progress = Progress::default();
        let mut updates = progress.updates();
        let call = tokio::spawn(self.call("polite", json!(0), progress));
        while updates.next().await != "begun" {}
        call
    }
}

#[tokio::test]
async fn a_client_follows_the_owner_and_hears_of_each_move_once() {
    let rig = Rig::new();
    assert_eq!([rig.count().await, rig.count().await], ["1", "2"]);
    let (owner, _) = rig.start_owner();
    assert!(rig.count().await.starts_with("1\nNote: Functray quit or started"));
    assert_eq!(rig.count().await, "2");
    assert!(rig.client.own_server().await.unwrap().is_none());

    let cut_off = rig.begin_long_call().await;
    owner.close().await;
    assert!(cut_off.await.unwrap().contains("The call was cancelled"));
    while rig.client.own_server().await.unwrap().is_none() {
        tokio::task::yield_now().await;
    }
    assert!(rig.count().await.starts_with("1\nNote: Functray quit or started"));
}

#[tokio::test]
async fn a_call_that_began_here_ends_here() {
    let rig = Rig::new();
    let call = rig.begin_long_call().await;
    let here = rig.client.own_server().await.unwrap().unwrap();
    let _owner = rig.start_owner();
    assert!(rig.count().await.starts_with('1'));
    here.calls.stop(here.calls.statuses()[0].id);
    assert!(call.await.unwrap().contains("stopped by the user"));
}

#[tokio::test]
async fn an_unreadable_request_fails_alone_and_leaving_cancels() {
    let rig = Rig::new();
    let (_owner, server) = rig.start_owner();
    let call = rig.begin_long_call().await;
    let deep = (0..200).fold(json!(1), |inner, _| json!([inner]));
    assert!(rig.call("echo", deep, Progress::default()).await.contains("nested past the limit"));
    assert_eq!(server.calls.statuses().len(), 1);

    call.abort();
    server.calls.ended(|_| true).await;
    assert_eq!(rig.count().await, "2");
}
