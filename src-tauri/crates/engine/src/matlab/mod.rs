//! The host's side of the one worker that MATLAB and Octave both run.

mod builtin;
mod channel;
mod context;
mod conversation;
mod copies;
mod layout;
mod loaded;
mod tape;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use async_trait::async_trait;
use builtin::Evaluator;
use context::Contexts;
use conversation::Conversation;
use functray_base::{Array, Builtin, Layout, Outputs, Result, Value, files::stem_of};
use functray_matlab_syntax::folders::package_root;
use functray_octave_compat::{Call, without_own_names};
use layout::text;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tape::Texts;
use tokio_util::sync::CancellationToken;

use crate::{
    Delivery, Entry, Environment, Failure, Invocation, MatlabKind, Method, Reply, Setup, Target,
    interpreters,
    output::Output,
    worker::{Keeping, Worker, WorkerError},
};

pub struct MatlabWorker {
    conversation: Conversation,
    /// The folder of the engine's own functions.
    library: PathBuf,
    /// Present when the engine turns out to be Octave, whatever its launcher is called.
    evaluator: Option<Evaluator>,
    setup: Arc<Setup>,
    contexts: Contexts,
    /// The number under which the worker knows each.
    declared: HashMap<Callee, usize>,
}

/// A function as the worker's script knows it.
#[derive(Default, PartialEq, Eq, Hash, Serialize)]
struct Callee {
    name: String,
    /// The file that must run. If empty, whichever the engine's path has.
    file: String,
    /// The folder from which `name` finds `file`.
    root: String,
    /// Where it runs. If empty, in the folder that the last such call left.
    folder: String,
    /// With this, `name` is that of a class.
    method: Option<Method>,
    outputs: usize,
    /// Of the outputs, if they are to be the fields of a struct.
    names: Vec<String>,
}

impl MatlabWorker {
    pub async fn start(kind: MatlabKind, setup: &Arc<Setup>) -> Result<Self> {
        let program = interpreters::matlab_program(kind, setup.matlab_root.as_deref())?;
        let mut worker = Self {
            conversation: Conversation::launch(&program, kind, setup).await?,
            library: PathBuf::new(),
            evaluator: None,
            setup: setup.clone(),
            contexts: Contexts::default(),
            declared: HashMap::new(),
        };
        match worker.prepare().await {
            Ok(()) => Ok(worker),
            Err(error) => {
                let failed = "met an error in the start-up code";
                Err(worker.conversation.process.start_failure(error, failed, setup))
            }
        }
    }

    async fn prepare(&mut self) -> Result<(), WorkerError> {
        #[derive(Deserialize)]
        struct About {
            octave: bool,
            library: PathBuf,
            version: String,
        }
        let About { octave, library, version } =
            self.conversation.query("describe", json!(null)).await?;
        tracing::info!(octave, version, ?library, "The engine answers");
        self.evaluator = octave.then(|| Evaluator::new(self.conversation.process.folder()));
        self.library = library;
        self.contexts.on_octave = octave;
        self.conversation.choose_how_output_travels().await?;

        if self.setup.startup_code.trim().is_empty() {
            return Ok(());
        }
        let code = [Some(self.setup.startup_code.as_str().into())];
        let (keeping, interrupt) = (Keeping::default(), CancellationToken::new());
        let reply = self.call_builtin(Builtin::Evaluate, &code, &keeping, &interrupt).await?;
        reply.error.map_or(Ok(()), |failure| Err(WorkerError::Failed(failure)))
    }

    async fn call_function(
        &mut self,
        target: &Target,
        Invocation { environment, arguments, functions, delivery, .. }: &Invocation,
        keeping: &Keeping,
        interrupt: &CancellationToken,
    ) -> Result<Reply, WorkerError> {
        for (position, function) in functions.iter().enumerate() {
            self.check_lendable(function, target, environment)?;
            let lent = self.callee(function, &Outputs::Unasked, environment);
            self.conversation.command("lend", json!([position, lent])).await?;
        }
        let texts = self.prepare_call(target, environment).await?;
        let callee = self.declare(self.callee(target, &arguments.outputs, environment)).await?;
        let positional = arguments.positional.iter();
        let mut inputs: Vec<_> =
            positional.map(|value| (value.as_ref().unwrap_or(&Value::Null), texts)).collect();
        let names: Vec<Value> =
            arguments.named.iter().map(|(name, _)| name.as_str().into()).collect();
        for (name, (_, value)) in names.iter().zip(&arguments.named) {
            inputs.extend([(name, Texts::Chars), (value, texts)]);
        }
        let mut reply =
            self.conversation.call(&head(callee, *delivery, keeping), inputs, interrupt).await?;

        if let Some(failure) = &mut reply.error
            && lacks_output(&failure.message, &arguments.outputs)
            && target.chooses_outputs
        {
            failure.message +=
                "\nThe function did not set every output. Ask for fewer with `_outputs`.";
        }
        Ok(reply)
    }

