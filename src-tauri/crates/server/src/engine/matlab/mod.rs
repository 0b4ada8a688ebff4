//! The host's side of the one worker that MATLAB and Octave both run.

mod builtin;
mod channel;
mod context;
mod conversation;
mod copies;
mod tape;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use builtin::Evaluator;
use context::{Context, Contexts};
use conversation::{Conversation, Halt};
use functray_base::{Result, files::stem_of};
use functray_catalog::{Builtin, Outputs, SourceKind, walk::package_root};
use functray_octave_compat::COPY_PREFIX;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::{
    Datum, Failure, Job, MatlabKind, Reply, Setup, interpreters,
    process::{Died, Process},
    worker::start_failure,
};

pub(super) struct MatlabWorker {
    conversation: Conversation,
    /// The folder of the engine's own functions.
    library: PathBuf,
    /// Present when the engine turns out to be Octave, whatever its launcher is called.
    evaluator: Option<Evaluator>,
    setup: Arc<Setup>,
    contexts: Contexts,
    /// The number under which the worker knows each target.
    targets: HashMap<Target, usize>,
}

/// A function, and how to call it.
#[derive(Default, PartialEq, Eq, Hash, Serialize)]
struct Target {
    name: String,
    /// The file that must run. If empty, whichever the engine's path has.
    file: String,
    /// The folder from which `name` finds `file`.
    root: String,
    /// Where it runs. If empty, in the folder that the last such call left.
    folder: String,
    outputs: usize,
    as_list: bool,
}

impl MatlabWorker {
    pub async fn start(kind: MatlabKind, setup: &Arc<Setup>) -> Result<Self> {
        let program = interpreters::matlab_program(kind, setup.matlab_root.as_deref())?;
        let conversation = Conversation::launch(&program, kind, setup).await?;
        let (library, evaluator, contexts, targets) = Default::default();
        let mut worker =
            Self { conversation, library, evaluator, setup: setup.clone(), contexts, targets };
        let why = match worker.prepare().await {
            Ok(()) => return Ok(worker),
            Err(Halt::Died(Died(why))) => why,
            Err(Halt::Failed(reply)) => format!(
                "met an error in the start-up code: {}",
                reply.error.unwrap_or_default().message
            ),
        };
        Err(start_failure(&program, &why, worker.process()))
    }

    pub fn process(&mut self) -> &mut Process {
        &mut self.conversation.process
    }

    pub async fn finish(self) {
        self.conversation.finish().await;
    }

    pub async fn call(&mut self, job: &Job, interrupt: &CancellationToken) -> Result<Reply, Died> {
        let mut reply = match self.try_call(job, interrupt).await {
            Ok(reply) => reply,
            Err(Halt::Failed(reply)) => *reply,
            Err(Halt::Died(died)) => return Err(died),
        };
        if let Some(failure) = &mut reply.error {
            self.keep_users_frames(failure, job);
        }
        Ok(reply)
    }

    async fn prepare(&mut self) -> Result<(), Halt> {
        #[derive(Deserialize)]
        struct About {
            octave: bool,
            library: PathBuf,
        }
        let about = self.conversation.command("describe", Value::Null).await?;
        let About { octave, library } =
            serde_json::from_value(about).map_err(|fault| fault.to_string())?;
        self.evaluator = octave.then(|| Evaluator::new(self.conversation.process.folder()));
        self.library = library;
        self.conversation.choose_how_output_travels().await?;

        if self.setup.startup_code.trim().is_empty() {
            return Ok(());
        }
        let code = [Datum::Text(self.setup.startup_code.clone())];
        let reply = self.call_builtin(Builtin::Evaluate, &code, &CancellationToken::new()).await?;
        if reply.error.is_some() { Err(Halt::Failed(reply.into())) } else { Ok(()) }
    }

