//! Tests through the crate's public functions, on real files.

mod csv;
mod folders;
mod mat;
mod npy;
mod properties;

use std::{fs, path::Path};

use functray_base::{Array, Result, Value};
use functray_data_files::{DataFolders, read};

fn fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files/fixtures").join(name)).unwrap()
}

fn read_bytes(extension: &str, bytes: impl AsRef<[u8]>, name: Option<&str>) -> Result<Value> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("data").with_extension(extension);
    fs::write(&file, bytes).unwrap();
    read(&file, name)
}

fn saved(extension: &str, value: &Value) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    let file = DataFolders::new([folder.path()]).save(format!("data.{extension}"), value)?;
    Ok(fs::read(file).unwrap())
}

fn round_trip(extension: &str, value: &Value) -> Value {
    read_bytes(extension, saved(extension, value).unwrap(), None).unwrap()
}

fn array(value: Value) -> Array {
    let Value::Array(array) = value else { panic!("{value} is no array") };
    *array
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T>, cause: &str) {
    let message = result.expect_err(cause).message;
    assert!(message.contains(cause), "{message:?} lacks {cause:?}");
}
