//! Finds what `$handle`, `$file` and `$function` stand for in a call's arguments.

use std::{collections::HashSet, path::PathBuf, sync::Arc};

use functray_base::{
    Ancestor, Error, ErrorCode, Layout, Result, Summary, Value,
    files::{has_extension, stem_of},
};
use functray_data_files::DataFolders;
use functray_engine::{Codebase, Delivery, Environment, Generation, Holding, Operation};

use super::{Handle, fit::summarise, layout_of, members::Members};
use crate::{
    access::{Tool, Verdict},
    arguments::{Check, Reference, Referent},
    calls::Attempt,
    unblock,
    workspace::Snapshot,
};

/// Enough of a part to see its shape.
const ITEMS_CHECKED: usize = 256;

/// A call's references, with all that must last until it ends.
#[derive(Default)]
pub(crate) struct Resolved {
    /// One for each reference.
    pub referents: Vec<Referent>,
    /// The same, for the user who is asked to approve the call.
    pub descriptions: Vec<String>,
    /// What each `Value::Function` stands for.
    pub functions: Vec<Tool>,
    /// For each reference that is a value in the call's worker: its lineage, and its handle.
    in_worker: Vec<Option<(Vec<Ancestor>, Arc<Handle>)>>,
    handles: Vec<Arc<Handle>>,
    parts: Vec<Holding>,
    worker: Option<Arc<Generation>>,
    /// Of the functions and the objects.
    codebases: Vec<Arc<Codebase>>,
}

impl Resolved {
    /// Adds the worker that holds the values, and the code that they need.
    pub fn bind(&self, mut environment: Environment) -> Environment {
        environment.worker.clone_from(&self.worker);
        environment.codebases.extend(self.codebases.iter().cloned());
        environment
    }

    /// Both sources are on the path for this call, so neither may hide a file of the other.
    fn bring_along(&mut self, codebase: Arc<Codebase>, environment: &Environment) -> Result<()> {
        let known = || environment.codebases.iter().chain(&self.codebases);
        if known().any(|known| known.key == codebase.key) {
            return Ok(());
        }
        let names = |code: &Codebase| -> HashSet<_> {
            let is_function = |file: &&PathBuf| {
                has_extension(file, "m") && code.folders.iter().any(|it| file.parent() == Some(it))
            };
            code.stamps.keys().filter(is_function).map(|it| stem_of(it).into_owned()).collect()
        };
        let own = names(&codebase);
        if let Some(shared) = known().flat_map(|it| names(it)).filter(|it| own.contains(it)).min() {
            return Err(Error::invalid(format!(
                "This call needs the code of two sources, and each has a function `{shared}`."
            )));
        }
        self.codebases.push(codebase);
        Ok(())
    }
}

