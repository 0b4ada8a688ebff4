//! All that a client can ask of Functray, in this process or in the home's owner.
//!
//! A new operation is a [`Request`] and its arm below. Every transport carries it as it is.

use std::path::PathBuf;

use async_trait::async_trait;
use functray_base::{Error, ErrorCode, JsonObject, Result};
use functray_catalog::{FunctionRecord, ReloadReport};
use functray_engine::{EngineId, Progress};
use futures_util::stream::BoxStream;
use serde::{Deserialize, Serialize};

use crate::{
    Event, Session,
    jobs::{JobQuery, JobReport, JobStatus, Submission},
    tools::Answer,
    unblock,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    ListTools,
    CallTool(ToolCall),
    /// Answers with a job in place of an answer if the call takes long.
    CallAsTask(ToolCall),
    /// Answers with a job, or with the call's refusal.
    StartJob(ToolCall),
    /// One of the caller's own.
    CheckJob(JobQuery),
    CheckAnyJob(JobQuery),
    ListAllJobs,
    Reload,
    StartEngine(EngineId),
    /// Answers whether there is a window to show.
    ShowWindow,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ToolCall {
    pub name: String,
    pub arguments: JsonObject,
    /// The client's own name for itself.
    pub agent: String,
    /// Where a client on this machine was started, which is one of its data folders.
    pub folder: Option<PathBuf>,
    /// It is for a person or a script, who wants no summary in place of data.
    pub whole: bool,
}

#[derive(Debug, Serialize, Deserialize, derive_more::From, derive_more::TryInto)]
pub enum Response {
    Tools(Vec<FunctionRecord>),
    Answer(Answer),
    Started(JobStatus),
    Job(Box<JobReport>),
    Jobs(Vec<JobStatus>),
    Reloaded(ReloadReport),
    Whether(bool),
    Done(()),
}

impl Request {
    pub fn tool_call(&self) -> Option<&ToolCall> {
        match self {
            Self::CallTool(call) | Self::CallAsTask(call) | Self::StartJob(call) => Some(call),
            _ => None,
        }
    }
}

impl From<Submission> for Response {
    fn from(submission: Submission) -> Self {
        match submission {
            Submission::Answered(answer) => answer.into(),
            Submission::Job(status) => status.into(),
        }
    }
}

/// Serves one caller in one mode.
#[async_trait]
pub trait Service: Send + Sync {
    /// Dropping the future cancels the request.
    async fn request(&self, request: Request, progress: Progress) -> Result<Response>;

    /// Whether a handle, a file or a function can be an argument.
    fn has_references(&self) -> bool {
        true
    }

    /// Yields each time that this caller's list of tools changes.
    fn tool_changes(&self) -> BoxStream<'static, ()>;
}

/// Makes a request whose response has a known type.
pub async fn ask<T: TryFrom<Response>>(service: &dyn Service, request: Request) -> Result<T> {
    typed(service.request(request, Progress::default()).await?)
}

/// For an agent, every failure is an answer.
pub async fn call_tool(service: &dyn Service, call: ToolCall, progress: Progress) -> Answer {
    let answer = service.request(Request::CallTool(call), progress).await.and_then(typed);
    answer.unwrap_or_else(|fault| Answer::error(fault.message))
}

/// For a request that may make a job of its call. Every failure is an answer.
pub async fn submit(service: &dyn Service, request: Request, progress: Progress) -> Submission {
    match service.request(request, progress).await {
        Ok(Response::Started(status)) => Submission::Job(status),
        response => {
            let answer = response.and_then(typed);
            Submission::Answered(answer.unwrap_or_else(|fault| Answer::error(fault.message)))
        }
    }
}

fn typed<T: TryFrom<Response>>(response: Response) -> Result<T> {
    response.try_into().map_err(|_| Error::new(ErrorCode::Io, "Functray answered another request."))
}

#[async_trait]
impl Service for Session {
    async fn request(&self, request: Request, progress: Progress) -> Result<Response> {
        let server = &self.server;
        Ok(match request {
            Request::ListTools => self.tools().await?.into(),
            Request::CallTool(call) => self.call(call, progress).await.into(),
            Request::CallAsTask(call) => self.call_as_task(call, progress).await.into(),
            Request::StartJob(call) => {
                self.all_jobs()?;
                self.submit_job(self.call_of(call, progress)).await.into()
            }
            Request::CheckJob(query) => Box::new(self.own_job(&query, &progress).await?).into(),
            Request::CheckAnyJob(query) => {
                Box::new(self.all_jobs()?.check(&query, &progress).await?).into()
            }
            Request::ListAllJobs => self.all_jobs()?.list().await?.into(),
            Request::Reload => {
                let workspace = server.workspace.clone();
                unblock(move || workspace.reload()).await?.into()
            }
            Request::StartEngine(id) => server.start_engine(id).await?.into(),
            Request::ShowWindow => {
                server.events.send(Event::ShowWindow);
                server.workspace.options().attended.into()
            }
        })
    }

    fn tool_changes(&self) -> BoxStream<'static, ()> {
        self.changes()
    }
}