    /// On Octave, a function runs under the adaptation of the one that it is passed to.
    fn check_lendable(
        &self,
        function: &Target,
        borrower: &Target,
        environment: &Environment,
    ) -> Result<(), String> {
        let Some(file) =
            function.file.as_ref().filter(|_| self.evaluator.is_some() && function.adapted)
        else {
            return Ok(());
        };
        let Some(position) =
            environment.codebases.iter().position(|it| it.stamps.contains_key(file))
        else {
            return Ok(());
        };
        let adaptation = (environment.codebases[position].adaptation)();
        if let Some(Call::Refused(problem)) = adaptation.calls.get(file) {
            return Err(problem.to_string());
        }
        if position == 0 && borrower.adapted || adaptation.files.is_empty() {
            return Ok(());
        }
        let (name, other) = (&function.name, &borrower.name);
        Err(format!(
            "{name} needs MATLAB's meaning on Octave, which it cannot have inside {other}."
        ))
    }

    /// Readies Octave for adapted code, or refuses the call. Returns how its texts are passed.
    async fn prepare_call(
        &mut self,
        target: &Target,
        environment: &Environment,
    ) -> Result<Texts, WorkerError> {
        let Some(evaluator) = &mut self.evaluator else {
            return Ok(if target.takes_strings { Texts::Strings } else { Texts::Chars });
        };
        let adaptation =
            self.contexts.adaptation(&environment.codebases[0], target).unwrap_or_default();
        evaluator.divert(&adaptation.diversions, &mut self.conversation).await?;
        match target.file.as_ref().and_then(|file| adaptation.calls.get(file)) {
            Some(Call::Refused(problem)) => Err(problem.to_string().into()),
            Some(Call::WithStrings { in_lists: true }) => Ok(Texts::Strings),
            Some(Call::WithStrings { in_lists: false }) => Ok(Texts::StringsOutsideLists),
            Some(Call::WithText) | None => Ok(Texts::Chars),
        }
    }

    async fn call_builtin(
        &mut self,
        builtin: Builtin,
        given: &[Option<Value>],
        keeping: &Keeping,
        interrupt: &CancellationToken,
    ) -> Result<Reply, WorkerError> {
        let callee = Callee { name: "functray_builtin".to_owned(), ..Callee::default() };
        let callee = self.declare(callee).await?;
        let arguments =
            builtin::arguments(builtin, given, self.evaluator.as_mut(), &mut self.conversation)
                .await?;
        let inputs = arguments.iter().map(|it| (it, Texts::Chars));
        self.conversation.call(&head(callee, Delivery::WHOLE, keeping), inputs, interrupt).await
    }

    async fn operate(
        &mut self,
        operation: &str,
        Invocation { environment, arguments, delivery, .. }: &Invocation,
        keeping: &Keeping,
        interrupt: &CancellationToken,
    ) -> Result<Reply, WorkerError> {
        let target = Target { name: "functray_operate".to_owned(), ..Target::default() };
        let callee = self.declare(self.callee(&target, &Outputs::Unasked, environment)).await?;
        let operation = operation.into();
        let inputs = [&operation].into_iter().chain(arguments.positional.iter().flatten());
        let inputs: Vec<_> = inputs.map(|it| (it, Texts::Chars)).collect();
        self.conversation.call(&head(callee, *delivery, keeping), inputs, interrupt).await
    }

    /// A restart would cost the workspace, so changed `env` values are set in place.
    async fn update_variables(&mut self, setup: &Arc<Setup>) -> Result<(), WorkerError> {
        if !Arc::ptr_eq(&self.setup, setup) {
            let inherited = |name: &str| std::env::var(name).unwrap_or_default();
            let restored = self.setup.variables().map(|(name, _)| (name, inherited(name)));
            let set = setup.variables().map(|(name, value)| (name, value.to_owned()));
            self.conversation.command("setenv", json!(Vec::from_iter(restored.chain(set)))).await?;
            self.setup = setup.clone();
        }
        Ok(())
    }

