//! Many agents call at once while things go wrong around them.
//!
//! The seed fixes each agent's calls and the order of the faults, though not how they interleave.

mod agent;
mod faults;
mod jobs;
mod leftovers;
mod served;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, RwLock};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::functray::{Functray, Programs, Sources};
use crate::processes::{Server, with_deadline};
use agent::{Agent, Grant, Outcome};
use faults::Faults;
use jobs::JobAgent;

const AGENTS: usize = 12;
const JOB_AGENTS: usize = 2;

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 4000, value_parser = clap::value_parser!(u32).range(1000..))]
    calls: u32,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

/// What the agents and the faults share.
struct World<'a> {
    /// Locked while the owner is replaced.
    owner: RwLock<Option<Server>>,
    functray: &'a Functray<'a>,
    /// By agent.
    grants: Vec<Mutex<Grant>>,
    /// Odd while a kill takes effect. Only a call that overlaps such a spell may fail.
    upheavals: AtomicUsize,
    /// By language: the edit that every new call must run, at the least.
    edits: [AtomicUsize; 2],
    calls: usize,
    started_calls: AtomicUsize,
    /// Holds the agents back, so that the faults keep their place in the run on any machine.
    released_calls: AtomicUsize,
    failed: AtomicBool,
}

impl World<'_> {
    /// Stops the other threads if `outcome` is an error.
    fn note<T>(&self, outcome: Result<T>) -> Result<T> {
        outcome.inspect_err(|_| self.failed.store(true, SeqCst))
    }
}

pub fn run(programs: &Programs, &Options { calls, seed }: &Options) -> Result<()> {
    let start = Instant::now();
    let limit = Duration::from_secs(120) + calls * Duration::from_millis(10);
    with_deadline(limit, || stress(&Functray::new(programs)?, calls as usize, seed))
        .with_context(|| format!("the stress run failed with --calls {calls} --seed {seed}"))?;
    println!("Passed in {:.0?}.", start.elapsed());
    Ok(())
}

fn stress(functray: &Functray, calls: usize, seed: u64) -> Result<()> {
    served::save(functray)?;
    let grants = (0..AGENTS).map(|agent| Grant::issue(functray, agent).map(Mutex::new));
    let world = World {
        grants: grants.collect::<Result<_>>()?,
        owner: RwLock::new(Some(functray.serve(&Sources::SAVED)?)),
        functray,
        upheavals: 0.into(),
        edits: Default::default(),
        calls,
        started_calls: 0.into(),
        released_calls: 0.into(),
        failed: false.into(),
    };
    let mut random = fastrand::Rng::with_seed(seed);
    let mut faults = Faults::new(&world, random.fork());

    let (mut outcomes, jobs) = thread::scope(|scope| -> Result<_> {
        let agents = Vec::from_iter((0..AGENTS).map(|number| {
            let (world, random) = (&world, random.fork());
            scope.spawn(move || world.note(Agent::new(world, number, random).run()))
        }));
        let job_agents = Vec::from_iter((0..JOB_AGENTS).map(|_| {
            let (world, random) = (&world, random.fork());
            scope.spawn(move || world.note(JobAgent::new(world, random).and_then(JobAgent::run)))
        }));
        let injected = world.note(faults.run());
        let outcomes = agents.into_iter().map(|agent| agent.join().expect("no panic"));
        let outcomes = outcomes.collect::<Result<Vec<_>>>()?;
        let jobs = job_agents.into_iter().map(|agent| agent.join().expect("no panic"));
        let jobs = jobs.collect::<Result<Vec<_>>>()?;
        injected.map(|()| (outcomes.concat(), Vec::from_iter(jobs.into_iter().flatten())))
    })?;

    let count = |wanted| outcomes.iter().filter(|(_, outcome)| *outcome == wanted).count();
    let kinds = [Outcome::Answered, Outcome::Refused, Outcome::Cancelled, Outcome::Interrupted];
    println!("Calls: {:?}", kinds.map(|kind| (kind, count(kind))));
    println!("Faults: {:?}", faults.injected);
    ensure!(count(Outcome::Answered) > calls / 3, "too few calls succeeded to show anything");

    faults.census.count();
    world.owner.write().expect("no panic").take();
    faults.census.check_all_ended()?;
    leftovers::check_files(functray)?;
    outcomes.extend(jobs::check_ends(functray, &jobs)?);
    served::check_journal(functray, &outcomes)
}
