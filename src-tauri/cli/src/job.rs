//! `job list`, `job wait` and `job cancel`, for the jobs of every token.

use std::{process::ExitCode, time::Duration};

use anyhow::Result;
use clap::Subcommand;
use functray_base::{ErrorCode, Home};
use functray_engine::Progress;
use functray_ipc::Remote;
use functray_server::{
    jobs::{Interrupt, JobQuery, JobReport, JobStatus, Jobs},
    service::{Request, Response, ask},
};

use crate::{
    functions::show,
    terminal::{say, table, time},
};

#[derive(Subcommand)]
pub enum JobCommand {
    /// List the jobs, the newest last
    List {
        /// Print an array of jobs
        #[arg(long)]
        json: bool,
    },
    /// Wait for a job's end, and print its result as `call` does
    Wait {
        job: String,
        /// Print the MCP tool result
        #[arg(long)]
        json: bool,
    },
    /// Interrupt a job, and end its engine if it goes on
    Cancel { job: String },
}

pub async fn run(command: JobCommand, home: Home) -> Result<ExitCode> {
    let jobs = Jobs::of_others(home.clone());
    let check = async |query: JobQuery| -> Result<Box<JobReport>> {
        let saved = async { jobs.check(&query, &Progress::default()).await.map(Box::new) };
        ask_owner_or(&home, Request::CheckAnyJob(query.clone()), saved).await
    };
    match command {
        JobCommand::List { json } => {
            let mut jobs = ask_owner_or(&home, Request::ListAllJobs, jobs.list()).await?;
            jobs.reverse();
            if json {
                say(serde_json::to_string_pretty(&jobs)?)
            } else {
                table(jobs.into_iter().map(row))
            }?
        }
        JobCommand::Wait { job, json } => loop {
            let query = JobQuery { wait: Duration::from_hours(1), ..JobQuery::of(job.clone()) };
            if let Some(answer) = check(query).await?.answer {
                let code = ExitCode::from(u8::from(answer.is_error));
                return show(answer, json, &home).map(|()| code);
            }
        },
        JobCommand::Cancel { job } => {
            let status = check(JobQuery { interrupt: Some(Interrupt::Stop), ..JobQuery::of(job) })
                .await?
                .status;
            say(format!("Job {} is {}.", status.job, status.state.as_ref()))?
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// The owner knows more than it has `saved`: its jobs' latest output, and the results not kept.
async fn ask_owner_or<T: TryFrom<Response>>(
    home: &Home,
    request: Request,
    saved: impl Future<Output = functray_base::Result<T>>,
) -> Result<T> {
    if let Some(owner) = Remote::find(home).await {
        match ask(&owner, request).await {
            Err(fault) if fault.code == ErrorCode::Disconnected => {}
            response => return Ok(response?),
        }
    }
    Ok(saved.await?)
}

fn row(job: JobStatus) -> [String; 7] {
    let elapsed = job.elapsed.map(|seconds| Duration::from_secs(seconds as u64));
    [
        job.job,
        job.state.as_ref().to_owned(),
        time(job.started),
        elapsed.map_or("-".to_owned(), |time| humantime::format_duration(time).to_string()),
        job.token.unwrap_or("user".to_owned()),
        job.function,
        job.output,
    ]
}
