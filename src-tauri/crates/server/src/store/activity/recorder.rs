//! Writes the history in batches on a thread of its own, so that no call waits for it or fails by it.

use std::{collections::HashMap, mem, sync::Arc, time::Duration};

use functray_base::{Home, Redactor, text::shorten};
use parking_lot::Mutex;

use super::{Activity, CallRecord, set_aside_if_damaged};
use crate::store::State;

const BATCH_DELAY: Duration = Duration::from_millis(50);
const MOST_PENDING: usize = 20_000;
const NAME_BYTES: usize = 200;
const ARGUMENT_BYTES: usize = 8_000;
const RESULT_BYTES: usize = 2_000;

#[derive(Clone)]
pub(crate) struct Recorder(Arc<Shared>);

struct Shared {
    home: Home,
    pending: Mutex<Pending>,
    activity: Mutex<Option<Activity>>,
    written: Box<dyn Fn() + Send + Sync>,
}

#[derive(Default)]
struct Pending {
    calls: Vec<(CallRecord, [Arc<State>; 2])>,
    uses: HashMap<String, i64>,
    scheduled: bool,
}

impl Recorder {
    /// How much of a text to hand over: what is kept, and room for a secret that begins in it.
    pub const TEXT_BYTES: usize = ARGUMENT_BYTES + 64_000;

    pub fn new(home: Home, written: impl Fn() + Send + Sync + 'static) -> Self {
        let (pending, activity) = Default::default();
        Self(Arc::new(Shared { home, pending, activity, written: Box::new(written) }))
    }

    /// The states at the call's start and end hold the secrets to leave out.
    pub fn record(&self, call: CallRecord, states: [Arc<State>; 2]) {
        self.add(|pending| {
            if pending.calls.len() < MOST_PENDING {
                pending.calls.push((call, states));
            }
        });
    }

    pub fn note_use(&self, token: &str, time: i64) {
        self.add(|pending| {
            pending.uses.insert(token.to_owned(), time);
        });
    }

    /// Writes what is pending. It blocks.
    pub fn flush(&self) {
        let Shared { home, pending, activity, written } = &*self.0;
        let mut activity = activity.lock();
        let Pending { calls, uses, .. } = mem::take(&mut *pending.lock());
        if calls.is_empty() && uses.is_empty() {
            return;
        }
        let mut secrets = HashMap::new();
        let tidied = |(call, states): &(CallRecord, [Arc<State>; 2])| {
            let known = secrets.entry(states.each_ref().map(Arc::as_ptr));
            tidy(
                call,
                known.or_insert_with(|| {
                    Redactor::new(states.iter().flat_map(|state| state.secrets()))
                }),
            )
        };
        let calls: Vec<_> = calls.iter().map(tidied).collect();
        // A second try follows a damaged log being set aside.
        for _ in 0..2 {
            let Some(mut open) = activity.take().or_else(|| Activity::open(home).ok()) else {
                break;
            };
            match open.append(&calls, &uses) {
                Ok(()) => {
                    *activity = Some(open);
                    return written();
                }
                Err(cause) => {
                    drop(open);
                    set_aside_if_damaged(home, &cause);
                }
            }
        }
    }

    fn add(&self, change: impl FnOnce(&mut Pending)) {
        let mut pending = self.0.pending.lock();
        change(&mut pending);
        if !mem::replace(&mut pending.scheduled, true) {
            let recorder = self.clone();
            let writer = std::thread::Builder::new().spawn(move || {
                std::thread::sleep(BATCH_DELAY);
                recorder.flush();
            });
            pending.scheduled = writer.is_ok();
        }
    }
}

/// Takes secrets out first and cuts afterwards, so that no half of a secret is left.
fn tidy(call: &CallRecord, secrets: &Redactor) -> CallRecord {
    let secrets = secrets.with_arguments(call.arguments.as_deref().unwrap_or_default());
    let clean = |text: &str, bytes| shorten(&secrets.redact(text), bytes).into_owned();
    CallRecord {
        token: call.token.clone(),
        agent: clean(&call.agent, NAME_BYTES),
        function: clean(&call.function, NAME_BYTES),
        arguments: call.arguments.as_ref().map(|text| clean(text, ARGUMENT_BYTES)),
        result: call.result.as_ref().map(|text| clean(text, RESULT_BYTES)),
        ..*call
    }
}