    async fn try_call(&mut self, job: &Job, interrupt: &CancellationToken) -> Result<Reply, Halt> {
        self.update_variables(&job.setup).await?;
        let code = job.source.code_file(&job.function);
        let context = Context::of(job, code.as_deref(), self.evaluator.is_some());
        if let Some(command) = self.contexts.enter(context, self.conversation.process.folder())? {
            self.conversation
                .command("enter", command)
                .await
                .inspect_err(|_| self.contexts.leave())?;
        }
        if let Some(builtin) = job.function.builtin {
            return self.call_builtin(builtin, &job.arguments.positional, interrupt).await;
        }

        let target = self.declare(self.target(job, code)).await?;
        let as_string =
            self.evaluator.is_none() && job.source.source.kind == SourceKind::ExtensionFile;
        let names: Vec<_> =
            job.arguments.named.iter().map(|(name, _)| Datum::Text(name.clone())).collect();
        let mut arguments: Vec<_> =
            job.arguments.positional.iter().map(|value| (value, as_string)).collect();
        for (name, (_, value)) in names.iter().zip(&job.arguments.named) {
            arguments.extend([(name, false), (value, as_string)]);
        }
        let mut reply = self.conversation.call(target, arguments.into_iter(), interrupt).await?;

        if let Outputs::Named(names) = &job.function.declaration.signature.outputs
            && let Some(Value::Array(values)) = reply.value.take()
        {
            reply.value = Some(names.iter().cloned().zip(values).collect());
        }
        Ok(reply)
    }

    async fn call_builtin(
        &mut self,
        builtin: Builtin,
        given: &[Datum],
        interrupt: &CancellationToken,
    ) -> Result<Reply, Halt> {
        let target = self
            .declare(Target { name: "functray_builtin".to_owned(), ..Target::default() })
            .await?;
        let arguments =
            builtin::arguments(builtin, given, self.evaluator.as_mut(), &mut self.conversation)
                .await?;
        let arguments: Vec<_> = arguments.iter().map(|argument| (argument, false)).collect();
        self.conversation.call(target, arguments.into_iter(), interrupt).await
    }

    /// A restart would cost the workspace, so changed `env` values are set in place.
    async fn update_variables(&mut self, setup: &Arc<Setup>) -> Result<(), Halt> {
        if !Arc::ptr_eq(&self.setup, setup) {
            let removed = self.setup.variables().map(|(name, _)| (name, ""));
            let pairs: Vec<_> = removed.chain(setup.variables()).collect();
            self.conversation.command("setenv", json!(pairs)).await?;
            self.setup = setup.clone();
        }
        Ok(())
    }

    fn target(&self, job: &Job, code: Option<PathBuf>) -> Target {
        let signature = &job.function.declaration.signature;
        let copy = code.as_ref().and_then(|code| self.contexts.copy_of(&job.source, code));
        let (name, file) =
            copy.unwrap_or_else(|| (signature.function.clone(), code.unwrap_or_default()));
        let (outputs, as_list) = match &signature.outputs {
            Outputs::Unasked => (0, false),
            Outputs::One => (1, false),
            Outputs::Named(names) => (names.len(), true),
        };
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let folder =
            if job.setup.shares_folder { String::new() } else { text(job.working_folder()) };
        Target {
            name,
            file: text(&file),
            root: text(package_root(&file)),
            folder,
            outputs,
            as_list,
        }
    }

    async fn declare(&mut self, target: Target) -> Result<usize, Halt> {
        if let Some(&number) = self.targets.get(&target) {
            return Ok(number);
        }
        let number = self.targets.len() + 1;
        self.conversation.command("declare", json!([number, target])).await?;
        self.targets.insert(target, number);
        Ok(number)
    }

    fn keep_users_frames(&self, failure: &mut Failure, job: &Job) {
        failure.message = failure.message.replace(COPY_PREFIX, "");
        for frame in &mut failure.frames {
            let evaluated = || self.evaluator.as_ref()?.copies.original_of(&frame.file);
            if let Some(original) = self.contexts.original_of(&frame.file).or_else(evaluated) {
                frame.name = frame.name.replace(&*stem_of(&frame.file), &stem_of(original));
                frame.file = original.to_owned();
            }
        }
        let is_workers = |file: &Path| file.starts_with(self.conversation.process.folder());
        let is_engines =
            |file: &Path| file.starts_with(&self.library) && !file.starts_with(job.source.folder());
        failure.frames.retain(|frame| {
            frame.file.is_absolute() && !is_workers(&frame.file) && !is_engines(&frame.file)
        });
    }
}
