//! A worker for tests, with no process. The function's name says what it does.

use std::time::Duration;

use async_trait::async_trait;
use functray_base::{Result, Value};
use futures_util::{FutureExt, future::BoxFuture};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::{
    Entry, Environment, Invocation, Reply,
    output::Output,
    worker::{Keeping, Worker, WorkerError},
};

struct Scripted {
    calls: i128,
    is_attached: bool,
}

/// The start-up code `slow` takes a minute, and `attached` gives a worker that may not be killed.
pub fn launch(environment: Environment) -> BoxFuture<'static, Result<Box<dyn Worker>>> {
    async move {
        let code = environment.setup.startup_code.as_str();
        if code == "slow" {
            sleep(Duration::from_mins(1)).await;
        }
        Ok(Box::new(Scripted { calls: 0, is_attached: code == "attached" }) as Box<dyn Worker>)
    }
    .boxed()
}

#[async_trait]
impl Worker for Scripted {
    fn is_attached(&self) -> bool {
        self.is_attached
    }

    fn is_alive(&mut self) -> bool {
        true
    }

    /// `echo` returns its first argument, and the others how many calls this worker has had.
    async fn call(
        &mut self,
        invocation: &Invocation,
        _: &Keeping,
        output: &Output,
        interrupt: &CancellationToken,
    ) -> Result<Reply, WorkerError> {
        let Entry::Function(target) = &invocation.entry else { panic!("no built-in is scripted") };
        self.calls += 1;
        let mut value = Value::Integer(self.calls);
        match target.name.as_str() {
            "echo" => value = invocation.arguments.named[0].1.clone(),
            "count" => {}
            "polite" => {
                output.push(b"begun\n");
                interrupt.cancelled().await;
                return Err(WorkerError::Interrupted);
            }
            "late" => sleep(Duration::from_secs(2)).await,
            "stubborn" => {
                output.push(b"begun\n");
                sleep(Duration::from_hours(1)).await;
            }
            "crash" => return Err(WorkerError::Died("crashed".to_owned())),
            "edited" if self.calls > 1 => {
                return Err(WorkerError::Stale { reason: "its code changed", has_state: true });
            }
            other => assert_eq!(other, "edited"),
        }
        Ok(Reply { value: Some(value), ..Reply::default() })
    }

    async fn close(self: Box<Self>) {}
}
