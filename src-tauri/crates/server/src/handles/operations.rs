//! What can be done to a held value, and the two helpers that offer it.

use std::sync::Arc;

use functray_base::{Ancestor, Error, ErrorCode, JsonObject, Layout, Outcome, Result, Summary, Value};
use functray_engine::{Arguments, Completion, Delivery, EngineId, Entry, Invocation, Operation};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::{
    Handle, Shown,
    fit::needs_handle,
    members::Members,
    new_id,
    select::{self, Step},
};
use crate::{
    access::{Tool, Verdict},
    arguments,
    calls::Attempt,
    tools::{Answer, Helper, Presentation, escape},
    unblock,
};

/// What a worker answers in place of a part, when the path goes into an object.
#[derive(Deserialize)]
struct MemberNeeded {
    step: usize,
    lineage: Vec<Ancestor>,
    /// It is a field of plain data, such as a dataclass, which is shown unless a rule guards it.
    is_field: bool,
}

impl Handle {
    pub(super) fn layout(&self) -> Layout {
        layout_of(&self.holding.generation.engine)
    }
}

fn layout_of(engine: &EngineId) -> Layout {
    if matches!(engine, EngineId::Python { .. }) { Layout::NumPy } else { Layout::Matlab }
}

impl Attempt<'_> {
    pub(crate) async fn read_value(&self, arguments: JsonObject) -> Result<(Answer, Outcome)> {
        #[derive(Deserialize)]
        struct Given {
            handle: Option<Json>,
            select: Option<String>,
            plot: Option<bool>,
        }
        let Given { handle, select, plot } = Helper::ReadValue.parse(arguments)?;
        let Some(handle) = handle else {
            let mut held = self.server.handles.list(Some(&self.call.caller));
            held.iter_mut().for_each(|value| value.token = None);
            held.truncate(200);
            return Ok((Answer::structured(json!({ "handles": held })), Outcome::Ok));
        };
        let (handle, select) = self.named(handle, select).await?;
        let operation = if plot == Some(true) { Operation::Plot } else { Operation::Read };
        let completion = self.operate(&handle, operation, &select, None, self.delivery()).await?;
        self.answer(completion, &handle.origin, select.is_empty().then_some(&handle)).await
    }

    pub(crate) async fn change_value(&self, mut arguments: JsonObject) -> Result<(Answer, Outcome)> {
        #[derive(Deserialize)]
        struct Given {
            handle: Json,
            select: Option<String>,
            save: Option<String>,
            release: Option<bool>,
        }
        let value = arguments.shift_remove("value");
        let Given { handle, select, save, release } = Helper::ChangeValue.parse(arguments)?;
        let (handle, select) = self.named(handle, select).await?;
        match (value, save, release == Some(true)) {
            (Some(value), None, false) if !select.is_empty() => self.assign(&handle, &select, value).await,
            (None, Some(path), false) => {
                let value = self.export(&handle, &select).await?;
                let folders = self.data_folders().await?;
                let saved = unblock(move || folders.save(path, &value)).await?;
                Ok((Answer::structured(json!({ "saved": saved })), Outcome::Ok))
            }
            (None, None, true) if select.is_empty() => {
                self.server.handles.remove(&handle);
                let released = json!({ "released": handle.id });
                let invocation = self.invocation(&handle, Operation::Release, Vec::new(), Delivery::WHOLE).await?;
                // The worker hears of it with this request, and so runs the destructor now.
                drop(handle);
                let output = self.invoke(&invocation).await?.reply.output;
                let mut answer = Answer::structured(released);
                if !output.trim().is_empty() {
                    answer.add_note(output.trim_end().to_owned());
                }
                Ok((answer, Outcome::Ok))
            }
            _ => Err(Error::invalid(
                "change-value takes `select` with `value`, or `save`, or `release` of a whole handle.",
            )),
        }
    }

    async fn assign(&self, handle: &Arc<Handle>, select: &str, value: Json) -> Result<(Answer, Outcome)> {
        let draft = arguments::read_alone(value, handle.layout()).map_err(Error::invalid)?;
        let snapshot = self.server.workspace.current().await?;
        let mut environment = snapshot.environment_of(&handle.holding.generation, &handle.origin);
        let resolved = self.resolve(&draft.references, &mut environment, handle.layout(), |_| false).await?;
        if !resolved.functions.is_empty() {
            return Err(Error::invalid("`$function` can be passed to a function, and not stored."));
        }
        let value = draft.finish(&resolved).map_err(Error::invalid)?;
        let mut completion = self.operate(handle, Operation::Change, select, Some(value), self.delivery()).await?;
        // An object with identity is changed in place, and then nothing comes back.
        if completion.outcome == Outcome::Ok && completion.reply.value.is_none() {
            completion.reply.value = Some(json!({ "changed": handle.id }).into());
        }
        self.answer(completion, &handle.origin, None).await
    }

    /// Takes an id, or a summary as it was shown, whose own path comes before `select`.
    async fn named(&self, handle: Json, select: Option<String>) -> Result<(Arc<Handle>, String)> {
        let handle = handle.as_str().and_then(|text| text.parse().ok()).filter(Json::is_object).unwrap_or(handle);
        let id = handle.as_str().or(handle["$handle"].as_str());
        let id = id.ok_or_else(|| Error::invalid("`handle` takes a handle's id, such as h4f9a2c0b17d3."))?;
        let select = handle["select"].as_str().unwrap_or_default().to_owned() + &select.unwrap_or_default();
        Ok((self.handle(id).await?, select))
    }

    /// The caller's handle, if its rules still allow the function that the value came from.
    pub(super) async fn handle(&self, id: &str) -> Result<Arc<Handle>> {
        let snapshot = self.server.workspace.current().await?;
        let handle = self.server.handles.get(&self.call.caller, id.trim())?;
        if !Members::new(&snapshot, &self.call.caller, &handle.origin)?.may_reach_origin() {
            let message = format!("The handle {id} came from a function that this token may no longer call.");
            return Err(Error::new(ErrorCode::Unauthorized, message));
        }
        Ok(handle)
    }

    /// The part as plain data, whole, to leave its engine.
    pub(super) async fn export(&self, handle: &Handle, select: &str) -> Result<Value> {
        if handle.has_objects && select.is_empty() {
            return Err(Error::invalid(format!(
                "{} ({}) is or holds an object, which cannot leave its engine. Select plain data from it.",
                handle.id, handle.summary.class
            )));
        }
        let completion = self.operate(handle, Operation::Read, select, None, Delivery::Export).await?;
        let mut value = completion.into_result()?.0;
        let snapshot = self.server.workspace.snapshot();
        Members::new(&snapshot, &self.call.caller, &handle.origin)?.describe(&mut value);
        value.into_plain().map_err(|class| {
            Error::invalid(format!("A {class} is no plain data, so it cannot leave its engine."))
        })
    }

    /// Runs the operation on a part. Each member on the way there must first pass the rules.
    pub(super) async fn operate(
        &self,
        handle: &Handle,
        operation: Operation,
        select: &str,
        new: Option<Value>,
        delivery: Delivery,
    ) -> Result<Completion> {
        let path = select::parse(select, handle.layout())?;
        let mut allowed = 0;
        loop {
            let given = [Value::Handle(handle.holding.slot), json!(path).into(), Value::Integer(allowed as i128)];
            let given = given.into_iter().chain(new.clone()).collect();
            let completion = self.invoke(&self.invocation(handle, operation, given, delivery).await?).await?;
            let Some(MemberNeeded { step, lineage, is_field }) = member_needed(&completion) else {
                return Ok(completion);
            };
            let name = match path.get(step).filter(|_| step >= allowed) {
                Some(Step::Name(name)) => name,
                Some(Step::Index(key)) if let [select::Subscript::Key(name)] = &key[..] => name,
                _ => return Ok(completion),
            };
            let verdict = |snapshot: &_| {
                let members = Members::new(snapshot, &self.call.caller, &handle.origin)?;
                Ok::<_, Error>(if is_field { members.guard(&lineage, name) } else { members.verdict(&lineage, name) })
            };
            let class = lineage.first().map_or("", |class| &class.name);
            if verdict(&*self.server.workspace.current().await?)? == Verdict::Ask {
                let to = new.as_ref().map(|new| json!(Shown { handle: None, layout: handle.layout() }.fit(new, "", 2_000)));
                self.ask(json!({"handle": handle.id, "class": class, "select": select, "value": to})).await?;
            }
            if verdict(&*self.server.workspace.current().await?)? == Verdict::Deny {
                let message = format!("A {class} has no property `{name}` that this token may reach.");
                return Err(Error::new(ErrorCode::Unauthorized, message));
            }
            allowed = step + 1;
        }
    }

    async fn invocation(
        &self,
        handle: &Handle,
        operation: Operation,
        given: Vec<Value>,
        delivery: Delivery,
    ) -> Result<Invocation> {
        let snapshot = self.server.workspace.current().await?;
        Ok(Invocation {
            environment: snapshot.environment_of(&handle.holding.generation, &handle.origin),
            entry: Entry::Operation(operation),
            caller: self.call.caller.token().unwrap_or_default().to_owned(),
            arguments: Arguments { positional: given.into_iter().map(Some).collect(), ..Arguments::default() },
            functions: Vec::new(),
            delivery,
            timeout: None,
        })
    }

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
    ) -> Result<(Answer, Outcome)> {
        let snapshot = self.server.workspace.snapshot();
        let layout = layout_of(&snapshot.engine_of(&origin.function, &origin.source));
        let mut handle = existing.cloned();
        if let Some(value) = &mut completion.reply.value {
            // A token that was revoked meanwhile still gets its answer, as plain as it can be.
            if let Value::Summary(_) = value
                && let Ok(members) = Members::new(&snapshot, &self.call.caller, origin)
            {
                members.describe(value);
            }
            if let (Value::Summary(summary), Some(holding), None) = (&*value, completion.holding.take(), &handle)
                && needs_handle(summary, layout)
            {
                let new = handle.insert(Arc::new(Handle {
                    id: new_id(),
                    owner: self.call.caller.clone(),
                    holding,
                    origin: origin.clone(),
                    has_objects: has_objects(value),
                    summary: Summary { content: None, facts: Vec::new(), ..(**summary).clone() },
                }));
                completion.notes.extend(self.server.handles.insert(new.clone()));
            }
            escape(value);
            let shown = Shown { handle: handle.as_ref().map(|handle| handle.id.as_str()), layout };
            // Text that is the whole result has a limit of its own.
            let is_text = matches!(value, Value::Summary(it) if matches!(it.content, Some(Value::Text(_))));
            let room = if handle.is_none() || is_text { usize::MAX } else { self.result_limit() };
            *value = shown.fit(value, "", room);
        }
        let handle = handle.filter(|_| completion.reply.value.is_some());
        let outcome = completion.outcome;
        let presentation = Presentation {
            is_bare: origin.function.is_builtin(),
            value_bytes: if self.server.workspace.options().stand_in { 0 } else { self.result_limit() },
            handle: handle.map(|handle| (handle.id.clone(), (!self.call.whole).then(|| announcement(&handle)))),
        };
        let home = self.server.workspace.home();
        Ok((Answer::render(completion, presentation, home, &snapshot.state).await, outcome))
    }
}

fn announcement(Handle { id, summary, .. }: &Handle) -> String {
    format!(r#"Held as {id} ({}). To pass it on, send {{"$handle": "{id}"}}."#, summary.label())
}

pub(super) fn has_objects(value: &Value) -> bool {
    matches!(value, Value::Summary(summary) if summary.is_object) || value.children().any(has_objects)
}

fn member_needed(completion: &Completion) -> Option<MemberNeeded> {
    let value = completion.reply.value.as_ref()?;
    let value = if let Value::Summary(summary) = value { summary.content.as_ref()? } else { value };
    let Value::Record(fields) = value else { return None };
    let [(name, Value::Text(needed))] = &fields[..] else { return None };
    serde_json::from_str(needed).ok().filter(|_| name == "functray_member")
}
