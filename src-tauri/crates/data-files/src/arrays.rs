//! What the formats share about arrays.

use bytes::Bytes;
use functray_base::{Array, Class, Layout, Value};

use crate::FormatResult;

/// The array that an array, a number or even lists of numbers are. An array keeps its layout.
/// Integers take the class that the engine of `layout` would give them, unless it would round them.
pub fn to_array(value: &Value, layout: Layout) -> FormatResult<Option<Array>> {
    if let Value::Array(array) = value {
        return Ok(Some((**array).clone()));
    }
    let pack = |class| Array::pack(value, class, layout);
    let pack_integers = || pack(Some(Class::Int64)).or_else(|_| pack(Some(Class::Uint64)));
    match layout {
        _ if !has_only_integers(value) => pack(None),
        Layout::Matlab => pack(None).or_else(|_| pack_integers()),
        Layout::NumPy => pack_integers().or_else(|_| pack(None)),
    }
}

fn has_only_integers(value: &Value) -> bool {
    match value {
        Value::List(items) => !items.is_empty() && items.iter().all(has_only_integers),
        _ => matches!(value, Value::Integer(_)),
    }
}

/// Reverses the bytes of each number.
pub fn swap_bytes(bytes: Bytes, width: usize) -> Bytes {
    let mut bytes = Vec::from(bytes);
    bytes.chunks_exact_mut(width).for_each(<[u8]>::reverse);
    bytes.into()
}

pub fn vector(class: Class, bytes: Vec<u8>) -> Array {
    let shape = vec![bytes.len() / class.width()];
    Array { class, complex: false, shape, layout: Layout::NumPy, bytes: bytes.into() }
}
