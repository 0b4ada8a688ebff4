//! Finds what `$handle`, `$file` and `$function` stand for in a call's arguments.

use std::sync::Arc;

use functray_base::{Ancestor, Error, ErrorCode, Layout, Result, Summary, Value, files::stem_of};
use functray_catalog::Role;
use functray_data_files::DataFolders;
use functray_engine::{Delivery, Environment, Holding, Operation, Target};

use super::{Handle, fit::summarise, members::Members, operations::has_objects};
use crate::{
    access::{Tool, Verdict},
    arguments::Reference,
    calls::Attempt,
    unblock,
};

/// Enough of a part to check it against a parameter's type.
const ITEMS_CHECKED: usize = 4_096;

#[derive(Default)]
pub(crate) struct Resolved {
    /// One for each reference.
    pub referents: Vec<Referent>,
    /// What each `Value::Function` stands for.
    pub functions: Vec<Target>,
    /// So that nothing is evicted or released under the call.
    handles: Vec<Arc<Handle>>,
    parts: Vec<Holding>,
}

pub(crate) struct Referent {
    /// What the engine gets.
    pub passed: Value,
    /// What is checked against the parameter's type, if that is not `passed`.
    pub outline: Option<Value>,
    /// For the user who is asked to approve the call.
    pub description: String,
    /// Of the object's class, with the function that it came from.
    object: Option<(Vec<Ancestor>, Tool)>,
}

