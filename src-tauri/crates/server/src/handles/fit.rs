//! Fits a result into a size, by letting its largest parts give way to summaries.

use std::cmp::Reverse;

use functray_base::{
    Array, Class, Layout, Summary, Value,
    text::{shorten, start_of},
};
use serde_json::json;

/// A larger result is held, so that it need not be sent back.
const SMALL_BYTES: usize = 256;
const DISPLAY_LENGTH: usize = 1_000;
const FIRST_ITEMS: usize = 5;
const NAMES_SHOWN: usize = 100;
/// A longer list is summarised as a whole, and not item by item.
const LONGEST_OPEN_LIST: usize = 16;

/// How the parts of one result are shown.
pub(crate) struct Shown<'a> {
    /// With none, nothing is held, and an object is its display.
    pub handle: Option<&'a str>,
    pub layout: Layout,
}

impl Shown<'_> {
    /// The value as plain data, with a record in the place of each summary.
    pub fn fit(&self, value: &Value, select: &str, room: usize) -> Value {
        let whole = self.whole(value, select);
        let whole_length = if room == usize::MAX { 0 } else { length(&whole) };
        if whole_length <= room {
            return whole;
        }
        if let Some(parts) = self.parts(value, select) {
            let mut fitted = whole.clone();
            let mut places: Vec<_> = parts.iter().zip(fitted.children_mut()).collect();
            places.sort_by_cached_key(|(_, shown)| Reverse(length(shown)));
            let mut excess = whole_length - room;
            for ((select, part), shown) in places {
                let before = length(shown);
                *shown = self.fit(part, select, before.saturating_sub(excess));
                excess = excess.saturating_sub(before - length(shown));
                if excess == 0 {
                    return fitted;
                }
            }
        }
        let mut summary = summarise(value, self.layout);
        // The first items of a list may be large themselves.
        summary.facts.retain(|(name, fact)| name != "first" || length(fact) <= DISPLAY_LENGTH);
        let summary = self.record(&summary, select);
        if length(&summary) < whole_length { summary } else { whole }
    }

    fn whole(&self, value: &Value, select: &str) -> Value {
        let part = |step: String, part| self.whole(part, &format!("{select}{step}"));
        match value {
            Value::Summary(summary) => match &summary.content {
                Some(content) if summary.is_open => self.whole(content, select),
                // No path leads to its parts, so what is summarised there has no handle.
                Some(content) => self.closed(content),
                None => self.record(summary, select),
            },
            Value::List(items) if has_summaries(value) => Value::List(
                items.iter().enumerate().map(|(at, it)| part(self.item_step(at), it)).collect(),
            ),
            Value::Record(fields) if has_summaries(value) => Value::Record(
                fields
                    .iter()
                    .map(|(name, it)| (name.clone(), part(self.field_step(name), it)))
                    .collect(),
            ),
            plain => plain.clone(),
        }
    }

    fn closed(&self, content: &Value) -> Value {
        let mut shown = content.clone();
        for part in shown.children_mut() {
            *part = self.closed(part);
        }
        match shown {
            Value::Summary(summary) => match &summary.content {
                Some(content) => self.closed(content),
                None => self.brief(&summary),
            },
            shown => shown,
        }
    }

    /// The parts that can give way one by one, each with its path.
    fn parts<'v>(&self, value: &'v Value, select: &str) -> Option<Vec<(String, &'v Value)>> {
        let path = |step: String| format!("{select}{step}");
        match value {
            Value::Summary(summary) if summary.is_open => {
                self.parts(summary.content.as_ref()?, select)
            }
            Value::List(items) if items.len() <= LONGEST_OPEN_LIST => Some(
                items.iter().enumerate().map(|(at, it)| (path(self.item_step(at)), it)).collect(),
            ),
            Value::Record(fields) if fields.iter().all(|(name, _)| name != "$value") => {
                Some(fields.iter().map(|(name, it)| (path(self.field_step(name)), it)).collect())
            }
            _ => None,
        }
    }

    fn item_step(&self, position: usize) -> String {
        match self.layout {
            Layout::Matlab => format!("{{{}}}", position + 1),
            Layout::NumPy => format!("[{position}]"),
        }
    }

    fn field_step(&self, name: &str) -> String {
        let is_name = name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        match self.layout {
            Layout::Matlab if is_name => format!(".{name}"),
            Layout::Matlab => format!(".({})", json!(name)),
            Layout::NumPy => format!("[{}]", json!(name)),
        }
    }

    /// It can be sent back as it is, and then stands for that part.
    fn record(&self, summary: &Summary, select: &str) -> Value {
        let (Some(handle), Value::Record(brief)) = (self.handle, self.brief(summary)) else {
            return self.brief(summary);
        };
        let select = (!select.is_empty()).then(|| ("select".to_owned(), select.into()));
        Value::Record(
            [("$handle".to_owned(), handle.into())]
                .into_iter()
                .chain(select)
                .chain(brief)
                .collect(),
        )
    }

    fn brief(&self, summary: &Summary) -> Value {
        if let Some(display) = summary.fact("display").filter(|_| self.handle.is_none()) {
            return display.clone();
        }
        let head = [("class", summary.class.as_str().into()), ("size", json!(summary.size).into())];
        let facts = summary.facts.iter().map(|(name, fact)| match fact {
            Value::Text(text) => (name.clone(), shorten(text, DISPLAY_LENGTH).as_ref().into()),
            fact => (name.clone(), self.closed(fact)),
        });
        Value::Record(
            head.map(|(name, it)| (name.to_owned(), it)).into_iter().chain(facts).collect(),
        )
    }
}

