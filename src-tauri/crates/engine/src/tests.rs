//! Pools and turns, with a scripted worker and a clock that skips every wait.

use std::{sync::Arc, time::Duration};

use functray_base::{Home, Outcome};
use parking_lot::Mutex;

use crate::*;

struct Rig {
    engines: Engines,
    environment: Environment,
    overdue: Mutex<Vec<String>>,
    _home: tempfile::TempDir,
}

impl Rig {
    fn new(startup_code: &str) -> Self {
        let home = tempfile::tempdir().unwrap();
        let setup = Arc::new(Setup {
            home: Home::open(Some(home.path().to_owned())).unwrap(),
            matlab_kind: MatlabKind::Octave,
            matlab_root: None,
            python: None,
            startup_code: startup_code.to_owned(),
            working_folder: None,
            shares_folder: false,
            env: Default::default(),
        });
        Self {
            engines: Engines::new(scripted::launch, || ()),
            environment: Environment {
                engine: EngineId::Octave,
                workers: 1,
                dedicated_to: None,
                codebases: vec![],
                setup,
                worker: None,
            },
            overdue: Mutex::default(),
            _home: home,
        }
    }

    /// Each call has a timeout of one second. Returns its value or error, and its notes.
    async fn call_with(
        &self,
        name: &str,
        client: &Client,
        controls: &Controls,
    ) -> (Outcome, String) {
        let invocation = Invocation {
            environment: self.environment.clone(),
            entry: Entry::Function(Target { name: name.to_owned(), ..Target::default() }),
            caller: String::new(),
            arguments: Arguments::default(),
            functions: Vec::new(),
            delivery: Delivery::WHOLE,
            timeout: Some(Duration::from_secs(1)),
        };
        let progress = Progress::default();
        let turn = self.engines.turn(&self.environment, &progress, &controls.cancel).await;
        let overdue = |early: Completion| self.overdue.lock().push(early.into_error().message);
        let Completion { reply, outcome, notes, .. } =
            turn.unwrap().unwrap().run(&invocation, client, controls, &progress, overdue).await;
        let said =
            reply.error.map_or_else(|| reply.value.unwrap().to_string(), |error| error.message);
        (outcome, [vec![said], notes].concat().join(" "))
    }

    async fn call(&self, name: &str, client: &Client) -> String {
        self.call_with(name, client, &Controls::default()).await.1
    }

    fn state(&self) -> EngineState {
        self.engines.status(&EngineId::Octave).state
    }
}

#[tokio::test(start_paused = true)]
async fn a_timeout_interrupts_then_takes_a_late_result_then_ends_the_worker() {
    let (rig, client) = (Rig::new(""), &Client::default());
    assert_eq!(
        rig.call("polite", client).await,
        "The call timed out after 1 s. Octave is still running."
    );
    assert_eq!(
        rig.call_with("late", client, &Controls::default()).await,
        (Outcome::Ok, "2 Note: the call timed out after 1 s, but then returned by itself.".into())
    );
    assert!(rig.call("stubborn", client).await.contains("Octave had to be ended"));
    assert!(rig.call("count", client).await.starts_with("1 Note: Octave was restarted"));
}

#[tokio::test(start_paused = true)]
async fn an_attached_worker_is_never_ended_and_its_caller_is_answered() {
    let (rig, client) = (Rig::new("attached"), &Client::default());
    rig.call("stubborn", client).await;
    assert_eq!(*rig.overdue.lock(), ["The call timed out after 1 s, and goes on in Octave."]);
    assert_eq!(rig.call("count", client).await, "2");
}

#[tokio::test(start_paused = true)]
async fn each_client_of_a_lost_generation_is_told_once() {
    let mut rig = Rig::new("");
    let [one, other, newcomer] = &<[Client; 3]>::default();
    rig.call("count", other).await;
    assert!(rig.call("crash", one).await.starts_with("Octave crashed during the call"));
    assert_eq!(rig.call("count", one).await, "1");
    assert_eq!(rig.call("count", newcomer).await, "2");
    assert_eq!(
        rig.call("count", other).await,
        "3 Note: Octave was restarted because it crashed, so the workspace was lost."
    );
    assert_eq!(rig.call("count", other).await, "4");

    assert!(rig.call("edited", one).await.contains("because its code changed"));
    rig.environment.workers = 2;
    assert!(rig.call("count", one).await.contains("because its source's options changed"));
}

#[tokio::test(start_paused = true)]
async fn a_start_outlasts_a_timeout_but_not_a_stop() {
    let (rig, client) = (Rig::new("slow"), &Client::default());
    assert!(
        rig.call("count", client).await.contains("timed out after 10 s while Octave was starting")
    );
    assert_eq!(rig.state(), EngineState::Starting);

    let controls = Controls::default();
    controls.stop.cancel();
    assert_eq!(rig.call_with("count", client, &controls).await.0, Outcome::Cancelled);
    tokio::task::yield_now().await;
    assert_eq!(rig.state(), EngineState::Stopped);

    rig.call("count", client).await;
    tokio::time::sleep(Duration::from_mins(1)).await;
    assert_eq!(rig.call("count", client).await, "1");
}
