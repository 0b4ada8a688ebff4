//! What can be done to a held value, and the two helpers that offer it.

use std::sync::Arc;

use functray_base::{
    Ancestor, Error, ErrorCode, JsonObject, Layout, Outcome, Result, Value, files::has_extension,
};
use functray_engine::{Arguments, Completion, Delivery, Entry, Environment, Invocation, Operation};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::{Handle, fit::Shown, members::Members, select};
use crate::{
    access::Verdict,
    arguments,
    calls::Attempt,
    tools::{Answer, Helper},
    unblock,
    workspace::{Snapshot, target},
};

const MOST_LISTED: usize = 50;

/// What a worker answers in place of a part, when the path goes into an object.
#[derive(Deserialize)]
struct MemberNeeded {
    step: usize,
    name: String,
    lineage: Vec<Ancestor>,
    /// It is a field of plain data, such as a dataclass, which is shown unless a rule guards it.
    is_field: bool,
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
        let Some(handle) = handle.filter(|handle| handle != "") else {
            let mut held = self.server.handles.list(Some(&self.call.caller));
            held.iter_mut().for_each(|value| value.token = None);
            let mut list = json!({ "handles": held[..held.len().min(MOST_LISTED)] });
            if held.len() > MOST_LISTED {
                list["notListed"] = (held.len() - MOST_LISTED).into();
            }
            return Ok((Answer::structured(list), Outcome::Ok));
        };
        let (handle, select) = self.named(handle, select).await?;
        let operation = if plot == Some(true) { Operation::Plot } else { Operation::Read };
        let completion = self.operate(&handle, operation, &select, None, self.delivery()).await?;
        let existing = select.is_empty().then_some(&handle);
        self.answer(completion, &handle.origin, existing, &self.server.workspace.snapshot()).await
    }

    pub(crate) async fn change_value(
        &self,
        mut arguments: JsonObject,
    ) -> Result<(Answer, Outcome)> {
        #[derive(Deserialize)]
        struct Given {
            handle: Json,
            select: Option<String>,
            save: Option<String>,
            release: Option<bool>,
        }
        let value = arguments.shift_remove("value").filter(|value| !value.is_null());
        let Given { handle, select, save, release } = Helper::ChangeValue.parse(arguments)?;
        let (handle, select) = self.named(handle, select).await?;
        match (value, save.filter(|path| !path.is_empty()), release == Some(true)) {
            (Some(value), None, false) if !select.is_empty() => {
                self.assign(&handle, &select, value).await
            }
            (None, Some(path), false) => {
                let layout = if has_extension(path.as_ref(), "mat") {
                    Layout::Matlab
                } else {
                    Layout::NumPy
                };
                let value = self.export(&handle, &select, layout).await?;
                let folders = self.data_folders().await?;
                let saved = unblock(move || folders.save(path, &value)).await?;
                Ok((Answer::structured(json!({ "saved": saved })), Outcome::Ok))
            }
            (None, None, true) if select.is_empty() => {
                self.server.handles.remove(&handle);
                let released = json!({ "released": handle.id });
                let invocation =
                    self.invocation(&handle, Operation::Release, Vec::new(), Delivery::WHOLE)?;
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

    async fn assign(
        &self,
        handle: &Arc<Handle>,
        select: &str,
        value: Json,
    ) -> Result<(Answer, Outcome)> {
        let layout = handle.layout();
        let (value, references) = arguments::read_alone(value, layout).map_err(Error::invalid)?;
        let resolved = self.resolve(&references, &self.environment_of(handle)?).await?;
        if !resolved.functions.is_empty() {
            return Err(Error::invalid("`$function` can be passed to a function, and not stored."));
        }
        let value =
            arguments::finish_alone(value, &resolved.referents, layout).map_err(Error::invalid)?;
        let value = (value, resolved.descriptions.clone());
        let mut completion =
            self.operate(handle, Operation::Change, select, Some(value), self.delivery()).await?;
        // An object with identity is changed in place, and then nothing comes back.
        if completion.outcome == Outcome::Ok && completion.reply.value.is_none() {
            completion.reply.value = Some(json!({ "changed": handle.id }).into());
        }
        self.answer(completion, &handle.origin, None, &self.server.workspace.snapshot()).await
    }

    /// Takes an id, or a summary as it was shown, whose own path comes before `select`.
    async fn named(&self, handle: Json, select: Option<String>) -> Result<(Arc<Handle>, String)> {
        let handle = handle
            .as_str()
            .and_then(|text| text.parse().ok())
            .filter(Json::is_object)
            .unwrap_or(handle);
        let id = handle.as_str().or(handle["$handle"].as_str());
        let id = id.ok_or_else(|| {
            Error::invalid("`handle` takes a handle's id, such as h4f9a2c0b17d3.")
        })?;
        let select =
            handle["select"].as_str().unwrap_or_default().to_owned() + &select.unwrap_or_default();
        Ok((self.handle(id).await?, select))
    }

    /// The caller's handle, if its rules still allow the function that the value came from.
    pub(super) async fn handle(&self, id: &str) -> Result<Arc<Handle>> {
        let snapshot = self.server.workspace.current().await?;
        let handle = self.server.handles.get(&self.call.caller, id.trim())?;
        self.check_origin(&snapshot, &handle).map(|()| handle)
    }

    pub(super) fn check_origin(&self, snapshot: &Snapshot, handle: &Handle) -> Result<()> {
        if Members::new(snapshot, &self.call.caller, &handle.origin)?.may_reach_origin() {
            return Ok(());
        }
        let message = format!(
            "The handle {} came from a function that this token may no longer call.",
            handle.id
        );
        Err(Error::new(ErrorCode::Unauthorized, message))
    }

    /// The part as plain data, whole, to go to an engine or a file with that layout.
    pub(super) async fn export(&self, handle: &Handle, select: &str, to: Layout) -> Result<Value> {
        let completion =
            self.operate(handle, Operation::Read, select, None, Delivery::Export).await?;
        let mut value = completion.into_result()?.0;
        let snapshot = self.server.workspace.snapshot();
        Members::new(&snapshot, &self.call.caller, &handle.origin)?.describe(&mut value);
        // Python has no struct arrays or cell matrices to miss, and MATLAB would get them as rows.
        let exactly = to == Layout::Matlab && handle.layout() == Layout::Matlab;
        value.unwrap_summaries(exactly).map_err(|label| {
            Error::invalid(format!(
                "{}{select} is or holds an object, or other data that cannot leave its engine \
                 unchanged ({label}). Select plain data from it.",
                handle.id
            ))
        })?;
        Ok(value)
    }

    /// Runs the operation on a part. Each member on the way there must first pass the rules. A new
    /// value comes with what its references stand for.
    pub(super) async fn operate(
        &self,
        handle: &Handle,
        operation: Operation,
        select: &str,
        new: Option<(Value, Vec<String>)>,
        delivery: Delivery,
    ) -> Result<Completion> {
        let path = select::parse(select, handle.layout())?;
        let (new, references) = new.unzip();
        let mut allowed = 0;
        loop {
            let given = [
                Value::Handle(handle.holding.slot),
                json!(path).into(),
                Value::Integer(allowed as i128),
            ];
            let given = given.into_iter().chain(new.clone()).collect();
            let completion =
                self.invoke(&self.invocation(handle, operation, given, delivery)?).await?;
            let needed =
                member_needed(&completion).filter(|it| (allowed..path.len()).contains(&it.step));
            let Some(MemberNeeded { step, name, lineage, is_field }) = needed else {
                return Ok(completion);
            };
            let name = &name;
            let verdict = |snapshot: &_| {
                let members = Members::new(snapshot, &self.call.caller, &handle.origin)?;
                Ok::<_, Error>(if is_field {
                    members.guard(&lineage, name)
                } else {
                    members.verdict(&lineage, name)
                })
            };
            let class = lineage.first().map_or("", |class| &class.name);
            if verdict(&*self.server.workspace.current().await?)? == Verdict::Ask {
                let shown = Shown { handle: None, layout: handle.layout() };
                let to = new.as_ref().map(|new| shown.fit(new, "", 2_000));
                let mut references = references.clone().unwrap_or_default();
                references.insert(0, format!("{}: the property `{name}` of a {class}", handle.id));
                let shown = json!({"handle": handle.id, "select": select, "value": to});
                self.ask(shown, references).await?;
            }
            if verdict(&*self.server.workspace.current().await?)? == Verdict::Deny {
                let message =
                    format!("A {class} has no property `{name}` that this token may reach.");
                return Err(Error::new(ErrorCode::Unauthorized, message));
            }
            allowed = step + 1;
        }
    }

    /// That of the function that the value came from, with the worker that holds it.
    pub(super) fn environment_of(
        &self,
        Handle { origin, holding, .. }: &Handle,
    ) -> Result<Environment> {
        let snapshot = self.server.workspace.snapshot();
        let view = snapshot.view(&self.call.caller)?;
        let environment =
            snapshot.environment_of(view.find(&origin.function.id).unwrap_or(origin), None)?;
        let pool = holding.generation.pool.clone();
        let worker = Some(holding.generation.clone());
        Ok(Environment {
            engine: pool.engine,
            dedicated_to: pool.dedicated_to,
            worker,
            ..environment
        })
    }

    fn invocation(
        &self,
        handle: &Handle,
        operation: Operation,
        given: Vec<Value>,
        delivery: Delivery,
    ) -> Result<Invocation> {
        Ok(Invocation {
            environment: self.environment_of(handle)?,
            entry: Entry::Operation(operation, target(&handle.origin)),
            caller: self.call.caller.token().unwrap_or_default().to_owned(),
            arguments: Arguments {
                positional: given.into_iter().map(Some).collect(),
                ..Arguments::default()
            },
            functions: Vec::new(),
            delivery,
            timeout: None,
        })
    }
}

fn member_needed(completion: &Completion) -> Option<MemberNeeded> {
    let value = completion.reply.value.as_ref()?;
    let value = if let Value::Summary(summary) = value { summary.content.as_ref()? } else { value };
    let Value::Record(fields) = value else { return None };
    let [(name, Value::Text(needed))] = &fields[..] else { return None };
    serde_json::from_str(needed).ok().filter(|_| name == "functray_member")
}