impl Attempt<'_> {
    pub(crate) async fn resolve(
        &self,
        references: &[Reference],
        environment: &Environment,
    ) -> Result<Resolved> {
        let mut resolved = Resolved { worker: environment.worker.clone(), ..Resolved::default() };
        if references.is_empty() {
            return Ok(resolved);
        }
        if self.server.workspace.options().stand_in {
            return Err(Error::invalid(
                "Stand-in mode has no handles, files or functions as arguments.",
            ));
        }
        for reference in references {
            if let Reference::Handle { id, .. } = reference {
                resolved.handles.push(self.handle(id).await?);
            }
        }
        // Data can come from another worker, and an object cannot.
        let pool = environment.pool();
        let here = resolved.handles.iter().filter(|it| it.holding.generation.pool == pool);
        let holder = here.min_by_key(|handle| !handle.summary.has_objects);
        resolved.worker = resolved.worker.take().or(holder.map(|it| it.holding.generation.clone()));

        let layout = layout_of(&environment.engine);
        let mut handles = resolved.handles.clone().into_iter();
        for reference in references {
            resolved.in_worker.push(None);
            let (referent, description) = match reference {
                Reference::Handle { select, check, .. } => {
                    let handle = handles.next().expect("each was looked up");
                    let place =
                        format!("{}{select}, from {}", handle.id, handle.origin.function.id);
                    let holder = &handle.holding.generation;
                    if resolved.worker.as_ref().is_some_and(|it| Arc::ptr_eq(it, holder)) {
                        if handle.summary.has_objects {
                            let code = self.environment_of(&handle)?.codebases.swap_remove(0);
                            resolved.bring_along(code, environment)?;
                        }
                        let referent =
                            Box::pin(self.in_place(handle, select, *check, &mut resolved)).await?;
                        described(referent, layout, &place)
                    } else {
                        by_value(
                            Box::pin(self.export(&handle, select, layout)).await?,
                            layout,
                            &place,
                        )
                    }
                }
                Reference::File { path, name } => {
                    self.file(path.clone(), name.clone(), layout).await?
                }
                Reference::Function(id) => {
                    let snapshot = self.server.workspace.current().await?;
                    let tool = self.function(&snapshot, id)?;
                    if snapshot.engine_of(&tool.function, &tool.source) != environment.engine {
                        return Err(not_lendable(id, "it runs in another engine"));
                    }
                    resolved.bring_along(snapshot.codebase(&tool.source), environment)?;
                    let passed = Value::Function(resolved.functions.len());
                    let description = format!("The function {}", tool.function.id);
                    resolved.functions.push(tool);
                    (Referent { passed, outline: Some(Summary::default().into()) }, description)
                }
            };
            resolved.referents.push(referent);
            resolved.descriptions.push(description);
        }
        Ok(resolved)
    }

    /// The value is in the worker that will run the call, so only its slot is passed.
    async fn in_place(
        &self,
        handle: Arc<Handle>,
        select: &str,
        check: Check,
        resolved: &mut Resolved,
    ) -> Result<Referent> {
        let mut passed = Value::Handle(handle.holding.slot);
        let mut outline = Value::from(handle.summary.clone());
        if !select.is_empty() || check != Check::Nothing && !handle.summary.is_object {
            let most_items = if check == Check::Elements { usize::MAX } else { ITEMS_CHECKED };
            // A part is held for the call, so that a property is read only once.
            let delivery = Delivery::Outline { most_items, holds: !select.is_empty() };
            let holding;
            (outline, holding) = self
                .operate(&handle, Operation::Read, select, None, delivery)
                .await?
                .into_result()?;
            if !select.is_empty() {
                passed = holding
                    .as_ref()
                    .map_or_else(|| outline.clone(), |part| Value::Handle(part.slot));
                resolved.parts.extend(holding);
            }
            // A refusal quotes what was checked.
            let snapshot = self.server.workspace.snapshot();
            Members::new(&snapshot, &self.call.caller, &handle.origin)?.describe(&mut outline);
        }
        let lineage = if let Value::Summary(summary) = &outline {
            summary.lineage.clone()
        } else {
            Vec::new()
        };
        *resolved.in_worker.last_mut().expect("it has its place") = Some((lineage, handle));
        Ok(Referent { passed, outline: Some(outline) })
    }

    async fn file(
        &self,
        path: String,
        name: Option<String>,
        layout: Layout,
    ) -> Result<(Referent, String)> {
        let folders = self.data_folders().await?;
        unblock(move || {
            let path = folders.resolve(path)?;
            let mut value = functray_data_files::read(&path, name.as_deref())?;
            // In MATLAB, a file's column is a column.
            if let (Value::Array(array), Layout::Matlab) = (&mut value, layout)
                && has_extension(&path, "csv")
                && array.shape.len() == 1
            {
                array.shape.push(1);
            }
            let name = name.map(|name| format!("`{name}` in ")).unwrap_or_default();
            Ok(by_value(value, layout, &format!("{name}the file {}", path.display())))
        })
        .await
    }

    /// The function, if the caller may have another one call it.
    fn function(&self, snapshot: &Snapshot, id: &str) -> Result<Tool> {
        let view = snapshot.view(&self.call.caller)?;
        let tool = view.find(id).ok_or_else(|| not_lendable(id, "there is no such function"))?;
        if tool.needs_approval {
            return Err(not_lendable(id, "each call of it needs the user's approval"));
        }
        if tool.function.is_builtin() || tool.function.declaration.signature.takes_object() {
            return Err(not_lendable(id, "it is no plain function"));
        }
        Ok(tool.clone())
    }

    pub(super) async fn data_folders(&self) -> Result<DataFolders> {
        let mut folders = self.server.workspace.current().await?.data_folders();
        let start = self.call.folder.clone();
        Ok(unblock(move || {
            // An agent means a relative path to start where it was started.
            folders.splice(..0, start.filter(|folder| !DataFolders::is_too_broad(folder)));
            DataFolders::new(folders)
        })
        .await)
    }

    /// What the rules in `snapshot` say of the call with these references. `object` is the position
    /// of a method's `self` among them: a method must be allowed under that object's class too.
    pub(crate) fn verdict_on_call(
        &self,
        snapshot: &Snapshot,
        tool: &Tool,
        resolved: &Resolved,
        object: Option<usize>,
    ) -> Result<Verdict> {
        for handle in &resolved.handles {
            self.check_origin(snapshot, handle)?;
        }
        for lent in &resolved.functions {
            self.function(snapshot, &lent.function.id)?;
        }
        let own = if tool.needs_approval { Verdict::Ask } else { Verdict::Allow };
        let signature = &tool.function.declaration.signature;
        if !signature.takes_object() {
            return Ok(own);
        }
        let object = object.and_then(|position| resolved.in_worker[position].as_ref());
        let Some((lineage @ [class, ..], handle)) = object.map(|(lineage, it)| (&lineage[..], it))
        else {
            return Err(Error::invalid(
                r#"`self` takes the handle of an object of the class, as {"$handle": "..."}."#,
            ));
        };
        let name = &signature.function;
        match Members::new(snapshot, &self.call.caller, &handle.origin)?.verdict(lineage, name) {
            Verdict::Deny => {
                let message =
                    format!("A {} has no method `{name}` that this token may call.", class.name);
                Err(Error::new(ErrorCode::Unauthorized, message))
            }
            verdict => Ok(verdict.max(own)),
        }
    }
}

fn not_lendable(id: &str, cause: &str) -> Error {
    Error::invalid(format!(
        "`$function` cannot be {}: {cause}.",
        functray_base::text::shorten(id, 200)
    ))
}

fn by_value(mut passed: Value, layout: Layout, place: &str) -> (Referent, String) {
    passed.lay_out(layout);
    described(Referent { passed, outline: None }, layout, place)
}

fn described(referent: Referent, layout: Layout, place: &str) -> (Referent, String) {
    let label = label(referent.outline.as_ref().unwrap_or(&referent.passed), layout);
    (referent, format!("{place}: {label}"))
}

/// Its class and size, which take no look at the elements.
fn label(value: &Value, layout: Layout) -> String {
    match value {
        Value::Array(array) => Summary {
            class: array.class.to_string(),
            size: array.shape.clone(),
            ..Summary::default()
        }
        .label(),
        Value::Table(columns) => format!("table, {}x{}", value.row_count(), columns.len()),
        Value::Summary(summary) => summary.label(),
        Value::List(_) | Value::Record(_) | Value::Text(_) => summarise(value, layout).label(),
        scalar => scalar.to_string(),
    }
}
