//! The jobs of every process of a home. They are in the history's database, and cleared with it.

use std::{
    fs::{self, File},
    path::PathBuf,
};

use functray_base::{
    Error, Home, Result, files,
    home::{from_stored, to_stored},
    limits::MB,
    random_hex,
};
use rusqlite::{OptionalExtension, Row, params};

use super::{Activity, KEPT_SECONDS, unusable};
use crate::{
    jobs::{Interrupt, JobState, JobStatus},
    tools::Answer,
};

const KEPT_JOBS: i64 = 1_000;
const KEPT_BYTES: i64 = 256 * MB as i64;
const RUNNERS: &str = "runners";

/// A `transient` job began while the history was off, and goes with its runner.
pub(super) const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS jobs (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, runner TEXT NOT NULL,
        transient INTEGER NOT NULL, token TEXT, agent TEXT NOT NULL, function TEXT NOT NULL,
        started INTEGER NOT NULL, state TEXT NOT NULL, halt TEXT, ended INTEGER, elapsed REAL,
        answer BLOB)";
const STATUS: &str = "SELECT id, function, agent, token, started, state, elapsed FROM jobs";

/// A process that runs jobs. The system lets go of its lock however it ends, which is how the
/// others tell a job that runs from one that was cut off.
pub(crate) struct Runner {
    pub id: String,
    file: PathBuf,
    _lock: File,
}

impl Runner {
    pub fn register(home: &Home) -> Result<Self> {
        let folder = home.folder(RUNNERS)?;
        for old in fs::read_dir(&folder).into_iter().flatten().flatten() {
            if files::is_abandoned(&old) && has_ended(home, &files::name_of(&old.path())) {
                let _ = fs::remove_file(old.path());
            }
        }
        let id = random_hex(8);
        let file = folder.join(&id);
        let lock = files::open_private(&file).and_then(|lock| lock.lock().map(|()| lock));
        Ok(Self { _lock: lock.map_err(Error::io("lock", &file))?, id, file })
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.file);
    }
}

fn has_ended(home: &Home, runner: &str) -> bool {
    match File::open(home.path().join(RUNNERS).join(runner)) {
        Ok(lock) => lock.try_lock_shared().is_ok(),
        Err(cause) => cause.kind() == std::io::ErrorKind::NotFound,
    }
}

impl Activity {
    pub(crate) fn add_job(&self, job: &JobStatus, runner: &str, transient: bool) -> Result<()> {
        let JobStatus { job, function, agent, token, started, state, .. } = job;
        let insert =
            "INSERT INTO jobs (id, runner, transient, token, agent, function, started, state)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
        let values =
            params![job, runner, transient, token, agent, function, started, state.as_ref()];
        self.database.execute(insert, values).map(drop).map_err(unusable)
    }

    pub(crate) fn set_job_state(&self, job: &str, state: JobState) -> Result<()> {
        let update = "UPDATE jobs SET state = ? WHERE id = ? AND ended IS NULL";
        self.database.execute(update, (state.as_ref(), job)).map(drop).map_err(unusable)
    }

