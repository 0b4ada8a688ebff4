//! Agents that start a job, leave or are killed, and come back for it.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use sysinfo::Signal;

use super::agent::Outcome;
use super::{World, served};
use crate::client::Client;
use crate::functray::{Functray, Token, output};
use crate::processes::family;

const UNENDED: [&str; 2] = ["queued", "running"];
/// Past this many, Functray forgets the oldest.
const KEPT_JOBS: usize = 1000;

pub struct Job {
    number: usize,
    /// None if a kill took the answer to `start-job`.
    id: Option<String>,
    upheavals_before: usize,
    /// It was cancelled, or had no owner to outlive its agent in.
    may_fail: bool,
    /// The state in which it was first seen to have ended.
    end: Option<String>,
}

pub struct JobAgent<'a> {
    world: &'a World<'a>,
    random: fastrand::Rng,
    token: Token,
    jobs: Vec<Job>,
}

impl<'a> JobAgent<'a> {
    pub fn new(world: &'a World, random: fastrand::Rng) -> Result<Self> {
        let name = format!("jobs-{}", fastrand::u32(..));
        let token = world.functray.create_token(&name, &["func:*"])?;
        Ok(Self { world, random, token, jobs: Vec::new() })
    }

    pub fn run(mut self) -> Result<Vec<Job>> {
        let world = self.world;
        while !world.failed.load(SeqCst) && world.released_calls.load(SeqCst) <= world.calls {
            if world.started_calls.load(SeqCst) < world.released_calls.load(SeqCst) {
                self.live_once().context("an agent with jobs")?;
            } else {
                thread::sleep(Duration::from_millis(2));
            }
        }
        Ok(self.jobs)
    }

    fn live_once(&mut self) -> Result<()> {
        let upheavals = self.world.upheavals.load(SeqCst);
        let words = ["stdio", "--token", &self.token.id];
        let mut client = Client::stdio(&mut self.world.functray.command(&words))?;
        let first_new = self.jobs.len();
        let worked = self
            .collect(&mut client)
            .and_then(|()| (0..self.random.usize(1..=4)).try_for_each(|_| self.start(&mut client)));
        // Only a kill excuses a request that Functray could not answer.
        if let Err(fault) = worked
            && !(fault.is::<NoAnswer>() && self.is_shaken_since(upheavals))
        {
            return Err(fault);
        }
        // One that serves by itself would leave its workers' files to a process that never comes.
        let has_owner = self.jobs[first_new..].iter().any(|job| !job.may_fail);
        if has_owner && !self.is_shaken_since(upheavals) && self.random.bool() {
            let process = family(client.pid().context("no process")?);
            process.first().inspect(|agent| agent.signal(Signal::Kill));
            return Ok(());
        }
        client.close()
    }

    fn start(&mut self, client: &mut Client) -> Result<()> {
        let number = self.world.started_calls.fetch_add(1, SeqCst);
        let upheavals_before = self.world.upheavals.load(SeqCst);
        let job = self.jobs.push_mut(Job {
            number,
            id: None,
            upheavals_before,
            may_fail: true,
            end: None,
        });
        let function = served::name(self.random.usize(..served::LANGUAGES.len()), "open");
        let arguments = json!({"number": number, "seconds": self.random.f64() * 0.05});
        let started = ask(client, "start-job", json!({"id": function, "arguments": arguments}))?;
        job.id = Some(started["job"].as_str().context("no job")?.to_owned());
        let cancels = self.random.usize(..8) == 0;
        job.may_fail = cancels || started["note"].is_string();
        if cancels {
            let call = json!({"name": "check-job", "arguments": {"job": job.id, "cancel": true}});
            client.exchange("tools/call", &[call])?;
        }
        Ok(())
    }

    /// Waits for the jobs of its earlier lives, and judges them.
    fn collect(&mut self, client: &mut Client) -> Result<()> {
        for at in 0..self.jobs.len() {
            let Job { id: Some(id), end: None, number, .. } = &self.jobs[at] else { continue };
            let call = json!({"name": "check-job", "arguments": {"job": id, "wait": 60}});
            let result = client.exchange("tools/call", &[call])?[0]["result"].take();
            let listed = ask(client, "check-job", json!({}))?;
            let mut listed = listed["jobs"].as_array().into_iter().flatten();
            let listed = listed.find(|job| job["job"] == *id).context("a job is not listed")?;
            let state = listed["state"].as_str().unwrap_or_default();
            let is_shaken = self.is_shaken_since(self.jobs[at].upheavals_before);
            if result["isError"] == true && is_shaken && UNENDED.contains(&state) {
                continue;
            }
            ensure!(!UNENDED.contains(&state), "job {id} never ended");
            let value = result["structuredContent"]["result"].as_str().unwrap_or_default();
            let is_own = value.split(':').nth(1) == Some(&number.to_string());
            let is_excused = is_shaken || (self.jobs[at].may_fail && state != "done");
            let is_sound =
                if result["isError"] == true { is_excused } else { is_own && state == "done" };
            ensure!(is_sound, "job {id} of call {number} is {state}, and gave {result}");
            self.jobs[at].end = Some(state.to_owned());
        }
        Ok(())
    }

    fn is_shaken_since(&self, upheavals: usize) -> bool {
        upheavals % 2 == 1 || upheavals != self.world.upheavals.load(SeqCst)
    }
}

#[derive(Debug)]
struct NoAnswer(Value);

impl std::fmt::Display for NoAnswer {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "a helper failed: {}", self.0)
    }
}

fn ask(client: &mut Client, helper: &str, arguments: Value) -> Result<Value> {
    let call = json!({"name": helper, "arguments": arguments});
    let mut answer = client.exchange("tools/call", &[call])?.remove(0);
    ensure!(answer["result"]["isError"] == false, NoAnswer(answer));
    Ok(answer["result"]["structuredContent"].take())
}

/// With every process gone, each job has ended, and in the state that its agent saw. Returns what
/// the journal must show of them.
pub fn check_ends(functray: &Functray, jobs: &[Job]) -> Result<Vec<(usize, Outcome)>> {
    let listed: Vec<Value> =
        serde_json::from_str(&output(&mut functray.command(&["job", "list", "--json"]))?)?;
    let mut states = HashMap::new();
    let mut counts = BTreeMap::<_, usize>::new();
    for job in &listed {
        let (id, state) = job["job"].as_str().zip(job["state"].as_str()).context("no job")?;
        ensure!(!UNENDED.contains(&state), "job {id} is still {state}");
        ensure!(states.insert(id, state).is_none(), "job {id} is listed twice");
        *counts.entry(state).or_default() += 1;
    }
    println!("Jobs: {counts:?}");
    ensure!(
        counts.get("done") > Some(&(listed.len() / 3)),
        "too few jobs were done to show anything"
    );

    let outcome = |Job { number, id, end, .. }: &Job| {
        let last = id.as_deref().and_then(|id| states.get(id).copied());
        ensure!(last.is_some() || id.is_none() || listed.len() >= KEPT_JOBS, "job {id:?} is lost");
        if let Some((first, last)) = end.as_deref().zip(last) {
            ensure!(first == last, "job {id:?} ended as {first}, and then as {last}");
        }
        let is_done = end.as_deref().or(last) == Some("done");
        Ok((*number, if is_done { Outcome::Answered } else { Outcome::Interrupted }))
    };
    jobs.iter().map(outcome).collect()
}
