//! Loading folders: encodings, omissions, clashes and edits.

mod classes;

use std::{fs, path::PathBuf};

use tempfile::TempDir;

use super::*;

struct Lab {
    folder: TempDir,
    loader: Loader,
}

impl Lab {
    fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), loader: Loader::default() }
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let file = self.folder.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, bytes).unwrap();
        file
    }

    fn write_functions(&self, names: &[&str]) {
        for name in names {
            self.write(name, if name.ends_with(".py") { "def f(): pass" } else { "function f" });
        }
    }

    fn source(&self, name: &str) -> Source {
        let is_json = name.ends_with(".json");
        let kind = if is_json { SourceKind::ExtensionFile } else { SourceKind::Functions };
        Source::new(kind, &self.folder.path().join(name))
    }

    fn load(&mut self, names: &[&str]) -> Catalog {
        let sources: Vec<_> = names.iter().map(|name| self.source(name)).collect();
        self.loader.load(&sources, LoadRules::default(), false)
    }
}

fn ids(catalog: &Catalog) -> Vec<&str> {
    catalog.functions().map(|function| function.id.as_str()).collect()
}

fn omitted(catalog: &Catalog) -> Vec<&str> {
    let omissions = catalog.sources.iter().flat_map(|source| &source.omissions);
    omissions.map(|omission| omission.function.id.as_str()).collect()
}

