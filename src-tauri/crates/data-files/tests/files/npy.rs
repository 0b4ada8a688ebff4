use functray_base::Class;
use serde_json::json;

use super::*;

fn with_shape(shape: &str) -> Vec<u8> {
    let dict = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}}}");
    [b"\x93NUMPY\x01\x00", &[dict.len() as u8, 0][..], dict.as_bytes()].concat()
}

#[test]
fn reads_what_numpy_wrote() {
    for (file, class, expected) in [
        ("fortran-big-endian.npy", Class::Int16, json!([[1, 2, 3], [4, 5, -6]])),
        (
            "complex-big-endian.npy",
            Class::Single,
            json!([[{"re": 1.0, "im": 2.0}], [{"re": 3.0, "im": 0.0}]]),
        ),
        ("half.npy", Class::Single, json!([-1.5, 0.5f64.powi(24), 65504.0, "Inf"])),
    ] {
        let array = array(read_bytes("NPY", fixture(file), None).unwrap());
        assert_eq!((array.class, json!(array)), (class, expected));
    }
}

#[test]
fn refuses_with_the_cause() {
    for (bytes, cause) in [
        (fixture("pickled.npy"), "pickled"),
        (fixture("structured.npy"), "structured array"),
        (with_shape("(2,)"), "cut short"),
        (with_shape("(40000000,)"), "256 MB"),
        (with_shape("(4000000000, 4000000000, 0)"), "256 MB"),
        (b"1,2".to_vec(), "not a .npy file"),
    ] {
        assert_refused(read_bytes("npy", bytes, None), cause);
    }
    assert_refused(read_bytes("npy", fixture("half.npy"), Some("x")), "leave out `name`");
    assert_refused(saved("npy", &"text".into()), "one array of numbers");
}

#[test]
fn lists_are_saved_as_numpy_would_pack_them() {
    for (list, class) in [
        (json!([[1, 2], [3, i64::MAX]]), Class::Int64),
        (json!([0.5, 2.0]), Class::Double),
        (json!([true]), Class::Logical),
    ] {
        let array = array(round_trip("npy", &list.clone().into()));
        assert_eq!((array.class, json!(array)), (class, list));
    }
}