    /// A job ends once: no later word changes it. The jobs that ended longest ago make room.
    pub(crate) fn end_job(&self, job: &JobStatus, answer: Option<&Answer>) -> Result<()> {
        let update = "UPDATE jobs SET state = ?, elapsed = ?, answer = ?, ended = unixepoch()
            WHERE id = ? AND ended IS NULL";
        let answer = answer.map(to_stored).transpose()?;
        let values = params![job.state.as_ref(), job.elapsed, answer, job.job];
        self.database.execute(update, values).map_err(unusable)?;
        let trim = "DELETE FROM jobs WHERE number IN (
            SELECT number FROM (
                SELECT number, id, count() OVER newer AS jobs, sum(length(answer)) OVER newer AS bytes
                FROM jobs WHERE ended IS NOT NULL WINDOW newer AS (ORDER BY ended DESC, number DESC))
            WHERE id != ? AND (jobs > ? OR bytes > ?))";
        self.database.execute(trim, (&job.job, KEPT_JOBS, KEPT_BYTES)).map(drop).map_err(unusable)
    }

    /// Leaves word for the job's runner.
    pub(crate) fn interrupt_job(&self, job: &str, interrupt: Interrupt) -> Result<()> {
        let update = "UPDATE jobs SET halt = ? WHERE id = ? AND ended IS NULL";
        self.database.execute(update, (interrupt.as_ref(), job)).map(drop).map_err(unusable)
    }

    pub(crate) fn interrupts(&self, runner: &str) -> Result<Vec<(String, Interrupt)>> {
        let query =
            "SELECT id, halt FROM jobs WHERE runner = ? AND ended IS NULL AND halt NOT NULL";
        let interrupt = |row: &Row| {
            Ok((row.get(0)?, row.get::<_, String>(1)?.parse().unwrap_or(Interrupt::Cancel)))
        };
        let read = || self.database.prepare(query)?.query_map([runner], interrupt)?.collect();
        let interrupts: rusqlite::Result<_> = read();
        interrupts.map_err(unusable)
    }

    /// Newest first.
    pub(crate) fn jobs(&self) -> Result<Vec<JobStatus>> {
        self.settle_jobs()?;
        let query = format!("{STATUS} ORDER BY number DESC");
        let read = || self.database.prepare(&query)?.query_map([], job_status)?.collect();
        let jobs: rusqlite::Result<_> = read();
        jobs.map_err(unusable)
    }

    pub(crate) fn job(&self, job: &str) -> Result<Option<JobStatus>> {
        self.settle_jobs()?;
        let query = format!("{STATUS} WHERE id = ?");
        self.database.query_row(&query, [job], job_status).optional().map_err(unusable)
    }

    pub(crate) fn job_answer(&self, job: &str) -> Result<Option<Answer>> {
        let query = "SELECT answer FROM jobs WHERE id = ? AND answer NOT NULL";
        let stored = self.database.query_row(query, [job], |row| row.get::<_, Vec<u8>>(0));
        let stored = stored.optional().map_err(unusable)?;
        stored.map(|stored| from_stored(&stored, "The job's result")).transpose()
    }

    /// Ends the jobs of runners that are gone, and forgets those that are not to be kept.
    pub(crate) fn settle_jobs(&self) -> Result<()> {
        let interrupted = JobState::Interrupted.as_ref();
        let settle = || {
            let query = "SELECT DISTINCT runner FROM jobs WHERE ended IS NULL OR (transient AND state != ?)";
            let mut query = self.database.prepare(query)?;
            let runners = query.query_map([interrupted], |row| row.get(0))?;
            let runners: Vec<String> = runners.collect::<rusqlite::Result<_>>()?;
            for runner in runners.iter().filter(|runner| has_ended(&self.home, runner)) {
                for change in [
                    "UPDATE jobs SET state = ?1, ended = unixepoch() WHERE runner = ?2 AND ended IS NULL",
                    "DELETE FROM jobs WHERE state != ?1 AND runner = ?2 AND transient",
                ] {
                    self.database.execute(change, (interrupted, runner))?;
                }
            }
            self.database.execute("DELETE FROM jobs WHERE ended < unixepoch() - ?", [KEPT_SECONDS])
        };
        settle().map(drop).map_err(unusable)
    }
}

fn job_status(row: &Row) -> rusqlite::Result<JobStatus> {
    let state: String = row.get("state")?;
    Ok(JobStatus {
        job: row.get("id")?,
        function: row.get("function")?,
        agent: row.get("agent")?,
        token: row.get("token")?,
        started: row.get("started")?,
        state: state.parse().unwrap_or(JobState::Failed),
        elapsed: row.get("elapsed")?,
        output: String::new(),
    })
}