impl Attempt<'_> {
    /// Also binds `environment` to the worker that holds the values. `is_checked` says, by its
    /// position, whether a reference has a type to meet.
    pub(crate) async fn resolve(
        &self,
        references: &[Reference],
        environment: &mut Environment,
        layout: Layout,
        is_checked: impl Fn(usize) -> bool,
    ) -> Result<Resolved> {
        let mut resolved = Resolved::default();
        for reference in references {
            if let Reference::Handle { id, .. } = reference {
                resolved.handles.push(self.handle(id).await?);
            }
        }
        // Data can come from another worker, and an object cannot.
        let here = resolved.handles.iter().filter(|it| it.holding.generation.engine == environment.engine);
        let holder = here.min_by_key(|handle| !handle.has_objects);
        environment.worker = environment.worker.take().or(holder.map(|it| it.holding.generation.clone()));

        let mut handles = resolved.handles.clone().into_iter();
        for (position, reference) in references.iter().enumerate() {
            let referent = match reference {
                Reference::Handle { select, .. } => {
                    let handle = handles.next().expect("each was looked up");
                    let generation = &handle.holding.generation;
                    match environment.worker.as_ref().is_some_and(|it| Arc::ptr_eq(it, generation)) {
                        true => self.in_place(&handle, select, is_checked(position), &mut resolved).await?,
                        false => {
                            let value = self.export(&handle, select).await?;
                            by_value(value, layout, format!("{}{select}, from {}", handle.id, handle.origin.function.id))
                        }
                    }
                }
                Reference::File { path, name } => self.file(path.clone(), name.clone(), layout).await?,
                Reference::Function(id) => self.function(id, environment, &mut resolved).await?,
            };
            resolved.referents.push(referent);
        }
        Ok(resolved)
    }

    /// The value is in the worker that will run the call, so only its slot is passed.
    async fn in_place(&self, handle: &Handle, select: &str, is_checked: bool, resolved: &mut Resolved) -> Result<Referent> {
        let mut passed = Value::Handle(handle.holding.slot);
        let mut outline = Value::from(handle.summary.clone());
        if !select.is_empty() || is_checked && !handle.summary.is_object {
            // A part is held for the call, so that a property is read only once.
            let delivery = Delivery::Outline { most_items: ITEMS_CHECKED, holds: !select.is_empty() };
            let holding;
            (outline, holding) = self.operate(handle, Operation::Read, select, None, delivery).await?.into_result()?;
            if !select.is_empty() {
                passed = holding.as_ref().map_or_else(|| outline.clone(), |part| Value::Handle(part.slot));
                resolved.parts.extend(holding);
            }
        }
        let Summary { lineage, .. } = summarise(&outline, handle.layout());
        let label = label(&outline, handle.layout());
        if is_checked && !has_objects(&outline) && !crate::arguments::can_check(&outline) {
            let slot = if let Value::Handle(slot) = passed { slot } else { handle.holding.slot };
            outline = self.export_slot(handle, slot).await?;
        }
        Ok(Referent {
            passed,
            outline: Some(outline),
            description: format!("{}{select}, from {}: {label}", handle.id, handle.origin.function.id),
            object: Some((lineage, handle.origin.clone())),
        })
    }

    async fn file(&self, path: String, name: Option<String>, layout: Layout) -> Result<Referent> {
        let folders = self.data_folders().await?;
        unblock(move || {
            let path = folders.resolve(path)?;
            let mut value = functray_data_files::read(&path, name.as_deref())?;
            // In MATLAB, a file's column is a column.
            if let (Value::Array(array), Layout::Matlab) = (&mut value, layout)
                && functray_base::files::has_extension(&path, "csv")
                && array.shape.len() == 1
            {
                array.shape.push(1);
            }
            let name = name.map(|name| format!("`{name}` in ")).unwrap_or_default();
            Ok(by_value(value, layout, format!("{name}the file {}", path.display())))
        })
        .await
    }

    async fn function(&self, id: &str, environment: &mut Environment, resolved: &mut Resolved) -> Result<Referent> {
        let snapshot = self.server.workspace.current().await?;
        let view = snapshot.view(&self.call.caller)?;
        let refuse = |cause: &str| Error::invalid(format!("`$function` cannot be {id}: {cause}."));
        let tool = view.find(id).ok_or_else(|| refuse("there is no such function"))?;
        let member = tool.function.declaration.signature.member.as_ref();
        if tool.needs_approval {
            return Err(refuse("each call of it needs the user's approval"));
        }
        if tool.function.is_builtin() || member.is_some_and(|it| it.role == Role::Method) {
            return Err(refuse("it is no plain function"));
        }
        if snapshot.engine_of(&tool.function, &tool.source) != environment.engine {
            return Err(refuse("it runs in another engine"));
        }
        let codebase = snapshot.codebase(&tool.source);
        if environment.codebases.iter().all(|known| known.key != codebase.key) {
            // Both sources are on the path for this call, so neither may hide a file of the other.
            let files = environment.codebases.iter().flat_map(|known| known.stamps.keys());
            let names: std::collections::HashSet<_> = files.map(|file| stem_of(file)).collect();
            let is_code = |file: &&std::path::PathBuf| functray_base::files::has_extension(file, "m");
            if let Some(shared) = codebase.stamps.keys().filter(is_code).find(|it| names.contains(&stem_of(it))) {
                return Err(refuse(&format!("both sources have a function `{}`", stem_of(shared))));
            }
            environment.codebases.push(codebase);
        }
        resolved.functions.push(crate::workspace::target(tool));
        Ok(Referent {
            passed: Value::Function(resolved.functions.len() - 1),
            outline: Some(Summary { is_object: true, ..Summary::default() }.into()),
            description: format!("the function {}", tool.function.id),
            object: None,
        })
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

    /// A method must also be allowed under the class of the object that it is called on.
    pub(crate) fn verdict_on_method(&self, tool: &Tool, object: Option<&Referent>) -> Result<Verdict> {
        let Some((lineage, origin)) = object.and_then(|referent| referent.object.as_ref()) else {
            return Err(Error::invalid(r#"`self` takes the object's handle, as {"$handle": "..."}."#));
        };
        let snapshot = self.server.workspace.snapshot();
        let name = &tool.function.declaration.signature.function;
        // The engine refuses what is no object of the class.
        match lineage.first().map(|own| (own, Members::new(&snapshot, &self.call.caller, origin))) {
            None => Ok(Verdict::Allow),
            Some((own, members)) => match members?.verdict(lineage, name) {
                Verdict::Deny => {
                    let message = format!("A {} has no method `{name}` that this token may call.", own.name);
                    Err(Error::new(ErrorCode::Unauthorized, message))
                }
                verdict => Ok(verdict),
            },
        }
    }
}

fn by_value(value: Value, layout: Layout, place: String) -> Referent {
    let passed = value.into_layout(layout);
    let description = format!("{place}: {}", label(&passed, layout));
    Referent { passed, outline: None, description, object: None }
}

/// Its class and size, which take no look at the elements.
fn label(value: &Value, layout: Layout) -> String {
    match value {
        Value::Array(array) => Summary { class: array.class.to_string(), size: array.shape.clone(), ..Summary::default() }.label(),
        Value::Table(columns) => format!("table, {}x{}", value.row_count(), columns.len()),
        Value::Summary(summary) => summary.label(),
        Value::List(_) | Value::Record(_) | Value::Text(_) => summarise(value, layout).label(),
        scalar => scalar.to_string(),
    }
}
