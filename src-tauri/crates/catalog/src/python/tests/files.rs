use std::{fs, time::Duration};

use super::*;

#[track_caller]
fn check(source: &str, serve: Serve, names: &[&str], problem_lines: &[usize]) {
    let reading = read_source(source, serve);
    let served: Vec<_> = reading.declarations.iter().map(|function| &function.name).collect();
    let lines: Vec<_> = reading.problems.iter().filter_map(|problem| problem.line).collect();
    assert_eq!(served, names, "{source}");
    assert_eq!(lines, problem_lines, "{source}");
    assert!(!reading.broken);
}

#[test]
fn public_means_all_or_else_no_underscore() {
    let functions = "def b(): pass\nasync def a(): pass\ndef _c(): pass\n";
    for (rest, names) in [
        ("from os import getcwd\nclass K:\n def m(self): pass", &["b", "a"][..]),
        ("__all__ = ('_c', 'K', 'gone')", &["_c"]),
        ("__all__ = []", &[]),
        ("__all__ = ['a']\n__all__ = __all__ + ['b']", &["b", "a"]),
        (
            "__all__ = ['a']\n__all__ += ['b']\n__all__.append('_c')\n__all__.remove('a')",
            &["b", "_c"],
        ),
        ("del a\nb = 1", &[]),
        (
            "a = cache(a)\ntry:\n from fast import b\nexcept ImportError:\n def d(): pass",
            &["b", "a", "d"],
        ),
        ("if __name__ == '__main__':\n def d(): pass", &["b", "a"]),
        ("import click\n@click.command()\ndef d(): pass\n@overload\ndef e(): pass", &["b", "a"]),
    ] {
        check(&format!("{functions}{rest}"), ALONE, names, &[]);
    }
    check(&format!("{functions}__all__ = [n for n in dir()]"), ALONE, &[], &[4]);
}

#[test]
fn a_file_that_starts_work_is_skipped_in_a_folder() {
    let start = "def f(): pass\nclass Rig: pass\n";
    for (work, line) in [
        ("f()", 3),
        ("x = [print(f()) for _ in 'ab']", 3),
        ("try:\n while True: pass\nfinally: pass", 4),
        ("if __name__ == '__main__': pass\nelse: f()", 4),
        ("if __name__ != '__main__': f()", 3),
        ("rig = Rig()\nrig.run()", 4),
        ("for n in range(9): print(n)", 3),
        ("for n in range(9): RESULTS.append(f())", 3),
        ("import requests\nfor url in URLS: PAGES[url] = requests.get(url)", 4),
        ("db = connect()\nfor row in ROWS: db.insert(row)", 4),
        ("import numpy as np\nfor n in range(9): np.save(str(n), n)", 4),
        ("from itertools import count\nfor n in count(): T[n] = n", 4),
    ] {
        check(&format!("{start}{work}"), IN_FOLDER, &[], &[line]);
        check(&format!("{start}{work}"), ALONE, &["f"], &[]);
    }
    for calm in [
        "if __name__ == '__main__':\n for _ in 'ab': f()",
        "SQUARES = [n * n for n in range(9)]\nRIG = Rig()",
        "import math\nT = {}\nfor n in range(9):\n if n % 2: T[str(n)] = math.sqrt(n)",
        "from collections import defaultdict\nT = defaultdict(list)\nfor k, v in D.items(): T[v].append(k)",
        "T, n = [], 1\nwhile n < 99:\n T.append(n)\n n *= 2",
        "_later = lambda: f()\nlog = logging.getLogger()",
    ] {
        check(&format!("{start}{calm}"), IN_FOLDER, &["f"], &[]);
    }
}

pub const SCRIPT: &str = "
KIND = 'math'
@other
@DFF.API('Add up', category=KIND, tags=['a', 'b'], timeout=2 * 60, cache_result=f(), queue=1)
def add(x, **kwargs): pass
def unmarked(): pass
";

#[test]
fn a_script_serves_only_marked_functions() {
    let add = only(read_source(SCRIPT, Serve::Marked));
    assert_eq!([add.title, add.description, add.category.unwrap()], ["Add up", "Add up", "math"]);
    assert_eq!(add.tags, ["a", "b"]);
    assert_eq!(add.timeout, Some(Duration::from_secs(120)));
    check(SCRIPT, ALONE, &[], &[5]);
    for mark in ["", "(category=f())", "(tags='a')", "(timeout=0)", "(timeout=1e99)", "(**options)"]
    {
        let source =
            format!("@DFF.API{mark}\ndef bad(): pass\n@DFF.API(tags=None)\ndef good(): pass");
        check(&source, Serve::Marked, &["good"], &[2]);
    }
}

#[test]
fn the_shorter_timeout_holds() {
    for options in ["api_timeout=5", "timeout=9, api_timeout=5", "timeout=5, api_timeout=9"] {
        let source = format!("@DFF.API('F', {options})\ndef f(): pass");
        assert_eq!(only(read_source(&source, Serve::Marked)).timeout, Some(Duration::from_secs(5)));
    }
}

#[test]
fn lambdas_and_aliases_are_served() {
    let source = "def f(a): pass\nold = f\ndef f(b): pass\ntwice = lambda x, k=2: x * k";
    let reading = read_source(source, IN_FOLDER);
    let served = reading.declarations.iter();
    let served: Vec<_> = served.map(|own| [&own.signature.function, &own.kinds[0].0]).collect();
    assert_eq!(served, [["old", "a"], ["f", "b"], ["twice", "x"]]);
}

#[test]
fn types_are_followed_into_other_files() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::create_dir(path("kinds")).unwrap();
    fs::write(path("kinds/__init__.py"), "from .metals import *\nfrom models import *").unwrap();
    fs::write(path("kinds/metals.py"), "class Metal(Enum):\n TIN = 'tin'").unwrap();
    fs::write(path("models.py"), "from kinds import *\ndef g(x: Metal): pass").unwrap();
    for source in [
        "from models import Metal as M\ndef f(x: M): pass",
        "import kinds.metals\ndef f(x: kinds.metals.Metal): pass",
        "from . import kinds\ndef f(x: 'kinds.Metal'): pass",
        "from models import g\n__all__ = ['g']",
    ] {
        let reading = read(&path("tool.py"), source, ALONE);
        assert!(reading.depends_on.contains(&path("kinds/metals.py")), "{source}");
        assert_eq!(
            only(reading).input_schema.parse()["properties"]["x"]["enum"][0],
            "tin",
            "{source}"
        );
    }
    let reading = read(&path("tool.py"), "from later import T\ndef f(x: T): pass", ALONE);
    assert!(reading.depends_on.contains(&path("later.py")));
}
