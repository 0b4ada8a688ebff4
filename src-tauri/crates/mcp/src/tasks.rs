//! Jobs in the terms of the tasks extension. A task's id is its job's.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use functray_base::{Error, ErrorCode};
use functray_server::{
    Service,
    jobs::{JobQuery, JobReport, JobState, JobStatus},
    service::{Request, ask},
};
use rmcp::{
    ErrorData,
    model::{DetailedTask, Task, TaskPayload, TaskStatus},
};

use crate::tool_result;

const POLL_INTERVAL_MS: u64 = 1_000;

pub fn working(job: &JobStatus) -> Task {
    let started = UNIX_EPOCH + Duration::from_secs(job.started.unsigned_abs());
    let updated = started + Duration::from_secs_f64(job.elapsed.unwrap_or(0.0));
    let iso = |time: SystemTime| humantime::format_rfc3339_seconds(time).to_string();
    let mut task = Task::new(&job.job, TaskStatus::Working, iso(started), iso(updated));
    task.status_message = Some(job.output.clone()).filter(|output| !output.is_empty());
    task.with_poll_interval_ms(POLL_INTERVAL_MS)
}

pub async fn check(service: &dyn Service, query: JobQuery) -> Result<DetailedTask, ErrorData> {
    let report = ask::<Box<JobReport>>(service, Request::CheckJob(query)).await;
    let JobReport { status, answer } = *report.map_err(protocol_error)?;
    let payload = match answer {
        None => TaskPayload::Working,
        Some(_) if status.state == JobState::Cancelled => TaskPayload::Cancelled,
        // A function's failure is a result too.
        Some(answer) => {
            let result = serde_json::to_value(tool_result(answer)).and_then(serde_json::from_value);
            TaskPayload::Completed { result: result.expect("a tool result is a JSON object") }
        }
    };
    Ok(DetailedTask::new(working(&status), payload))
}

fn protocol_error(Error { code, message }: Error) -> ErrorData {
    match code {
        ErrorCode::NotFound | ErrorCode::Unauthorized => ErrorData::invalid_params(message, None),
        _ => ErrorData::internal_error(message, None),
    }
}
