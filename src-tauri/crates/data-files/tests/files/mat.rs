use std::io::Write;

use flate2::{Compression, write::ZlibEncoder};
use functray_base::Class;
use serde_json::json;

use super::*;

fn header(version: &[u8; 4]) -> Vec<u8> {
    [format!("{:124}", "MATLAB").as_bytes(), version].concat()
}

/// A file of one matrix named `x`, from the words that follow its name.
fn big_endian_file(class: u32, shape: [u32; 2], contents: &[u32]) -> Vec<u8> {
    let length = 40 + 4 * contents.len() as u32;
    let head = [14, length, 6, 8, class, 0, 5, 8, shape[0], shape[1], 0x1_0001, 0x7800_0000];
    let words = head.iter().chain(contents).flat_map(|word| word.to_be_bytes());
    header(b"\x01\x00MI").into_iter().chain(words).collect()
}

#[test]
fn reads_what_octave_wrote() {
    let expected = json!({
        "scalar": 0.1, "matrix": [[1, 2, 3], [4, 5, 6]], "cube": [[[1, 5], [3, 7]], [[2, 6], [4, 8]]],
        "big": u64::MAX, "flags": [true, false], "wave": [{"re": 1, "im": 2}, {"re": 3, "im": 0}],
        "empty": [], "text": "µΩ 😀", "blank": "", "rows": ["abc", "de "],
        "cells": [[1, "a"], [[], [2, 3]]], "record": {"name": "é", "inner": {"x": 1}},
        "records": [{"x": 1}, {"x": "two"}],
    });
    for file in ["v6.mat", "v7.mat"] {
        let whole = read_bytes("Mat", fixture(file), None).unwrap();
        assert_eq!(json!(whole), expected);
        assert_eq!(round_trip("mat", &whole), whole);
        let cube = array(read_bytes("mat", fixture(file), Some("cube")).unwrap());
        assert_eq!((cube.class, cube.shape), (Class::Int16, vec![2, 2, 2]));
    }
}

#[test]
fn widens_numbers_that_are_stored_narrow() {
    let file = big_endian_file(6, [1, 2], &[0x4_0003, 0x0102_ffff]);
    let x = array(read_bytes("mat", file, Some("x")).unwrap());
    assert_eq!((x.class, json!(x)), (Class::Double, json!([258, -1])));
}

#[test]
fn a_refused_variable_leaves_the_others_readable() {
    let read = |name| read_bytes("mat", fixture("mixed.mat"), name);
    assert_eq!(json!(read(Some("scalar")).unwrap()), json!(0.1));
    assert_refused(read(Some("thin")), "in `thin`, there is a sparse matrix");
    assert_refused(read(Some("object")), "the class `inline`");
    assert_refused(read(Some("other")), "`scalar`");
    assert_refused(read(None), "give one variable as `name`");
}

#[test]
fn names_the_formats_that_it_does_not_read() {
    for (bytes, cause) in [
        (fixture("v4.mat"), "version 4"),
        (header(b"\x00\x02IM"), "version 7.3"),
        (b"# Created by Octave 7.3.0\n".to_vec(), "Octave's text format"),
        (fixture("v7.mat")[..300].to_vec(), "cut short"),
    ] {
        assert_refused(read_bytes("mat", bytes, None), cause);
    }
}

#[test]
fn refuses_a_small_file_that_stands_for_too_much() {
    let fieldless_structs = big_endian_file(2, [1 << 30, 1], &[0x4_0005, 32, 1, 0]);
    assert_refused(read_bytes("mat", fieldless_structs, None), "256 MB");

    let mut matrix = big_endian_file(6, [1, 1], &[]).split_off(128);
    matrix[4] = 0x20;
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&matrix).unwrap();
    let compressed = encoder.finish().unwrap();
    let tag = vec![0, 0, 0, 15, 0, 0, 0, compressed.len() as u8];
    let file = [header(b"\x01\x00MI"), tag, compressed].concat();
    assert_refused(read_bytes("mat", file, None), "256 MB");

    let nested = (0..70).fold(Value::from("x"), |inner, _| Value::List(vec![inner]));
    assert_refused(read_bytes("mat", saved("mat", &nested).unwrap(), None), "64 levels");
}

#[test]
fn only_valid_names_become_variables() {
    for (value, expected) in [
        (json!({"a": [1, 2], "b": null}), json!({"a": [1, 2], "b": []})),
        (json!({"a b": 1}), json!({"value": {"a b": 1}})),
        (json!({"end": 1}), json!({"value": {"end": 1}})),
        (json!([1, u64::MAX]), json!({"value": [1, u64::MAX]})),
    ] {
        assert_eq!(json!(round_trip("mat", &value.into())), expected);
    }
    let table = read_bytes("csv", "t,note\n1,a\n2,b\n", None).unwrap();
    assert_eq!(
        json!(round_trip("mat", &table)),
        json!({"value": {"t": [[1], [2]], "note": ["a", "b"]}})
    );
    assert_refused(saved("mat", &json!({"": 1}).into()), "name of a field");
}
