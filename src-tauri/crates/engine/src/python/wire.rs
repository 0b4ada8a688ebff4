//! Values as the Python worker reads and writes them. `wire.py` is the twin of this file.
//!
//! A message is a line of JSON, and then a buffer. What JSON cannot spell, or spells slowly, is in
//! the buffer, in order, and an object stands in its place. That has one key, which is random so
//! that no data has it.

use bytes::Bytes;
use functray_base::{Array, Class, Layout, Value};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::{Failure, Invocation, Reply, Target, worker::WorkerError};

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
}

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
}

impl Wire {
    pub fn new(key: String) -> Self {
        Self { key }
    }

    /// The line ends with the buffer's length, since more requests follow on the same pipe.
    pub fn request(&self, target: &Target, invocation: &Invocation) -> Vec<u8> {
        #[derive(Serialize)]
        struct Request<'a> {
            file: Option<&'a str>,
            module: Option<&'a str>,
            function: &'a str,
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
        let (module, function) = match target.name.rsplit_once('.') {
            Some((module, function)) => (Some(module), function),
            None => (None, target.name.as_str()),
        };
        let file = target.file.as_ref().filter(|_| module.is_none());
        let file = file.map(|file| file.to_string_lossy());
        let folder = invocation.environment.working_folder().to_string_lossy();
        let request = Request {
            file: file.as_deref(),
            module,
            function,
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
        let (images, error) = (message.images, message.error);
        Ok(Reply { value: value.transpose()?, images, error, ..Reply::default() })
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
            Json::Object(fields) if fields.contains_key(&self.key) => {
                match Placeholder::deserialize(&fields[&self.key]).ok()? {
                    Placeholder::Number { complex } => {
                        take(Class::Double, complex, vec![])?.element(0)
                    }
                    Placeholder::Floats(count) => take(Class::Double, false, vec![count])?.into(),
                    Placeholder::Array { class, complex, shape } => {
                        take(class, complex, shape)?.into()
                    }
                    Placeholder::Gap => return None,
                }
            }
            Json::Object(fields) => {
                let field = |(name, field)| Some((name, self.unpack(field, buffer)?));
                Value::Record(fields.into_iter().map(field).collect::<Option<_>>()?)
            }
            Json::Array(items) => {
                let item = |item| self.unpack(item, buffer);
                Value::List(items.into_iter().map(item).collect::<Option<_>>()?)
            }
            plain => plain.into(),
        })
    }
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
