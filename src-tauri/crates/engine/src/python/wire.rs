//! Values as the Python worker reads and writes them. `wire.py` is the twin of this file.
//!
//! A message is a line of JSON, and then a buffer. What JSON cannot spell, or spells slowly, is in
//! the buffer, in order, and an object stands in its place. That has one key, which is random so
//! that no data has it.

use std::borrow::Cow;

use bytes::Bytes;
use functray_base::{Array, Class, Layout, Summary, Value};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::{
    Delivery, Entry, Failure, Invocation, Reply, Target,
    worker::{Keeping, WorkerError},
};

/// Printing and parsing a double costs far more than copying it.
const SHORTEST_PACKED_LIST: usize = 64;

pub struct Wire {
    key: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Placeholder {
    /// One double, or two for a complex number.
    Number {
        complex: bool,
    },
    /// A list of this many floats.
    Floats(usize),
    Array {
        class: Class,
        complex: bool,
        shape: Vec<usize>,
    },
    /// An argument that was left out before another.
    Gap,
    Handle(u64),
    Function(usize),
    /// Its columns, by name.
    Table(Json),
    /// Its fields.
    Summary(Json),
}

/// The file, the module, the name, the method and whether that is static.
type Callee<'a> = (Option<Cow<'a, str>>, Option<&'a str>, &'a str, Option<&'a str>, bool);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    value: Option<Json>,
    images: Vec<String>,
    error: Option<Failure>,
    interrupted: bool,
    stale: bool,
    had_state: bool,
    pid: Option<u32>,
    note: String,
}

impl Wire {
    pub fn new(key: String) -> Self {
        Self { key }
    }

