//! Jobs as one caller sees them: its own, for as long as it may see their functions.

use std::{sync::atomic::Ordering, time::Duration};

use functray_base::{Error, ErrorCode, Result};
use functray_engine::Progress;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::{Answer, Helper, Session, discovery};
use crate::{
    access::{Caller, View},
    calls::Call,
    jobs::{Interrupt, JobQuery, JobReport, JobStatus, Jobs, Submission, no_such_job},
};

/// A call that takes longer becomes a task, for a client that has them.
const TASK_AFTER: Duration = Duration::from_secs(5);
const LONGEST_WAIT: Duration = Duration::from_hours(24);
const MOST_LISTED: usize = 50;
const NO_OWNER: &str = "This job ends with this connection, because neither the Functray app nor \
                        `functray serve` is serving it. Get its result before you exit.";

impl Session {
    pub(super) async fn start_job(&self, mut call: Call) -> Answer {
        (call.function, call.arguments) =
            match discovery::unwrap_call(Helper::StartJob.name(), &mut call.arguments) {
                Ok(named) => named,
                Err(message) => return self.server.refuse(call, message),
            };
        match self.submit_job(call).await {
            Submission::Answered(refusal) => refusal,
            Submission::Job(status)
                if self.server.jobs.outlive_connections.load(Ordering::Relaxed) =>
            {
                Answer::structured(json!({"job": status.job}))
            }
            Submission::Job(status) => {
                Answer::structured(json!({"job": status.job, "note": NO_OWNER}))
            }
        }
    }

    pub(crate) async fn submit_job(&self, call: Call) -> Submission {
        // The job goes on after the request, so it reports to nobody in particular.
        self.server.submit_job(Call { progress: Progress::default(), ..call }, None).await
    }

    /// A caller that may not have jobs gets no tasks either.
    pub(super) async fn submit_as_task(&self, call: Call) -> Submission {
        let snapshot = self.server.workspace.current().await;
        let has_jobs = snapshot.and_then(|it| it.view(&self.caller)).is_ok_and(|view| {
            [Helper::StartJob, Helper::CheckJob].iter().all(|helper| view.helpers.contains(helper))
        });
        match has_jobs {
            true => self.server.submit_job(call, Some(TASK_AFTER)).await,
            false => Submission::Answered(self.server.calls.wait(self.server.submit(call)).await),
        }
    }

    pub(super) async fn check_job(&self, call: Call) -> Result<Answer> {
        #[derive(Deserialize)]
        struct Request {
            job: Option<String>,
            wait: Option<f64>,
            cancel: Option<bool>,
        }
        let Request { job, wait, cancel } = Helper::CheckJob.parse(call.arguments)?;
        let interrupt = (cancel == Some(true)).then_some(Interrupt::Cancel);
        let Some(job) = job.filter(|job| !job.is_empty()) else {
            return match interrupt {
                Some(_) => Err(Error::invalid("Give the `job` to cancel.")),
                None => self.list_jobs().await,
            };
        };
        let wait =
            Duration::from_secs_f64(wait.unwrap_or(0.0).clamp(0.0, LONGEST_WAIT.as_secs_f64()));
        let report = self.own_job(&JobQuery { job, wait, interrupt }, &call.progress).await?;
        Ok(report.answer.unwrap_or_else(|| {
            let JobStatus { job, state, elapsed, output, .. } = report.status;
            Answer::structured(
                json!({"job": job, "state": state, "elapsed": elapsed, "output": output}),
            )
        }))
    }

    pub(crate) async fn own_job(&self, query: &JobQuery, progress: &Progress) -> Result<JobReport> {
        let jobs = &self.server.jobs;
        let status = jobs.status(&query.job).await?;
        let mut snapshots = self.server.workspace.snapshots();
        self.may_read(&status, &*self.view().await?)?;
        // The wait relays the job's output, so it must end as soon as the rules take that away.
        let withdrawn = snapshots.wait_for(|snapshot| {
            snapshot.view(&self.caller).and_then(|view| self.may_read(&status, &view)).is_err()
        });
        let report = tokio::select! {
            report = jobs.check(query, progress) => report?,
            () = async { drop(withdrawn.await) } => JobReport { status: status.clone(), answer: None },
        };
        self.may_read(&status, &*self.view().await?)?;
        Ok(report)
    }

    /// Those of every token, which only the user's own command or window may ask for.
    pub(crate) fn all_jobs(&self) -> Result<&Jobs> {
        match self.caller {
            Caller::User => Ok(&self.server.jobs),
            _ => Err(Error::new(ErrorCode::Unauthorized, "Only the user may ask that.")),
        }
    }

    async fn list_jobs(&self) -> Result<Answer> {
        let mut jobs = self.server.jobs.list().await?;
        let view = self.view().await?;
        jobs.retain(|status| self.may_read(status, &view).is_ok());
        jobs.sort_by_key(|status| status.state.has_ended());
        let row = |JobStatus { job, function, state, elapsed, .. }: &JobStatus| json!({"job": job, "function": function, "state": state, "elapsed": elapsed});
        let mut list = json!({"jobs": Json::from_iter(jobs.iter().take(MOST_LISTED).map(row))});
        if jobs.len() > MOST_LISTED {
            list["notListed"] = (jobs.len() - MOST_LISTED).into();
        }
        Ok(Answer::structured(list))
    }

    fn may_read(&self, status: &JobStatus, view: &View) -> Result<()> {
        if status.token.as_deref() != self.caller.token() || self.caller == Caller::StandIn {
            return Err(no_such_job(&status.job));
        }
        let is_there =
            view.find(&status.function).is_some() || view.helper(&status.function).is_some();
        is_there.then_some(()).ok_or_else(|| {
            let message = format!(
                "The function of job {0} is no longer available to this connection. The user can get \
                 the result with `functray job wait {0}`.",
                status.job
            );
            Error::new(ErrorCode::Unauthorized, message)
        })
    }
}
