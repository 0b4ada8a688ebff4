//! The history of calls, in SQLite, shared by every process of a home.

mod recorder;

use std::{collections::HashMap, path::PathBuf, time::Duration};

use functray_base::{Error, ErrorCode, Home, Outcome, Result, files};
pub(crate) use recorder::Recorder;
use rusqlite::{Connection, ErrorCode as Sqlite, Row, TransactionBehavior, params};
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;
const KEPT_CALLS: i64 = 10_000;
const KEPT_SECONDS: i64 = 30 * 24 * 3600;

const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS calls (
        id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, token TEXT, agent TEXT NOT NULL,
        function TEXT NOT NULL, arguments TEXT, outcome TEXT NOT NULL, milliseconds REAL NOT NULL,
        result TEXT);
    CREATE TABLE IF NOT EXISTS token_uses (token TEXT PRIMARY KEY, time INTEGER NOT NULL);
    PRAGMA user_version = 1;";

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct CallRecord {
    pub id: i64,
    /// Seconds since 1970.
    pub time: i64,
    pub token: Option<String>,
    pub agent: String,
    pub function: String,
    /// JSON, unless it was cut for length; then it ends in `…`.
    pub arguments: Option<String>,
    pub outcome: Outcome,
    pub milliseconds: f64,
    /// The start of the result.
    pub result: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, rename_all = "camelCase")]
pub struct CallFilter {
    /// Found in the function, agent, arguments or result.
    pub text: Option<String>,
    pub token: Option<String>,
    pub outcome: Option<Outcome>,
    pub after_id: Option<i64>,
    pub before_id: Option<i64>,
    pub limit: Option<u32>,
}

pub struct Activity {
    home: Home,
    database: Connection,
}

impl Activity {
    /// A damaged log is set aside, and a new one begun.
    pub fn open(home: &Home) -> Result<Self> {
        let database = connect(home).or_else(|cause| {
            set_aside_if_damaged(home, &cause);
            connect(home)
        });
        Ok(Self { home: home.clone(), database: database.map_err(unusable)? })
    }

    /// The newest calls that match, newest first.
    pub fn calls(&self, filter: &CallFilter) -> Result<Vec<CallRecord>> {
        let query = "SELECT * FROM calls
            WHERE (?1 IS NULL OR instr(lower(concat_ws(' ', function, agent, arguments, result)), lower(?1)))
              AND (?2 IS NULL OR token = ?2) AND (?3 IS NULL OR outcome = ?3)
              AND id > ifnull(?4, 0) AND id < ifnull(?5, 1 << 62) AND time >= unixepoch() - ?7
            ORDER BY id DESC LIMIT ifnull(?6, -1)";
        let CallFilter { text, token, outcome, after_id, before_id, limit } = filter;
        let outcome = outcome.as_ref().map(Outcome::as_ref);
        let values = params![text, token, outcome, after_id, before_id, limit, KEPT_SECONDS];
        let read =
            || self.database.prepare_cached(query)?.query_map(values, call_record)?.collect();
        let calls: rusqlite::Result<_> = read();
        calls.map_err(unusable)
    }

    /// When each token was last used, in seconds since 1970.
    pub fn last_uses(&self) -> Result<HashMap<String, i64>> {
        let mut query =
            self.database.prepare("SELECT token, time FROM token_uses").map_err(unusable)?;
        let rows = query.query_map([], |row| row.try_into());
        rows.and_then(Iterator::collect).map_err(unusable)
    }

    /// Forgets every call, and deletes the files that hold long results.
    pub fn clear(self) -> Result<()> {
        let Self { home, database } = self;
        super::results::clear(&home);
        let cleared =
            database.execute_batch("DELETE FROM calls; VACUUM; PRAGMA wal_checkpoint(TRUNCATE);");
        drop(database);
        let fault = cleared.err().filter(|cause| !set_aside_if_damaged(&home, cause));
        let _ = std::fs::remove_file(path(&home, ".damaged"));
        fault.map_or(Ok(()), |cause| Err(unusable(cause)))
    }

    fn append(
        &mut self,
        calls: &[CallRecord],
        uses: &HashMap<String, i64>,
    ) -> rusqlite::Result<()> {
        let batch = self.database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let mut insert =
            batch.prepare_cached("INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)")?;
        for call in calls {
            let CallRecord {
                time, token, agent, function, arguments, milliseconds, result, ..
            } = call;
            let outcome = call.outcome.as_ref();
            insert.execute(params![
                time,
                token,
                agent,
                function,
                arguments,
                outcome,
                milliseconds,
                result
            ])?;
        }
        drop(insert);
        for used in uses {
            batch.execute("REPLACE INTO token_uses VALUES (?, ?)", used)?;
        }
        // Ids grow with time, so both bounds are found from the oldest end without a scan.
        let trim = "DELETE FROM calls WHERE id <= max((SELECT max(id) FROM calls) - ?1,
            ifnull((SELECT id - 1 FROM calls WHERE time >= unixepoch() - ?2 ORDER BY id LIMIT 1), 1 << 62))";
        batch.execute(trim, (KEPT_CALLS, KEPT_SECONDS))?;
        batch.commit()
    }
}

fn path(home: &Home, suffix: &str) -> PathBuf {
    home.path().join(format!("activity.db{suffix}"))
}

fn connect(home: &Home) -> rusqlite::Result<Connection> {
    // Turning on WAL does not wait for other processes, so they take turns here.
    let turn = home.lock_file("activity.lock").ok();
    let _ = turn.as_ref().map(std::fs::File::lock);
    // SQLite gives its side files the rights of this one. Closing a file drops the whole process's
    // locks on it, so one that exists is left alone.
    if !path(home, "").exists() {
        let _ = files::open_private(&path(home, ""));
    }
    let database = Connection::open(path(home, ""))?;
    database.busy_timeout(Duration::from_secs(2))?;
    match database.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? {
        0 => {
            database.pragma_update(None, "journal_mode", "WAL")?;
            database.execute_batch(SCHEMA)?;
        }
        FORMAT => {}
        _ => {
            return Err(rusqlite::Error::ToSqlConversionFailure(
                "a newer Functray wrote it".into(),
            ));
        }
    }
    database.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -256;")?;
    Ok(database)
}

/// Returns whether it did.
fn set_aside_if_damaged(home: &Home, cause: &rusqlite::Error) -> bool {
    let moved = is_damage(cause) && std::fs::rename(path(home, ""), path(home, ".damaged")).is_ok();
    if moved {
        for side in ["-wal", "-shm"] {
            let _ = std::fs::remove_file(path(home, side));
        }
    }
    moved
}

fn is_damage(cause: &rusqlite::Error) -> bool {
    matches!(cause.sqlite_error_code(), Some(Sqlite::DatabaseCorrupt | Sqlite::NotADatabase))
}

fn call_record(row: &Row) -> rusqlite::Result<CallRecord> {
    let outcome: String = row.get("outcome")?;
    Ok(CallRecord {
        id: row.get("id")?,
        time: row.get("time")?,
        token: row.get("token")?,
        agent: row.get("agent")?,
        function: row.get("function")?,
        arguments: row.get("arguments")?,
        outcome: outcome.parse().unwrap_or(Outcome::Failed),
        milliseconds: row.get("milliseconds")?,
        result: row.get("result")?,
    })
}

fn unusable(cause: rusqlite::Error) -> Error {
    let fix = if is_damage(&cause) { " Clear it to begin a new one." } else { "" };
    Error::new(ErrorCode::Io, format!("Cannot use the history: {cause}.{fix}"))
}