    /// The line ends with the buffer's length, since more requests follow on the same pipe.
    pub fn request(&self, invocation: &Invocation, keeping: &Keeping) -> Vec<u8> {
        #[derive(Serialize)]
        struct Request<'a> {
            #[serde(skip_serializing_if = "Option::is_none")]
            callee: Option<Callee<'a>>,
            #[serde(skip_serializing_if = "Option::is_none")]
            operation: Option<&'a str>,
            #[serde(skip_serializing_if = "Vec::is_empty")]
            functions: Vec<Callee<'a>>,
            #[serde(skip_serializing_if = "<[u64]>::is_empty")]
            released: &'a [u64],
            slot: u64,
            /// With none, the result is exported.
            most_items: Option<usize>,
            folder: &'a str,
            caller: &'a str,
            args: Vec<Json>,
            kwargs: Json,
        }
        let mut buffer = Vec::new();
        let args = invocation.arguments.positional.iter().map(|argument| match argument {
            Some(value) => self.pack(value, &mut buffer),
            None => self.place(Placeholder::Gap),
        });
        let args = args.collect();
        let kwargs = self.pack_fields(&invocation.arguments.named, &mut buffer);
        let (target, operation) = match &invocation.entry {
            Entry::Function(target) => (Some(target), None),
            Entry::Operation(operation, _) => (None, Some(operation.into())),
            Entry::Builtin(_) => unreachable!("the built-in tools are MATLAB's"),
        };
        let folder = invocation.environment.working_folder().to_string_lossy();
        let request = Request {
            callee: target.map(callee),
            operation,
            functions: invocation.functions.iter().map(callee).collect(),
            released: &keeping.released,
            slot: keeping.slot,
            most_items: match invocation.delivery {
                Delivery::Outline { most_items, .. } => Some(most_items),
                Delivery::Export => None,
            },
            folder: &folder,
            caller: &invocation.caller,
            args,
            kwargs,
        };
        let line = serde_json::to_string(&request).expect("a request holds only JSON and text");
        [format!("{line}\t{}\n", buffer.len()).into_bytes(), buffer].concat()
    }

    pub fn reply(&self, message: Bytes) -> Result<Reply, WorkerError> {
        let (message, mut buffer) = parse(message)?;
        if message.interrupted {
            return Err(WorkerError::Interrupted);
        }
        if message.stale {
            return Err(WorkerError::Stale {
                reason: "its code changed",
                has_state: message.had_state,
            });
        }
        let garbled = || WorkerError::unreadable("it is garbled");
        let value = message.value.map(|json| self.unpack(json, &mut buffer).ok_or_else(garbled));
        let (images, error, output) = (message.images, message.error, message.note);
        Ok(Reply { value: value.transpose()?, images, error, output })
    }

    fn pack(&self, value: &Value, buffer: &mut Vec<u8>) -> Json {
        let is_float = |item: &Value| matches!(item, Value::Float(_));
        let mut put = |double: f64| buffer.extend(double.to_le_bytes());
        self.place(match value {
            Value::Float(number) if !number.is_finite() => {
                put(*number);
                Placeholder::Number { complex: false }
            }
            Value::Complex(re, im) => {
                [*re, *im].into_iter().for_each(put);
                Placeholder::Number { complex: true }
            }
            Value::List(items)
                if items.len() >= SHORTEST_PACKED_LIST && items.iter().all(is_float) =>
            {
                items.iter().filter_map(Value::exact_float).for_each(put);
                Placeholder::Floats(items.len())
            }
            Value::Array(array) => {
                buffer.extend_from_slice(&array.bytes);
                let Array { class, complex, ref shape, .. } = **array;
                Placeholder::Array { class, complex, shape: shape.clone() }
            }
            Value::List(items) => {
                return items.iter().map(|item| self.pack(item, buffer)).collect();
            }
            Value::Record(fields) => return self.pack_fields(fields, buffer),
            Value::Table(columns) => Placeholder::Table(self.pack_fields(columns, buffer)),
            Value::Handle(slot) => Placeholder::Handle(*slot),
            Value::Function(position) => Placeholder::Function(*position),
            plain => return json!(plain),
        })
    }

    fn pack_fields(&self, fields: &[(String, Value)], buffer: &mut Vec<u8>) -> Json {
        fields.iter().map(|(name, field)| (name, self.pack(field, buffer))).collect()
    }

    fn place(&self, placeholder: Placeholder) -> Json {
        json!({ &self.key: placeholder })
    }

    fn unpack(&self, json: Json, buffer: &mut Bytes) -> Option<Value> {
        let mut take =
            |class, complex, shape| Array::take(class, complex, shape, Layout::NumPy, buffer);
        Some(match json {
            Json::Object(mut fields) if fields.contains_key(&self.key) => {
                match serde_json::from_value(fields[&self.key].take()).ok()? {
                    Placeholder::Number { complex } => {
                        take(Class::Double, complex, vec![])?.element(0)
                    }
                    Placeholder::Floats(count) => {
                        take(Class::Double, false, vec![count])?.to_lists()
                    }
                    Placeholder::Array { class, complex, shape } => {
                        take(class, complex, shape)?.into()
                    }
                    Placeholder::Table(columns) => {
                        Value::Table(self.unpack_fields(columns, buffer)?)
                    }
                    Placeholder::Summary(fields) => {
                        Summary::from_fields(self.unpack_fields(fields, buffer)?)?.into()
                    }
                    Placeholder::Gap | Placeholder::Handle(_) | Placeholder::Function(_) => {
                        return None;
                    }
                }
            }
            Json::Object(_) => Value::Record(self.unpack_fields(json, buffer)?),
            Json::Array(items) => {
                let item = |item| self.unpack(item, buffer);
                Value::List(items.into_iter().map(item).collect::<Option<_>>()?)
            }
            plain => plain.into(),
        })
    }

    fn unpack_fields(&self, json: Json, buffer: &mut Bytes) -> Option<Vec<(String, Value)>> {
        let Json::Object(fields) = json else { return None };
        fields.into_iter().map(|(name, field)| Some((name, self.unpack(field, buffer)?))).collect()
    }
}

fn callee(target: &Target) -> Callee<'_> {
    let (module, name) = match target.name.rsplit_once('.') {
        Some((module, name)) => (Some(module), name),
        None => (target.module.as_deref(), target.name.as_str()),
    };
    let file = target.file.as_ref().filter(|_| module.is_none()).map(|it| it.to_string_lossy());
    let method = target.method.as_ref();
    (file, module, name, method.map(|it| it.name.as_str()), method.is_some_and(|it| it.is_static))
}

/// Reads the worker's first message.
pub fn read_pid(message: Bytes) -> Result<Option<u32>, WorkerError> {
    let (message, _) = parse(message)?;
    message.error.map_or(Ok(message.pid), |failure| Err(WorkerError::Failed(failure)))
}

/// As in a request, the line ends with the buffer's length.
fn parse(mut message: Bytes) -> Result<(Message, Bytes), WorkerError> {
    let end = memchr::memchr(b'\n', &message).map_or(0, |end| end + 1);
    let line = message.split_to(end);
    let json = line.strip_suffix(format!("\t{}\n", message.len()).as_bytes());
    let json = json.ok_or_else(|| WorkerError::unreadable("it is garbled"))?;
    Ok((serde_json::from_slice(json).map_err(WorkerError::unreadable)?, message))
}
