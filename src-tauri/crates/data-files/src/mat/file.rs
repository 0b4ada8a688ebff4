//! Finds the variables of a file. Only those that are asked for are inflated and decoded.

use std::{
    collections::HashSet,
    io::{BufRead, Read, Seek, SeekFrom},
};

use bytes::Bytes;
use flate2::bufread::ZlibDecoder;
use functray_base::Value;

use super::{
    HEADER_BYTES, TAG_BYTES, damaged, element,
    matrix::{ByteOrder, Matrix},
};
use crate::{Budget, FormatResult, list_names, quote};

/// A matrix's flags, shape and name are within this many bytes of its start.
const HEAD_BYTES: u32 = 1024;

struct Variable {
    name: String,
    offset: u64,
}

pub fn read(mut file: impl BufRead + Seek, name: Option<&str>) -> FormatResult<Value> {
    let mut budget = Budget::new();
    let order = byte_order(&read_up_to(&mut file, HEADER_BYTES as u32)?)?;
    let variables = list_variables(&mut file, order, &mut budget)?;
    let names = || list_names(&variables.iter().map(|it| it.name.clone()).collect::<Vec<_>>());
    let mut load = |variable: &Variable| {
        file.seek(SeekFrom::Start(variable.offset)).map_err(|_| damaged())?;
        let (mut contents, length) = open_matrix(&mut file, order)?;
        budget.spend(length as usize)?;
        let bytes = read_up_to(&mut contents, length)?;
        // The checksum is checked at the end of the stream.
        if read_up_to(&mut contents, TAG_BYTES as u32)?.len() == TAG_BYTES {
            return Err(damaged());
        }
        Matrix::parse(bytes, order)?.into_value(&mut budget, 0)
    };
    let blame = |variable: &Variable, cause| format!("in {}, {cause}", quote(&variable.name));

    if let Some(name) = name {
        // Octave's `save -append` repeats a name, and `load` takes the last.
        let variable = variables.iter().rfind(|variable| variable.name == name);
        let variable = variable
            .ok_or_else(|| format!("it has no variable {}. It has {}.", quote(name), names()))?;
        return load(variable).map_err(|cause| blame(variable, cause));
    }
    let mut seen = HashSet::new();
    let mut fields = Vec::new();
    for variable in variables.iter().rev().filter(|variable| seen.insert(&variable.name)) {
        let value = load(variable).map_err(|cause| match variables.len() {
            1 => blame(variable, cause),
            _ => format!("{} Or give one variable as `name`: {}.", blame(variable, cause), names()),
        })?;
        fields.push((variable.name.clone(), value));
    }
    fields.reverse();
    Ok(Value::Record(fields))
}

fn byte_order(header: &[u8]) -> FormatResult<ByteOrder> {
    let format = match header.get(HEADER_BYTES - 4..) {
        Some(b"\x00\x01IM") => return Ok(ByteOrder::Little),
        Some(b"\x01\x00MI") => return Ok(ByteOrder::Big),
        Some(b"\x00\x02IM" | b"\x02\x00MI") => "a version 7.3 MAT-file, which is HDF5",
        _ if header.starts_with(b"\x89HDF") => "an HDF5 file",
        _ if header.starts_with(b"# ") => "in Octave's text format",
        _ if header.starts_with(b"Octave-1-") => "in Octave's binary format",
        _ if header.starts_with(b"\x1f\x8b") => "compressed with gzip",
        _ if header.starts_with(b"MATLAB") => return Err(damaged()),
        _ if header.iter().take(4).any(|byte| *byte == 0) => "a version 4 MAT-file",
        _ => return Err("it is not a MAT-file. Write it with `save -v7`.".into()),
    };
    Err(format!("it is {format}. Load it in MATLAB or Octave, and write it with `save -v7`."))
}

fn list_variables(
    file: &mut (impl BufRead + Seek),
    order: ByteOrder,
    budget: &mut Budget,
) -> FormatResult<Vec<Variable>> {
    let end = file.seek(SeekFrom::End(0)).map_err(|_| damaged())?;
    let mut variables = Vec::new();
    let mut offset = HEADER_BYTES as u64;
    while offset < end {
        budget.spend(HEAD_BYTES as usize)?;
        file.seek(SeekFrom::Start(offset)).map_err(|_| damaged())?;
        let (_, length) = read_tag(file, order)?;
        file.seek_relative(-(TAG_BYTES as i64)).map_err(|_| damaged())?;
        let (mut contents, _) = open_matrix(file, order)?;
        let name = Matrix::parse(read_up_to(&mut contents, HEAD_BYTES)?, order)?.name;
        // MATLAB keeps the insides of objects in a variable with no name.
        if !name.is_empty() {
            variables.push(Variable { name, offset });
        }
        offset += TAG_BYTES as u64 + u64::from(length);
    }
    Ok(variables)
}

/// The contents of the matrix element that starts here, and their length.
fn open_matrix<'a>(
    file: &'a mut impl BufRead,
    order: ByteOrder,
) -> FormatResult<(Box<dyn Read + 'a>, u32)> {
    let (kind, length) = read_tag(file, order)?;
    let contents = file.take(length.into());
    match kind {
        element::MATRIX => Ok((Box::new(contents), length)),
        element::COMPRESSED => {
            let mut inflated = ZlibDecoder::new(contents);
            match read_tag(&mut inflated, order)? {
                (element::MATRIX, length) => Ok((Box::new(inflated), length)),
                _ => Err(damaged()),
            }
        }
        _ => Err(damaged()),
    }
}

fn read_tag(from: &mut impl Read, order: ByteOrder) -> FormatResult<(u32, u32)> {
    let mut tag = read_up_to(from, TAG_BYTES as u32)?;
    Ok((order.take_u32(&mut tag)?, order.take_u32(&mut tag)?))
}

fn read_up_to(from: &mut impl Read, length: u32) -> FormatResult<Bytes> {
    let mut bytes = Vec::with_capacity(length as usize);
    from.take(length.into()).read_to_end(&mut bytes).map_err(|_| damaged())?;
    Ok(bytes.into())
}
