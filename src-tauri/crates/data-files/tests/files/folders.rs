use std::path::PathBuf;

use functray_base::ErrorCode;
use functray_data_files::VALUE_BYTES;

use super::*;

/// Two data folders, and a third whose name starts as the first one's does.
struct Disk {
    root: PathBuf,
    folders: DataFolders,
    _cleanup: tempfile::TempDir,
}

impl Disk {
    fn new() -> Self {
        let cleanup = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(cleanup.path()).unwrap();
        for file in ["one/a.csv", "one/both.csv", "two/both.csv", "two/é b.csv", "one-x/secret.csv"]
        {
            fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
            fs::write(root.join(file), "1").unwrap();
        }
        let folders = DataFolders::new(["one", "two", "one", "gone"].map(|name| root.join(name)));
        Self { root, folders, _cleanup: cleanup }
    }

    #[track_caller]
    fn assert_outside(&self, path: impl AsRef<Path>) {
        let path = path.as_ref();
        for result in [self.folders.resolve(path), self.folders.save(path, &Value::Integer(1))] {
            let expected = format!(
                "{} is outside the data folders. They are: {}, {}. The user can add one with \
                 `functray settings --data-folder FOLDER`.",
                path.display(),
                self.root.join("one").display(),
                self.root.join("two").display()
            );
            assert_eq!(result.unwrap_err().message, expected);
        }
    }
}

#[test]
fn a_path_names_one_file_in_the_folders() {
    let Disk { root, folders, .. } = &Disk::new();
    assert_eq!(folders.resolve("é b.csv").unwrap(), root.join("two/é b.csv"));
    assert_eq!(folders.resolve("../one/./a.csv").unwrap(), root.join("one/a.csv"));
    assert_eq!(folders.resolve(root.join("two/both.csv")).unwrap(), root.join("two/both.csv"));
    assert_refused(folders.resolve("both.csv"), "several data folders");
    assert_eq!(folders.resolve("missing.csv").unwrap_err().code, ErrorCode::NotFound);
    assert_refused(DataFolders::default().resolve(root.join("one/a.csv")), "There are none");
}

#[test]
fn a_refusal_is_the_same_whatever_exists_outside() {
    let disk = Disk::new();
    for path in ["one-x/secret.csv", "one-x/no.csv", "one-x/../one/a.csv", "no/../one/a.csv"] {
        disk.assert_outside(disk.root.join(path));
        disk.assert_outside(Path::new("..").join(path));
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_only_within_the_folders() {
    let disk = Disk::new();
    let link = |name, target| {
        std::os::unix::fs::symlink(disk.root.join(target), disk.root.join("one").join(name))
            .unwrap()
    };
    link("near.csv", "two/both.csv");
    link("far.csv", "one-x/secret.csv");
    link("broken.csv", "one-x/new.csv");
    link("out", "one-x");
    assert_eq!(disk.folders.resolve("near.csv").unwrap(), disk.root.join("two/both.csv"));
    for path in ["far.csv", "broken.csv", "out/secret.csv", "out/new/new.csv", "out/../a.csv"] {
        disk.assert_outside(path);
    }
    assert_eq!(fs::read_dir(disk.root.join("one-x")).unwrap().count(), 1);
}

#[cfg(windows)]
#[test]
fn windows_spellings_of_other_things_are_refused() {
    let disk = Disk::new();
    disk.assert_outside(r"\\.\NUL");
    disk.assert_outside("C:a.csv");
    assert_refused(disk.folders.resolve("a.csv:b.csv"), "ordinary file");
}

#[test]
fn saving_makes_a_whole_new_file_or_nothing() {
    let Disk { root, folders, .. } = &Disk::new();
    assert_eq!(folders.save("a.csv", &Value::Integer(2)).unwrap_err().code, ErrorCode::Conflict);
    assert_eq!(fs::read(root.join("one/a.csv")).unwrap(), b"1");
    assert_refused(folders.save("new/run.py", &Value::Integer(2)), ".mat, .npy or .csv");
    assert_refused(folders.save("new/b.npy", &"text".into()), "array of numbers");
    assert!(!root.join("one/new").exists());

    assert_eq!(folders.save("new/b.csv", &Value::Integer(2)).unwrap(), root.join("one/new/b.csv"));
    assert_eq!(fs::read_dir(root.join("one/new")).unwrap().count(), 1);
}

#[test]
fn only_regular_files_within_the_limit_are_read() {
    let Disk { root, .. } = &Disk::new();
    fs::create_dir(root.join("folder.csv")).unwrap();
    assert_refused(read(&root.join("folder.csv"), None), "not a regular file");
    fs::File::create(root.join("big.csv")).unwrap().set_len(VALUE_BYTES as u64 + 1).unwrap();
    assert_refused(read(&root.join("big.csv"), None), "256 MB");
}

#[test]
fn the_home_and_what_is_above_it_are_too_broad() {
    let home = std::env::home_dir().unwrap();
    assert!(home.ancestors().all(DataFolders::is_too_broad));
    assert!(!DataFolders::is_too_broad(&Disk::new().root));
}
