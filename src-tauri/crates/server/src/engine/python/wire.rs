//! JSON as the Python worker reads and writes it: with `NaN` and `Infinity`, and with long lists of
//! doubles packed after it, since printing and reading them costs far more than copying.
//!
//! A request is a line, then the bytes of its lists. A reply's frames cannot hold any byte, so each
//! of its lists is in base64, behind a tab. `wire.py` is the twin of this file.

use base64::{Engine, prelude::BASE64_STANDARD};
use functray_base::limits::RESULT_BYTES;
use serde::Serialize;
use serde_json::{Value, json};

use crate::engine::{Datum, Job, Reply, datum::double_to_json};

const SHORTEST_PACKED: usize = 64;

pub(super) struct Wire {
    /// Marks the place of a packed list. It is random, so no data has it.
    packed: String,
}

impl Wire {
    pub fn new(marker: &str) -> Self {
        Self { packed: marker.trim_matches('~').to_owned() }
    }

    pub fn request(&self, job: &Job) -> Vec<u8> {
        #[derive(Serialize)]
        struct Target<'a> {
            file: Option<&'a str>,
            module: Option<&'a str>,
            function: &'a str,
            folder: &'a str,
        }
        let name = &job.function.declaration.signature.function;
        let (module, function) =
            name.rsplit_once('.').map_or((None, &name[..]), |(module, name)| (Some(module), name));
        let file = module.is_none().then(|| job.function.file.to_string_lossy());
        let folder = job.working_folder().to_string_lossy();

        let mut line = Vec::with_capacity(512);
        write_json(&mut line, &Target { file: file.as_deref(), module, function, folder: &folder });
        line.pop();
        line.extend(br#","args":"#);
        let mut request = Request { packed: &self.packed, line, lists: Vec::new() };
        request.write_list(&job.arguments.positional);
        request.line.extend(br#","kwargs":"#);
        request.write_object(&job.arguments.named);
        let Request { mut line, lists, .. } = request;
        line.push(b'}');
        if !lists.is_empty() {
            line.extend(format!("\t{}", size_of_val(&lists[..])).bytes());
        }
        line.push(b'\n');
        line.extend_from_slice(lists.as_flattened());
        line
    }

    pub fn reply(&self, message: &[u8]) -> Reply {
        let mut start = 0;
        let mut parts = memchr::memchr_iter(b'\t', message)
            .chain([message.len()])
            .map(|end| &message[std::mem::replace(&mut start, end + 1)..end])
            .peekable();
        let json = parts.next().unwrap_or_default();
        let mut reply: Reply = serde_json::from_slice(json).unwrap_or_else(Reply::unreadable);
        if let Some(value) = reply.value.as_mut().filter(|_| parts.peek().is_some()) {
            let json = self.unpack(value, parts);
            // A result this long goes to a file as text, and would take nine times the memory as a tree.
            *value = match json.len() > RESULT_BYTES {
                true => json.into(),
                false => json.parse().unwrap_or_default(),
            };
        }
        reply
    }

    /// The value as JSON, with each list in its place.
    fn unpack<'a>(&self, value: &Value, mut lists: impl Iterator<Item = &'a [u8]>) -> String {
        let mut json = Vec::new();
        for between in value.to_string().split(&json!(self.packed).to_string()) {
            json.extend_from_slice(between.as_bytes());
            if let Some(list) = lists.next() {
                write_doubles(
                    &mut json,
                    BASE64_STANDARD.decode(list).unwrap_or_default().as_chunks().0,
                );
            }
        }
        String::from_utf8(json).expect("JSON is text")
    }
}

fn write_doubles(json: &mut Vec<u8>, doubles: &[[u8; 8]]) {
    json.push(b'[');
    for (position, bytes) in doubles.iter().enumerate() {
        json.extend((position > 0).then_some(b','));
        match f64::from_ne_bytes(*bytes) {
            double if double.is_finite() => write_json(json, &double),
            other => write_json(json, &double_to_json(other)),
        }
    }
    json.push(b']');
}

struct Request<'a> {
    packed: &'a str,
    line: Vec<u8>,
    lists: Vec<[u8; 8]>,
}

impl Request<'_> {
    fn write(&mut self, datum: &Datum) {
        match datum {
            Datum::Null => self.line.extend(b"null"),
            Datum::Bool(truth) => write_json(&mut self.line, truth),
            Datum::Integer(number) => write_json(&mut self.line, number),
            Datum::Float(number) if number.is_finite() => write_json(&mut self.line, number),
            Datum::Float(number) if number.is_nan() => self.line.extend(b"NaN"),
            Datum::Float(number) if *number > 0.0 => self.line.extend(b"Infinity"),
            Datum::Float(_) => self.line.extend(b"-Infinity"),
            Datum::Text(text) => write_json(&mut self.line, text),
            Datum::Doubles(items) if items.len() < SHORTEST_PACKED => {
                write_json(&mut self.line, items)
            }
            Datum::Doubles(items) => {
                let place = [self.lists.len(), self.lists.len() + items.len()];
                write_json(&mut self.line, &json!({self.packed: place}));
                self.lists.extend(items.iter().map(|item| item.to_ne_bytes()));
            }
            Datum::List(items) => self.write_list(items),
            Datum::NoItems => self.write_list(&[]),
            Datum::Object(fields) => self.write_object(fields),
        }
    }

    fn write_list(&mut self, items: &[Datum]) {
        self.line.push(b'[');
        for (position, item) in items.iter().enumerate() {
            self.line.extend((position > 0).then_some(b','));
            self.write(item);
        }
        self.line.push(b']');
    }

    fn write_object(&mut self, fields: &[(String, Datum)]) {
        self.line.push(b'{');
        for (position, (name, value)) in fields.iter().enumerate() {
            self.line.extend((position > 0).then_some(b','));
            write_json(&mut self.line, name);
            self.line.push(b':');
            self.write(value);
        }
        self.line.push(b'}');
    }
}

fn write_json(line: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(line, value).expect("text and numbers are written to memory");
}