/// Whether the value is worth a handle: it is large, or would not come back the same from JSON.
pub(super) fn needs_handle(summary: &Summary, layout: Layout) -> bool {
    fn is_changed(value: &Value, layout: Layout) -> bool {
        match value {
            Value::Summary(_) => true,
            Value::Array(array) => {
                let is_usual = matches!(array.class, Class::Double | Class::Logical);
                layout == Layout::NumPy && !array.shape.is_empty()
                    || layout == Layout::Matlab && !is_usual
                    || array.bytes.is_empty() && array.shape != [0, 0]
            }
            // MATLAB would get a cell array of numbers back as a matrix.
            Value::List(items)
                if layout == Layout::Matlab
                    && !items.is_empty()
                    && items.iter().all(|it| matches!(it, Value::Array(_))) =>
            {
                true
            }
            _ => value.children().any(|part| is_changed(part, layout)),
        }
    }
    let content = summary.content.as_ref().filter(|_| summary.is_plain);
    let is_small = |content| start_of(SMALL_BYTES, |to| Ok(serde_json::to_writer(to, content)?)).1;
    content.is_none_or(|content| !is_small(content) || is_changed(content, layout))
}

fn has_summaries(value: &Value) -> bool {
    matches!(value, Value::Summary(_)) || value.children().any(has_summaries)
}

fn length(value: &Value) -> usize {
    value.to_string().len()
}

/// For a part that the engine sent whole. It has the facts that the engine would have given.
pub(crate) fn summarise(value: &Value, layout: Layout) -> Summary {
    let by_layout = |matlab: &str, python: &str| {
        if layout == Layout::Matlab { matlab } else { python }.to_owned()
    };
    let length = |count| if layout == Layout::Matlab { vec![1, count] } else { vec![count] };
    let (class, size, facts) = match value {
        Value::Summary(summary) => {
            let of_content = summary.content.as_ref().filter(|_| summary.facts.is_empty());
            let facts =
                of_content.map_or_else(|| summary.facts.clone(), |it| summarise(it, layout).facts);
            return Summary { facts, ..summary.bare() };
        }
        Value::Array(array) => {
            let elements = (0..array.element_count()).map(|index| array.element(index));
            let mut facts = of_numbers(elements);
            facts
                .extend((layout == Layout::NumPy).then(|| ("dtype", dtype(array).as_str().into())));
            (by_layout(&array.class.to_string(), "ndarray"), array.shape.clone(), facts)
        }
        Value::Text(text) => {
            let facts = vec![("first", shorten(text, 200).as_ref().into())];
            (by_layout("char", "str"), length(text.chars().count()), facts)
        }
        Value::Record(fields) => {
            let names = fields.iter().take(NAMES_SHOWN).map(|(name, _)| name.as_str().into());
            let count = if layout == Layout::Matlab { 1 } else { fields.len() };
            (
                by_layout("struct", "dict"),
                length(count),
                vec![("fields", Value::List(names.collect()))],
            )
        }
        other => {
            let items = if let Value::List(items) = other { &items[..] } else { &[] };
            let facts = of_numbers(items.iter().cloned());
            (by_layout("cell", "list"), length(other.children().count()), facts)
        }
    };
    let facts = facts.into_iter().map(|(name, fact)| (name.to_owned(), fact)).collect();
    Summary { class, size, facts, ..Summary::default() }
}

/// The first items, and for real numbers also their range and how many are NaN.
fn of_numbers(items: impl Iterator<Item = Value> + Clone) -> Vec<(&'static str, Value)> {
    let first = items.clone().take(FIRST_ITEMS).take_while(|item| length(item) <= SMALL_BYTES);
    let mut facts = vec![("first", Value::List(first.collect()))];
    let (mut least, mut greatest, mut nans) = (None::<(f64, Value)>, None::<(f64, Value)>, 0);
    for item in items {
        let number = match item {
            Value::Float(number) => number,
            Value::Integer(whole) => whole as f64,
            Value::Bool(truth) => truth.into(),
            _ => return facts,
        };
        if number.is_nan() {
            nans += 1;
            continue;
        }
        if least.as_ref().is_none_or(|(least, _)| number < *least) {
            least = Some((number, item.clone()));
        }
        if greatest.as_ref().is_none_or(|(greatest, _)| number > *greatest) {
            greatest = Some((number, item));
        }
    }
    let bound =
        |bound: Option<(f64, Value)>| bound.map_or(Value::Float(f64::NAN), |(_, item)| item);
    facts.splice(
        ..0,
        [("min", bound(least)), ("max", bound(greatest)), ("nans", Value::Integer(nans))],
    );
    facts
}

fn dtype(array: &Array) -> String {
    let bits = 8 * array.element_width();
    match array.class {
        _ if array.complex => format!("complex{bits}"),
        Class::Double | Class::Single => format!("float{bits}"),
        Class::Logical => "bool".to_owned(),
        integer => integer.to_string(),
    }
}
