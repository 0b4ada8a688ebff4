//! NumPy's `.npy`: a Python dict that describes one array, and then the array's bytes.

use bytes::{Buf, Bytes};
use functray_base::{Array, Class, Layout, Value};
use regex::Regex;

use crate::{
    Budget, FormatResult,
    arrays::{swap_bytes, to_array},
    quote,
};

const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy's code for each class, and whether it is complex.
const TYPES: [(&str, Class, bool); 13] = [
    ("f8", Class::Double, false),
    ("f4", Class::Single, false),
    ("c16", Class::Double, true),
    ("c8", Class::Single, true),
    ("b1", Class::Logical, false),
    ("i1", Class::Int8, false),
    ("i2", Class::Int16, false),
    ("i4", Class::Int32, false),
    ("i8", Class::Int64, false),
    ("u1", Class::Uint8, false),
    ("u2", Class::Uint16, false),
    ("u4", Class::Uint32, false),
    ("u8", Class::Uint64, false),
];

const HALF: &str = "f2";

struct Header {
    is_big_endian: bool,
    code: String,
    layout: Layout,
    shape: Vec<usize>,
}

pub fn read(mut bytes: Bytes) -> FormatResult<Value> {
    let Header { is_big_endian, code, layout, shape } = take_header(&mut bytes)
        .ok_or("it is not a .npy file, or its header is damaged. Write it with `numpy.save`.")?;
    let (class, complex) = match TYPES.iter().find(|(known, ..)| *known == code) {
        Some(&(_, class, complex)) => (class, complex),
        None if code == HALF => (Class::Single, false),
        None => return Err(unsupported(&code)),
    };
    let count = Budget::new().spend_on_shape(&shape, class.width() << usize::from(complex))?;
    let width = if code == HALF { 2 } else { class.width() };
    let expected = (count * width) << usize::from(complex);
    if bytes.len() != expected {
        return Err(format!(
            "its array takes {expected} bytes, and the file has {} for it. It is cut short, or \
             holds more than one array.",
            bytes.len()
        ));
    }
    if is_big_endian {
        bytes = swap_bytes(bytes, width);
    }
    if code == HALF {
        let halves = bytes.as_chunks().0.iter().map(|half| u16::from_le_bytes(*half));
        bytes = halves.flat_map(|half| widen_half(half).to_le_bytes()).collect();
    }
    let array = Array { class, complex, shape: shape.clone(), layout, bytes };
    // Unlike a MATLAB column, a NumPy one keeps both of its dimensions.
    Ok(Array { shape, ..array.into_layout(Layout::NumPy) }.into())
}

fn take_header(bytes: &mut Bytes) -> Option<Header> {
    let length = match bytes.strip_prefix(MAGIC)? {
        [1, 0, ..] => 2,
        [2 | 3, 0, ..] => 4,
        _ => return None,
    };
    bytes.advance(MAGIC.len() + 2);
    let length = bytes.try_get_uint_le(length).ok()? as usize;
    let dict = (length <= bytes.len()).then(|| bytes.split_to(length))?;
    let dict = str::from_utf8(&dict).ok()?;
    let entry = |key: &str, value: &str| {
        let pattern = Regex::new(&format!(r#"['"]{key}['"] *: *{value}"#)).ok()?;
        Some(pattern.captures(dict)?.get(1)?.as_str())
    };
    let description = entry("descr", r#"['"]?(\[|[^'"]+)"#)?;
    let is_fortran_order = entry("fortran_order", "(True|False)")? == "True";
    // Python 2 wrote sizes such as `3L`.
    let sizes = entry("shape", r"\(([0-9L, ]{0,2000})\)")?.split([',', ' ', 'L']);
    Some(Header {
        is_big_endian: description.starts_with('>'),
        code: description.trim_start_matches(['<', '>', '|', '=']).to_owned(),
        layout: if is_fortran_order { Layout::Matlab } else { Layout::NumPy },
        shape: sizes
            .filter(|it| !it.is_empty())
            .map(|it| it.parse().ok())
            .collect::<Option<_>>()?,
    })
}

fn unsupported(code: &str) -> String {
    let (contents, fix) = match code.chars().next() {
        Some('O') => ("pickled Python objects, which are never loaded", "Save an array of numbers"),
        Some('[' | 'V') => ("a structured array", "Save each field by itself, or all as a .csv"),
        Some('U' | 'S') => ("text", "Save it as a .csv"),
        Some('M' | 'm') => ("dates or durations", "Save `array.astype('int64')`"),
        Some('f' | 'c') => ("long doubles, which a double would round", "Save it as doubles"),
        _ => return format!("its type {} is unknown.", quote(code)),
    };
    format!("it holds {contents}. {fix}.")
}

/// A single holds every half-precision number exactly.
fn widen_half(half: u16) -> f32 {
    let bits = u32::from(half & 0x7fff) << 13;
    let magnitude = match half & 0x7c00 {
        0x7c00 => f32::from_bits(bits | 0x7f80_0000),
        // The two formats' exponents are biased by 15 and by 127.
        _ => f32::from_bits(bits) * f32::from_bits((127 + 127 - 15) << 23),
    };
    if half & 0x8000 == 0 { magnitude } else { -magnitude }
}

pub fn write(value: &Value) -> FormatResult<Vec<u8>> {
    let array = to_array(value, Layout::NumPy)?
        .ok_or("a .npy file holds one array of numbers. Save this value as a .mat or .csv.")?;
    let array = array.into_layout(Layout::NumPy);
    let (code, ..) = TYPES
        .iter()
        .find(|(_, class, complex)| (*class, *complex) == (array.class, array.complex))
        .ok_or("NumPy has no complex integers. Convert them to doubles.")?;
    let shape: String = array.shape.iter().map(|size| format!("{size},")).collect();
    let dict = format!("{{'descr': '<{code}', 'fortran_order': False, 'shape': ({shape})}}");
    // The array starts at a multiple of 64 bytes, after the version, the length and a line end.
    let start = MAGIC.len() + 4;
    let width = (start + dict.len() + 1).next_multiple_of(64) - start - 1;
    let dict = format!("{dict:width$}\n");
    Ok([MAGIC, &[1, 0], &(dict.len() as u16).to_le_bytes(), dict.as_bytes(), &array.bytes].concat())
}
