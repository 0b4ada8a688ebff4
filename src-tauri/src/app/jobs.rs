//! Jobs in the window and in notifications.

use std::{sync::Arc, time::Duration};

use functray_base::Result;
use functray_engine::Progress;
use functray_server::{
    Server,
    jobs::{Interrupt, JobQuery, JobState, JobStatus},
    unblock,
};
use tokio::sync::broadcast::{Receiver, error::RecvError};

use super::{App, Notice, contract::News, trying::TryResult};

pub(super) async fn stop(server: &Server, job: String) -> Result<()> {
    let query = JobQuery { interrupt: Some(Interrupt::Stop), ..JobQuery::of(job) };
    server.jobs.check(&query, &Progress::default()).await.map(drop)
}

pub(super) async fn result(server: &Server, job: String) -> Result<Option<TryResult>> {
    let report = server.jobs.check(&JobQuery::of(job), &Progress::default()).await?;
    let time = report.status.elapsed.map(Duration::from_secs_f64);
    Ok(report.answer.map(|answer| TryResult::new(answer, time)))
}

impl App {
    /// While jobs run, the window asks first.
    pub fn ask_to_quit(&self) {
        let has_jobs = !self.status.borrow().jobs.is_empty();
        if has_jobs { self.open_window(Some(News::Quit)) } else { (self.desktop.quit)() }
    }

    pub(super) async fn announce_jobs(self: Arc<Self>, mut endings: Receiver<JobStatus>) {
        loop {
            let notice = match endings.recv().await {
                Ok(job) => Notice::of_job(&job),
                Err(RecvError::Lagged(_)) => continue,
                Err(RecvError::Closed) => return,
            };
            let app = self.clone();
            unblock(move || notice.map(&app.desktop.notify)).await;
        }
    }
}

impl Notice {
    /// There is none for a job that the user's own Quit cut off.
    fn of_job(job: &JobStatus) -> Option<Self> {
        let title = match job.state {
            JobState::Done => "A job is done",
            JobState::Failed => "A job failed",
            JobState::Cancelled => "A job was cancelled",
            _ => return None,
        };
        Some(Self::new(title, format!("{}, started by {}.", job.function, job.agent)))
    }
}