/// Each as `name:line`.
fn problems(catalog: &Catalog) -> Vec<String> {
    let place = |problem: &Problem| {
        format!("{}:{}", problem.file.file_name().unwrap().display(), problem.line.unwrap_or(0))
    };
    catalog.problems().map(place).collect()
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_stated_encoding_gives_the_text() {
    for (name, bytes, title) in [
        ("f.m", "\u{feff}function f\r\n% In °C\r\nx = '°';".as_bytes(), "In °C"),
        ("f.m", "function f\n% Mends\nx = '\u{fffd}';".as_bytes(), "Mends"),
        ("f.m", b"function f\n% Plain\n\n% By J\xf6rg\nx = 1 + ... \x95\x5c\n2;", "Plain"),
        ("f.py", b"# -*- coding: latin-1 -*-\ndef f():\n 'In \xb0C'", "In °C"),
        ("f.py", b"#!python\r\n# coding=cp932\r\ndef f():\r\n \"\x95\x5c\"", "表"),
        ("f.py", b"# vim: set fileencoding=Shift_JIS :\ndef f():\n '\x95\x5c'", "表"),
        ("f.py", b"# coding: gbk\ndef f():\n '\xc4\xa3'", "模"),
        ("f.py", b"# coding: cp437\ndef f():\n 'Plain'", "Plain"),
        ("f.py", "x = 1\n# coding: gbk\ndef f():\n 'In °C'".as_bytes(), "In °C"),
    ] {
        let mut lab = Lab::new();
        lab.write(name, bytes);
        let catalog = lab.load(&[name]);
        assert_eq!(problems(&catalog), [""; 0]);
        assert_eq!(catalog.functions().next().unwrap().declaration.title, title);
    }
}

#[test]
fn an_ambiguous_encoding_is_refused_at_its_line() {
    for (name, bytes, line) in [
        ("f.m", b"function f\n% \xb0C\nx = '\xb0C';".to_vec(), 3),
        ("f.m", b"function f\nx = \"\x95\x5c\";\nendfunction".to_vec(), 2),
        // In GBK, the quoted letter is also valid UTF-8.
        ("f.m", b"function f\n% \xb1\xed\nx = '\xc4\xa3';".to_vec(), 3),
        ("f.m", utf16("\u{feff}function f"), 1),
        ("f.m", utf16("function f"), 1),
        ("f.py", b"def f():\n return '\xb0C'".to_vec(), 2),
        ("f.py", b"# coding: ascii\ndef f():\n return '\xb0C'".to_vec(), 3),
        ("f.py", utf16("\u{feff}def f(): pass"), 1),
        ("f.json", b"{\n\"tools\": [{\"title\": \"\xb0C\"}]}".to_vec(), 2),
    ] {
        let mut lab = Lab::new();
        lab.write_functions(&[name]);
        lab.load(&[name]);
        lab.write(name, bytes);
        let catalog = lab.load(&[name]);
        assert_eq!(ids(&catalog), [""; 0], "the last good function is gone");
        assert_eq!(problems(&catalog), [format!("{name}:{line}")]);
        assert!(catalog.problems().all(|it| it.cause.contains("encoding")));
        assert_eq!(omitted(&catalog).len(), usize::from(name != "f.json"));
    }
}

#[test]
fn nothing_is_served_that_calls_an_unusable_file() {
    let mut lab = Lab::new();
    let garbled = b"function u = f\nu = '\xb0C';";
    for name in ["lab/private/unit.m", "lab/+geo/@Probe/show.m"] {
        lab.write(name, garbled);
    }
    lab.write("lab/UP.M", "function UP");
    lab.write("lab/direct.m", "function y = direct\ny = unit();");
    lab.write("lab/indirect.m", "function y = indirect\ny = feval('direct');");
    lab.write("lab/probe.m", "function probe\nshow(geo.Probe());");
    lab.write("lab/fine.m", "function y = fine(s)\n% See also direct\nunit = s.direct; y = unit;");
    lab.write("lab/sub/own.m", "function y = own\ny = unit();");
    let catalog = lab.load(&["lab"]);
    assert_eq!(ids(&catalog), ["lab__fine.fine", "sub__own.own"]);
    let expected = ["show.m:2", "UP.M:0", "direct.m:1", "indirect.m:1", "probe.m:1", "unit.m:2"];
    assert_eq!(problems(&catalog), expected);

    assert_eq!(problems(&lab.load(&["lab/fine.m"])), [""; 0]);
    assert_eq!(problems(&lab.load(&["lab/indirect.m"])), ["indirect.m:1", "unit.m:2"]);
    lab.write("lab/private/unit.m", "function u = unit\nu = '°C';");
    assert_eq!(ids(&lab.load(&["lab/indirect.m"])), ["lab__indirect.indirect"]);
}

#[test]
fn what_is_left_out_or_skipped_is_told() {
    let mut lab = Lab::new();
    lab.write_functions(&["lab/good.m", "lab/@Tank/fill.m", "lab/private/a.m", "lab/_b.py"]);
    lab.write_functions(&["lab/tests/c.m", "lab/out/d.m", "lab/.venv/lib/e.py"]);
    lab.write("lab/.venv/pyvenv.cfg", "");
    lab.write("lab/.ignore", "out/\ndata/");
    lab.write("lab/data/run.csv", "");
    lab.write("lab/demo.m", "x = 1;");
    lab.write("lab/draft.m", "function draft\nx = [");
    let expected = ["lab__Tank.Tank.fill", "lab__demo.demo", "lab__draft.draft"];
    assert_eq!(omitted(&lab.load(&["lab"])), expected);
    lab.write("lab/good.m", "function good\nx = [");
    assert_eq!(omitted(&lab.load(&["lab"])), expected, "a file in mid-edit is still served");

    let skipped = Skipped::in_source(&lab.source("lab"));
    assert_eq!(
        Vec::from_iter(skipped.iter().map(Skipped::to_string)),
        [
            "Skipped as tests: tests.",
            "Skipped as private: private.",
            "Skipped for a name that starts with `_`: _b.py.",
            "Skipped as installed packages: .venv.",
            "Skipped as hidden, or named in a .gitignore or .ignore file: out.",
        ]
    );
}

#[test]
fn an_id_that_two_files_claim_is_served_from_neither() {
    let mut lab = Lab::new();
    lab.write_functions(&["a/one.m", "b/two.m", "b/lib/util.m", "c/three.m"]);
    let before = lab.load(&["a", "b", "c"]);
    lab.write_functions(&["a/lib/util.m"]);
    let during = lab.load(&["a", "b", "c"]);
    assert_eq!(ids(&during), ["a__one.one", "b__two.two", "c__three.three"]);
    assert_eq!(omitted(&during), ["lib__util.util"; 2]);
    assert!(during.problems().all(|problem| problem.fix.contains("--set")));
    assert!(Arc::ptr_eq(&before.sources[2], &during.sources[2]));
    assert!(lab.load(&["a", "b", "c"]).is_same_as(&during));

    lab.write_functions(&["d/four.m", "d/lib/util.m"]);
    let preview = |name| Loader::preview(&lab.source(name), LoadRules::default(), &during);
    assert_eq!(preview("d").map(|it| (it.functions.len(), it.problems.len())), Ok((1, 1)));
    assert!(preview("d/lib").is_err(), "it would serve nothing");
    assert_eq!(ids(&lab.load(&["b"])), ["lib__util.util", "b__two.two"]);
}

#[test]
fn only_the_functions_in_a_reserved_set_or_a_clash_are_lost() {
    let mut lab = Lab::new();
    lab.write_functions(&["p/a/lib/conf.py", "p/b/lib/conf.py", "p/builtin/x.m", "p/main.py"]);
    let catalog = lab.load(&["p"]);
    assert_eq!(ids(&catalog), ["p__main.f"]);
    assert_eq!(problems(&catalog), ["conf.py:1", "conf.py:1", "x.m:1"]);
}

#[test]
fn one_file_does_not_clash_with_itself() {
    let mut lab = Lab::new();
    lab.write_functions(&["p/v2/lib/util.m"]);
    #[cfg(unix)]
    std::os::unix::fs::symlink("v2", lab.folder.path().join("p/latest")).unwrap();
    let catalog = lab.load(&["p", "p/v2/lib"]);
    assert_eq!(ids(&catalog), ["lib__util.util"]);
    assert_eq!(problems(&catalog), [""; 0]);
    assert!(catalog.sources[0].functions[0].file.ends_with("v2/lib/util.m"));
}

#[test]
fn an_edit_to_a_helper_makes_a_new_source() {
    let mut lab = Lab::new();
    lab.write_functions(&["lab/sub/api.py", "lab/sub/_impl.py"]);
    let before = lab.load(&["lab"]);
    lab.write("lab/sub/_impl.py", "def f(): return 2");
    assert_ne!(lab.load(&["lab"]).sources[0].stamps, before.sources[0].stamps);
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let mut lab = Lab::new();
    let file = lab.write("f.m", "function f\n% One");
    let before = lab.load(&["f.m"]);
    let edited = lab.write("draft", "function f\n% Two");
    let time = fs::metadata(&file).unwrap().modified().unwrap();
    fs::File::options().write(true).open(&edited).unwrap().set_modified(time).unwrap();
    fs::rename(edited, file).unwrap();
    let title = |catalog: &Catalog| catalog.functions().next().unwrap().declaration.title.clone();
    #[cfg(unix)]
    assert_eq!(title(&lab.load(&["f.m"])), "Two");

    let reloaded = lab.loader.load(&[lab.source("f.m")], LoadRules::default(), true);
    assert_eq!(title(&reloaded), "Two");
    assert_eq!(reloaded.reloads, before.reloads + 1);
    assert!(lab.load(&["f.m"]).is_same_as(&reloaded));
}

#[test]
fn the_editor_does_not_save_utf8_under_another_coding_line() {
    let lab = Lab::new();
    let document = editor::Document::open(&lab.write("f.py", b"# coding: cp1252\n'\xb0'")).unwrap();
    assert!(document.text.ends_with("'°'"));
    assert!(document.save().unwrap_err().message.contains("not in UTF-8"));
}
