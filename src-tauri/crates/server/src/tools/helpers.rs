//! Functray's own tools, which are offered beside the user's functions and are not among them.
//!
//! A new helper is a variant of [`Helper`], its row in [`Helper::spec`], and its arm in
//! [`Session::help`]. Listing, discovery, rules and the check of arguments follow from those.

use std::{ops::ControlFlow, sync::LazyLock};

use functray_base::{Error, JsonObject, Result, text::shorten};
use functray_catalog::{Annotations, FunctionRecord, HELPER_SET, InputSchema};
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};
use strum::VariantArray;

use super::{Answer, Session, discovery};
use crate::calls::Call;

pub const HELPER_SCRIPT: &str = "functray__helpers";

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Helper {
    ReadValue,
    ChangeValue,
    StartJob,
    CheckJob,
}

struct Spec {
    name: &'static str,
    /// With the parameters' names, it is all that the list and search modes show unasked.
    title: &'static str,
    description: &'static str,
    properties: Json,
    required: &'static [&'static str],
    annotations: Annotations,
}

impl Helper {
    fn spec(self) -> Spec {
        const SELECT: &str = "A path to a part, in the spelling of the value's engine. MATLAB and Octave count \
            from 1: .bus(:,8), (2:end), {2}. Python counts from 0: .name, [\"key\"], [0], [:,7].";
        let handle =
            json!({"type": "string", "description": "The handle's id, as a result gave it."});
        match self {
            Self::ReadValue => Spec {
                name: "read-value",
                title: "Read or plot a part of a held value, or list your handles",
                description: "Gives a held value or a part of it, such as a field, a slice or an object's \
                    property. A large part comes as a summary with its range, and a handle of its own. With \
                    no handle, it lists yours.",
                properties: json!({
                    "handle": handle,
                    "select": {"type": "string", "description": SELECT},
                    "plot": {"type": "boolean", "default": false, "description": "Gives a picture of the numbers in place of them."},
                }),
                required: &[],
                annotations: Annotations::READ_ONLY,
            },
            Self::ChangeValue => Spec {
                name: "change-value",
                title: "Change a part of a held value, save it to a file, or release it",
                description: "With select and value, it gives a handle to a changed copy; an object's property \
                    is set in place. With save, it writes the value, or the selected part, to a new file. With \
                    release, it lets go of the value, which closes an object.",
                properties: json!({
                    "handle": handle,
                    "select": {"type": "string", "description": SELECT},
                    "value": functray_catalog::any_value("The part's new value, written as an argument would be."),
                    "save": {"type": "string", "description": "The path of a new .mat, .npy or .csv file in a data folder."},
                    "release": {"type": "boolean", "default": false, "description": "Lets go of the value."},
                }),
                required: &["handle"],
                annotations: Annotations::default(),
            },
            Self::StartJob => Spec {
                name: "start-job",
                title: "Start a long call in the background",
                description: "Starts one of the user's functions as a job, and answers at once with the job's id. \
                    Use it for a call that may take over a minute, or to start several at a time. The job goes on \
                    if you exit, unless the answer says otherwise. Get its result with check-job.",
                properties: json!({
                    "id": {"type": "string", "description": "The function's tool name or id."},
                    "arguments": {"type": "object", "additionalProperties": true, "description": "The function's arguments by name, matching its inputSchema."},
                }),
                required: &["id"],
                annotations: Annotations::default(),
            },
            Self::CheckJob => Spec {
                name: "check-job",
                title: "Get a job's result, wait for it, cancel it, or list jobs",
                description: "Gives a job's result once it has ended, just as the function would have. Until then, \
                    it gives the job's state, the seconds elapsed and its latest output. With no job, it lists \
                    your jobs, also those from before you were restarted.",
                properties: json!({
                    "job": {"type": "string", "description": "The id that start-job gave. Leave it out to list your jobs."},
                    "wait": {"type": "number", "minimum": 0, "default": 0, "description": "Seconds to wait for the job's end. 50 is within every agent's time limit."},
                    "cancel": {"type": "boolean", "default": false, "description": "Cancels the job."},
                }),
                required: &[],
                annotations: Annotations {
                    idempotent_hint: true,
                    open_world_hint: false,
                    ..Annotations::default()
                },
            },
        }
    }
}

impl Session {
    /// Runs a helper that the caller has, unless it needs a worker and so is a call like any other.
    pub(super) async fn help(&self, helper: Helper, mut call: Call) -> ControlFlow<Answer, Call> {
        let answer = match helper {
            Helper::StartJob => Ok(self.start_job(call).await),
            Helper::CheckJob => self.check_job(call).await,
            Helper::ReadValue | Helper::ChangeValue => {
                call.function = helper.id();
                return ControlFlow::Continue(call);
            }
        };
        ControlFlow::Break(answer.unwrap_or_else(|fault| Answer::error(fault.message)))
    }
}

/// In the order of the variants. Every call looks here, so the table is built once.
static SPECS: LazyLock<Vec<Spec>> =
    LazyLock::new(|| Helper::VARIANTS.iter().map(|helper| helper.spec()).collect());

impl Helper {
    pub fn all() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied()
    }

    pub fn find(id_or_name: &str) -> Option<Self> {
        let name = id_or_name.strip_prefix(HELPER_SCRIPT).and_then(|rest| rest.strip_prefix('.'));
        Self::all().find(|helper| helper.name() == name.unwrap_or(id_or_name))
    }

    pub fn name(self) -> &'static str {
        SPECS[self as usize].name
    }

    pub fn id(self) -> String {
        format!("{HELPER_SCRIPT}.{}", self.name())
    }

    pub fn record(self) -> FunctionRecord {
        let spec = &SPECS[self as usize];
        FunctionRecord {
            id: self.id(),
            name: spec.name.to_owned(),
            title: spec.title.to_owned(),
            description: spec.description.to_owned(),
            category: HELPER_SET.to_owned(),
            tags: Vec::new(),
            input_schema: InputSchema::of_properties(spec.properties.clone(), spec.required),
            annotations: spec.annotations.clone(),
        }
    }

    /// One line, such as `name(first, second?): Its title`.
    pub(super) fn synopsis(self) -> String {
        let spec = &SPECS[self as usize];
        let parameter = |name: &String| match spec.required.contains(&name.as_str()) {
            true => name.clone(),
            false => format!("{name}?"),
        };
        let names = spec.properties.as_object().into_iter().flat_map(JsonObject::keys);
        format!(
            "{}({}): {}",
            spec.name,
            Vec::from_iter(names.map(parameter)).join(", "),
            spec.title
        )
    }

    /// Reads a call's arguments. A refusal gives the schema, which the caller may not have seen.
    pub(crate) fn parse<T: DeserializeOwned>(self, mut arguments: JsonObject) -> Result<T> {
        let spec = &SPECS[self as usize];
        let refuse = |fault: String| {
            Error::invalid(format!(
                "{fault}\nIts input schema: {}",
                self.record().input_schema.as_json()
            ))
        };
        for (name, value) in &mut arguments {
            let Some(schema) = spec.properties.get(name) else {
                return Err(refuse(format!("{} takes no `{}`.", spec.name, shorten(name, 80))));
            };
            // Some agents send every value as a string.
            if schema["type"].as_str().is_some_and(|kind| kind != "string")
                && let Some(read) = value.as_str().and_then(|text| text.parse().ok())
            {
                *value = read;
            }
        }
        discovery::parse(spec.name, arguments).map_err(refuse)
    }
}
