//! Gives a result its handle, and fits it for the caller.

use std::sync::Arc;

use functray_base::{Outcome, Result, Summary, Value, limits};
use functray_engine::{Completion, Delivery};

use super::{
    Handle,
    fit::{Shown, needs_handle},
    layout_of,
    members::Members,
    new_id,
};
use crate::{
    access::Tool,
    calls::Attempt,
    tools::{Answer, Presentation, escape},
    workspace::Snapshot,
};

impl Attempt<'_> {
    /// How the engine is to send a result for this caller.
    pub(crate) fn delivery(&self) -> Delivery {
        let workspace = &self.server.workspace;
        match self.result_limit() {
            _ if workspace.options().stand_in => Delivery::WHOLE,
            // No item of a list takes fewer than two bytes.
            limit => Delivery::Outline { most_items: limit / 2, holds: true },
        }
    }

    fn result_limit(&self) -> usize {
        let workspace = &self.server.workspace;
        let wants_whole = self.call.whole || workspace.options().stand_in;
        if wants_whole { usize::MAX } else { workspace.snapshot().settings.result_limit }
    }

    /// Gives the result a handle if it needs one, and fits it for the caller. `existing` is the
    /// handle that it has already.
    pub(crate) async fn answer(
        &self,
        mut completion: Completion,
        origin: &Tool,
        existing: Option<&Arc<Handle>>,
        snapshot: &Snapshot,
    ) -> Result<(Answer, Outcome)> {
        let layout = layout_of(&snapshot.engine_of(&origin.function, &origin.source));
        let mut handle = existing.cloned();
        let mut value_bytes = if self.call.whole { limits::REQUEST_BYTES } else { 0 };
        if let Some(value) = &mut completion.reply.value {
            if let Value::Summary(_) = value {
                Members::new(snapshot, &self.call.caller, origin)?.describe(value);
            }
            if let (Value::Summary(summary), Some(holding), None) =
                (&*value, completion.holding.take(), &handle)
                && needs_handle(summary, layout)
            {
                let new = handle.insert(Arc::new(Handle {
                    id: new_id(),
                    owner: self.call.caller.clone(),
                    holding,
                    origin: origin.clone(),
                    summary: Summary { has_objects: has_objects(value), ..summary.bare() },
                }));
                completion.notes.extend(self.server.handles.insert(new.clone()));
            }
            escape(value);
            let shown = Shown { handle: handle.as_ref().map(|handle| handle.id.as_str()), layout };
            // Text that is the whole result has a limit of its own.
            let is_text =
                matches!(value, Value::Summary(it) if matches!(it.content, Some(Value::Text(_))));
            let room = if handle.is_none() || is_text { usize::MAX } else { self.result_limit() };
            if room < usize::MAX {
                value_bytes = room;
            }
            *value = shown.fit(value, "", room);
        }
        let handle = handle.filter(|_| completion.reply.value.is_some());
        let outcome = completion.outcome;
        let presentation = Presentation {
            is_bare: origin.function.is_builtin(),
            value_bytes,
            handle: handle.map(|handle| {
                (handle.id.clone(), (!self.call.whole).then(|| announcement(&handle)))
            }),
        };
        let home = self.server.workspace.home();
        Ok((Answer::render(completion, presentation, home, &snapshot.state).await, outcome))
    }
}

fn announcement(Handle { id, summary, .. }: &Handle) -> String {
    format!(r#"Held as {id} ({}). To pass it on, send {{"$handle": "{id}"}}."#, summary.label())
}

fn has_objects(value: &Value) -> bool {
    matches!(value, Value::Summary(summary) if summary.has_objects)
        || value.children().any(has_objects)
}