    fn callee(&self, target: &Target, outputs: &Outputs, environment: &Environment) -> Callee {
        let copy = self.contexts.copy_of(&environment.codebases[0], target);
        let (name, file) =
            copy.unwrap_or_else(|| (target.name.clone(), target.file.clone().unwrap_or_default()));
        let (outputs, names) = match outputs {
            Outputs::Unasked => (0, Vec::new()),
            Outputs::One => (1, Vec::new()),
            Outputs::Named(names) => (names.len(), names.clone()),
        };
        let folder = match environment.setup.shares_folder {
            true => String::new(),
            false => text(environment.working_folder()),
        };
        Callee {
            name,
            file: text(&file),
            root: text(package_root(&file)),
            folder,
            method: target.method.clone(),
            outputs,
            names,
        }
    }

    async fn declare(&mut self, callee: Callee) -> Result<usize, WorkerError> {
        if let Some(&number) = self.declared.get(&callee) {
            return Ok(number);
        }
        let number = self.declared.len() + 1;
        self.conversation.command("declare", json!([number, callee])).await?;
        self.declared.insert(callee, number);
        Ok(number)
    }

    fn keep_users_frames(&self, failure: &mut Failure, environment: &Environment) {
        failure.message = without_own_names(&failure.message);
        for frame in &mut failure.frames {
            let evaluated = || self.evaluator.as_ref()?.copies.original_of(&frame.file);
            if let Some(original) = self.contexts.original_of(&frame.file).or_else(evaluated) {
                frame.name = frame.name.replace(&*stem_of(&frame.file), &stem_of(original));
                frame.file = original.to_owned();
            }
        }
        let is_workers = |file: &Path| file.starts_with(self.conversation.process.folder());
        let is_served = |file: &Path| {
            environment.codebases.iter().any(|code| file.starts_with(&code.folders[0]))
        };
        let is_engines = |file: &Path| file.starts_with(&self.library) && !is_served(file);
        failure.frames.retain(|frame| {
            frame.file.is_absolute() && !is_workers(&frame.file) && !is_engines(&frame.file)
        });
    }
}

#[async_trait]
impl Worker for MatlabWorker {
    fn is_alive(&mut self) -> bool {
        self.conversation.process.is_alive()
    }

    async fn call(
        &mut self,
        invocation: &Invocation,
        keeping: &Keeping,
        output: &Output,
        interrupt: &CancellationToken,
    ) -> Result<Reply, WorkerError> {
        let _printing = self.conversation.process.print_to(output);
        self.update_variables(&invocation.environment.setup).await?;
        self.contexts.enter(invocation, &mut self.conversation).await?;
        let mut reply = match &invocation.entry {
            Entry::Function(target) => {
                self.call_function(target, invocation, keeping, interrupt).await?
            }
            Entry::Operation(operation, _) => {
                self.operate(operation.into(), invocation, keeping, interrupt).await?
            }
            Entry::Builtin(builtin) => {
                if let Some(evaluator) = &mut self.evaluator {
                    let codebases = invocation.environment.codebases.iter();
                    evaluator.declared = codebases.flat_map(|it| it.dialects.clone()).collect();
                }
                self.call_builtin(*builtin, &invocation.arguments.positional, keeping, interrupt)
                    .await?
            }
        };
        if let Some(failure) = &mut reply.error {
            self.keep_users_frames(failure, &invocation.environment);
        }
        Ok(reply)
    }

    async fn close(self: Box<Self>) {
        self.conversation.close().await;
    }
}

/// What goes before a call's arguments. `private/handle_request.m` describes it.
fn head(callee: usize, delivery: Delivery, Keeping { slot, released }: &Keeping) -> [Value; 4] {
    let most_items = match delivery {
        Delivery::Outline { most_items, .. } => most_items as f64,
        Delivery::Export => -1.0,
    };
    let slots = || Value::List(released.iter().map(|&slot| Value::Float(slot as f64)).collect());
    let released = match released[..] {
        [] => Value::Float(0.0),
        [slot] => Value::Float(slot as f64),
        _ => Array::pack(&slots(), None, Layout::Matlab)
            .ok()
            .flatten()
            .map(Value::from)
            .unwrap_or_default(),
    };
    [Value::Float(callee as f64), Value::Float(*slot as f64), Value::Float(most_items), released]
}

/// Whether the error, in Octave's words or MATLAB's, is about an output that was never set.
fn lacks_output(message: &str, outputs: &Outputs) -> bool {
    let is_undefined = |name: &String| message.contains(&format!("'{name}' undefined"));
    let phrases = ["undefined in return list", "too many output", "output argument"];
    phrases.iter().any(|phrase| message.to_lowercase().contains(phrase))
        || matches!(outputs, Outputs::Named(names) if names.iter().any(is_undefined))
}
