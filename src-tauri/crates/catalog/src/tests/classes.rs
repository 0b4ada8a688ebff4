//! Classes, modules and the options that choose files.

use serde_json::{Value, json};

use super::*;

impl Lab {
    fn load_with(&mut self, name: &str, change: impl FnOnce(&mut Source)) -> Catalog {
        let mut source = self.source(name);
        change(&mut source);
        self.loader.load(&[source], LoadRules::default(), false)
    }

    fn load_module(&mut self, name: &str, exclude: &[&str]) -> Catalog {
        self.load_with(&name.replace('.', "/"), |source| {
            source.kind = SourceKind::Module;
            source.module = Some(name.to_owned());
            source.exclude = strings(exclude);
        })
    }
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| text.to_string()).collect()
}

/// The names of the functions, sorted and joined by spaces.
fn names(catalog: &Catalog) -> String {
    let mut names: Vec<_> = catalog.functions().map(|it| it.declaration.name.as_str()).collect();
    names.sort();
    names.join(" ")
}

#[track_caller]
fn find<'c>(catalog: &'c Catalog, name: &str) -> &'c Declaration {
    &catalog.functions().find(|it| it.declaration.name == name).expect(name).declaration
}

/// Its properties, with `!` after each that is required.
#[track_caller]
fn parameters(catalog: &Catalog, name: &str) -> String {
    let schema = Value::from(find(catalog, name).input_schema.parse());
    let is_required =
        |name: &String| schema["required"].as_array().is_some_and(|all| all.contains(&json!(name)));
    let properties = schema["properties"].as_object().unwrap().keys();
    let marked =
        properties.map(|name| format!("{name}{}", if is_required(name) { "!" } else { "" }));
    marked.collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn reason<'c>(catalog: &'c Catalog, name: &str) -> &'c str {
    let mut omissions = catalog.sources.iter().flat_map(|source| &source.omissions);
    &omissions.find(|it| it.function.declaration.name == name).expect(name).reason
}

fn python(text: &str) -> Catalog {
    let mut lab = Lab::new();
    lab.write("lab/rig.py", text);
    lab.load(&["lab"])
}

#[test]
fn a_python_class_is_a_constructor_and_methods() {
    let catalog = python(
        "
class Pump:
    '''Moves water.

    Parameters
    ----------
    curve : array_like
        Head by flow.
    '''
    voltage = Instrument.control('V?', 'V %g')
    def __init__(self, curve, name='a'):
        self.speed, self._raw = 0, 0
    def start(this, speed, /, self=None): speed * 2
    go = start
    def any(*args): pass
    @staticmethod
    def rated(size): pass
    @classmethod
    def load(cls, file): pass
    @property
    def flow(self): pass
    @flow.setter
    def flow(self, value): pass
    def _prime(self): pass
    def __repr__(self): pass
    def __call__(self, x): pass
    def bare(): pass
Old = Pump
",
    );
    let expected = "Old Pump Pump.__call__ Pump.any Pump.go Pump.load Pump.rated Pump.start";
    assert_eq!(names(&catalog), expected);
    assert!(ids(&catalog).contains(&"lab__rig.Pump.start"));
    for (name, expected, role, function) in [
        ("Pump", "curve! name", Role::Constructor, "Pump"),
        ("Pump.go", "self! speed! self_2", Role::Method, "go"),
        ("Pump.any", "self! args", Role::Method, "any"),
        ("Pump.rated", "size!", Role::Static, "rated"),
        ("Pump.load", "file!", Role::Static, "load"),
    ] {
        assert_eq!(parameters(&catalog, name), expected);
        let signature = &find(&catalog, name).signature;
        assert_eq!(signature.member, Some(Member { class: "Pump".into(), role }));
        assert_eq!(signature.function, function);
    }
    let pump = find(&catalog, "Pump");
    assert_eq!(pump.description, "Moves water.\n\nProperties: voltage, flow, speed.");
    assert!(pump.kinds[0].1.contains(Kind::Array));
    let start = find(&catalog, "Pump.start");
    assert_eq!(start.signature.positional, ["self", "speed"]);
    assert_eq!(start.kinds[0], ("speed".to_owned(), Kind::Number.into()));
    assert!(reason(&catalog, "Pump.bare").contains("self"));
}

#[test]
fn a_python_constructor_is_the_one_that_python_finds() {
    let base = "from dataclasses import dataclass\nclass A:\n def __init__(self, a): pass\n";
    for (code, expected) in [
        ("class X: pass", ""),
        ("class X(A): pass", "a!"),
        ("class X:\n def __new__(cls, n=1): pass", "n"),
        ("class B(A): pass\nclass C(A):\n def __init__(self, c): pass\nclass X(B, C): pass", "c!"),
        ("@dataclass\nclass B:\n b: int\n@dataclass\nclass X(B):\n x: float = 1", "b! x"),
        ("@dataclass(init=False)\nclass X(A):\n x: int", "a!"),
        ("class X(NamedTuple):\n x: int", "x!"),
        ("class X(dict, A): pass", "args"),
        ("class X(X): pass", "args"),
    ] {
        assert_eq!(parameters(&python(&format!("{base}{code}")), "X"), expected, "{code}");
    }
}

#[test]
fn some_python_classes_are_left_out() {
    for (code, served, word) in [
        ("class _E(ValueError): pass\nclass X(_E):\n def m(self): pass", "", "exception"),
        ("class X(enum.IntEnum):\n A = 1", "", "enum"),
        ("class X(TypedDict):\n a: int", "", "TypedDict"),
        ("class X(Protocol[T]):\n def m(self): ...\nclass Y(X): pass", "Y Y.m", "protocol"),
        (
            "class X(ABC):\n @abstractmethod\n def m(self): ...\nclass Y(X):\n def m(self): pass",
            "X.m Y Y.m",
            "abstract",
        ),
    ] {
        let catalog = python(code);
        assert_eq!(names(&catalog), served);
        assert!(reason(&catalog, "X").contains(word), "{code}");
    }
}

#[test]
fn an_inherited_python_method_is_listed_under_the_first_served_class() {
    let mut lab = Lab::new();
    lab.write("lab/_core.py", "class Core:\n def ping(self): pass\n def off(self): pass");
    lab.write(
        "lab/base.py",
        "from _core import *\nclass Base(Core):\n off = None\n def ask(self): pass",
    );
    lab.write("lab/meter.py", "from base import Base\nclass Meter(Base):\n def read(self): pass");
    assert_eq!(names(&lab.load(&["lab"])), "Base Base.ask Base.ping Meter Meter.read");
    lab.write("lab/.ignore", "base.py");
    assert_eq!(names(&lab.load(&["lab"])), "Meter Meter.ask Meter.ping Meter.read");
    lab.write("lab/_core.py", "class Core:\n def reset(self): pass");
    assert_eq!(names(&lab.load(&["lab"])), "Meter Meter.ask Meter.read Meter.reset");
}

const PUMP: &str = "classdef Pump < handle
    % PUMP Moves water.
    properties
        speed (1,1) double = 0
    end
    properties (SetAccess = private), hours, end
    properties (Access = protected)
        raw
    end
    methods
        function obj = Pump(size, name)
            if nargin < 2, name = 'a'; end
        end
        function [a, b] = start(obj, speed)
            % START Starts it.
            arguments
                obj
                speed (1,1) double = 1
            end
        end
        function stop(~), end
        function r = horzcat(varargin), end
        function set.speed(obj, value), end
        function delete(obj), end
        function r = subsref(obj, s), end
    end
    methods (Static)
        function r = rated(size), end
        r = parse(text)
    end
    methods (Access = ?Tank)
        function prime(obj), end
        secret(obj)
    end
    methods (Hidden = true)
        function debug(obj), end
    end
end
function local(x), end
";

#[test]
fn a_matlab_class_is_a_constructor_and_its_public_methods() {
    let mut lab = Lab::new();
    lab.write("lab/+plant/@Pump/Pump.m", PUMP);
    for name in ["parse", "secret", "drain", "private/help"] {
        lab.write(&format!("lab/+plant/@Pump/{name}.m"), "function f(x, y)\nend");
    }
    let catalog = lab.load(&["lab"]);
    assert_eq!(problems(&catalog), [""; 0]);
    let expected = "Pump Pump.drain Pump.horzcat Pump.parse Pump.rated Pump.start Pump.stop";
    assert_eq!(names(&catalog).replace("plant.", ""), expected);
    assert!(catalog.functions().all(|function| function.script == "lab__Pump"));
    assert_eq!(catalog.sources[0].folders, [lab.source("lab").path]);
    for (name, expected, role, function) in [
        ("plant.Pump", "size! name", Role::Constructor, "plant.Pump"),
        ("plant.Pump.start", "self! speed", Role::Method, "start"),
        ("plant.Pump.stop", "self!", Role::Method, "stop"),
        ("plant.Pump.horzcat", "self! varargin", Role::Method, "horzcat"),
        ("plant.Pump.drain", "self! y!", Role::Method, "drain"),
        ("plant.Pump.parse", "x! y!", Role::Static, "parse"),
    ] {
        assert_eq!(parameters(&catalog, name), expected);
        let signature = &find(&catalog, name).signature;
        assert_eq!(signature.member, Some(Member { class: "plant.Pump".into(), role }));
        assert_eq!(signature.function, function);
    }
    let description = &find(&catalog, "plant.Pump").description;
    assert_eq!(description, "Moves water.\n\nProperties: speed, hours.");
    assert_eq!(find(&catalog, "plant.Pump.start").title, "Starts it");
    assert_eq!(omitted(&catalog).len(), 2);

    lab.write("lab/+plant/@Pump/Pump.m", "classdef Pump\nmethods");
    let in_mid_edit = lab.load(&["lab"]);
    assert_eq!(names(&in_mid_edit), names(&catalog));
    assert_eq!(problems(&in_mid_edit), ["Pump.m:2"]);
}

#[test]
fn an_old_style_class_runs_where_its_constructor_does() {
    let mut lab = Lab::new();
    lab.write("lab/@tank/tank.m", "function t = tank(v = 1)\nt = class(struct(), 'tank');\nend");
    lab.write("lab/@tank/fill.m", "function t = fill(t, v)\nif nargin < 2, v = 1; end");
    lab.write_functions(&["lab/@tank/__raw__.m", "lab/@double/half.m"]);
    let catalog = lab.load(&["lab"]);
    assert_eq!(ids(&catalog), ["lab__tank.tank.fill", "lab__tank.tank"]);
    assert_eq!(parameters(&catalog, "tank.fill"), "self! v");
    assert_eq!(find(&catalog, "tank.fill").signature.language, Language::Octave);
    assert!(reason(&catalog, "double.half").contains("defines its class"));
    assert_eq!(lab.load(&["lab/@tank"]).sources[0].folders, [lab.source("lab").path]);
}

#[test]
fn a_matlab_class_inherits_from_what_is_not_served() {
    let mut lab = Lab::new();
    let base = "classdef Base\nmethods\nfunction o = Base(x), end\nend\nmethods (Abstract)\nrun(o)\nend\nend";
    lab.write("deps/lib/@Base/Base.m", base);
    lab.write("deps/lib/@Base/ask.m", "function ask(o)");
    lab.write("lab/Half.m", "classdef Half < Base\nend");
    lab.write("lab/Full.m", "classdef Full < Half\nmethods\nfunction run(o), end\nend\nend");
    let source = Source { dependencies: vec![lab.source("deps").path], ..lab.source("lab") };
    let on_matlab = lab.load_with("lab", |it| *it = source.clone());
    assert_eq!(names(&on_matlab), "Full Full.run Half.ask");
    assert!(reason(&on_matlab, "Half").contains("abstract"));
    assert!(find(&on_matlab, "Half.ask").input_schema.as_json().contains("a Half object"));
    assert_eq!(parameters(&on_matlab, "Full"), "x!");
    let rules = LoadRules { on_octave: true, ..LoadRules::default() };
    assert_eq!(parameters(&lab.loader.load(&[source], rules, false), "Full"), "");
}

fn write_package(lab: &Lab) {
    let init =
        "from ._api import *\nfrom . import _api, sub\n__all__ = _api.__all__ + ['sub']\ndel _api";
    lab.write("top/pkg/__init__.py", init);
    lab.write("top/__init__.py", "from .pkg import solve\nfrom other import borrowed");
    lab.write("other.py", "def borrowed(): pass");
    let api = "from ._impl import *\nfrom .plots import *\nfrom ._fast import quick\n\
               __all__ = [s for s in dir() if not s.startswith('_')]";
    lab.write("top/pkg/_api.py", api);
    let code =
        "__all__ = ['solve', 'Model']\ndef solve(a): pass\nclass Model:\n def fit(self): pass";
    lab.write("top/pkg/_impl.py", code);
    lab.write("top/pkg/plots.py", "__all__ = ['plot']\ndef plot(): pass\ndef solve(wrong): pass");
    lab.write("top/pkg/sub.py", "");
}

#[test]
fn a_module_serves_what_it_exports() {
    let mut lab = Lab::new();
    write_package(&lab);
    let catalog = lab.load_module("top.pkg", &[]);
    assert_eq!(names(&catalog), "Model Model.fit plot solve");
    assert!(ids(&catalog).contains(&"top.pkg__pkg.Model.fit"));
    assert_eq!(parameters(&catalog, "solve"), "a!");
    assert_eq!(find(&catalog, "solve").signature.module.as_deref(), Some("top.pkg"));
    assert!(reason(&catalog, "sub").contains("--module"));
    assert!(reason(&catalog, "quick").contains("compiled"));
    assert_eq!(catalog.sources[0].folders, [lab.source("").path]);
    assert_eq!(names(&lab.load_module("top.pkg", &["plots.py"])), "Model Model.fit solve");
    assert_eq!(names(&lab.load_module("top", &[])), "solve");

    lab.write("top/__init__.py", "");
    assert!(lab.load_module("top", &[]).problems().any(|it| it.fix.contains("top.pkg")));
    fs::remove_dir_all(lab.source("top").path).unwrap();
    let gone = lab.load_module("top", &[]);
    assert!(gone.problems().any(|it| it.fix.contains("source add --module top")));
}

#[test]
fn a_package_in_a_folder_serves_each_export_once() {
    let mut lab = Lab::new();
    write_package(&lab);
    let expected = [
        "pkg____init__.Model",
        "pkg____init__.Model.fit",
        "pkg____init__.solve",
        "pkg__plots.plot",
    ];
    let catalog = lab.load(&["top"]);
    let mut found = ids(&catalog);
    found.sort();
    assert_eq!(found, expected);
    assert_eq!(names(&lab.load_with("top", |it| it.exclude = strings(&["_impl.py"]))), "plot");
}

#[test]
fn a_source_that_was_saved_without_classes_serves_none() {
    let mut lab = Lab::new();
    write_package(&lab);
    lab.write(
        "top/rig.py",
        "class Rig: pass\nhalf = lambda x: x / 2\nfrom pkg import plots\nold = plots.plot",
    );
    lab.write("top/table.py", "def look_up(): pass\nT = {}\nfor n in range(9): T[n] = n");
    lab.write("top/Pump.m", PUMP);
    lab.write_functions(&["top/@tank/tank.m", "top/@tank/fill.m"]);
    let saved = json!({"kind": "functions", "path": lab.source("top").path, "set": null});
    let catalog = lab.load_with("top", |it| *it = serde_json::from_value(saved).unwrap());
    assert_eq!(names(&catalog), "plot");
    for name in ["Rig", "Pump", "tank"] {
        assert_eq!(reason(&catalog, name), CLASSES_OFF);
    }
    for name in ["half", "old", "look_up"] {
        assert!(reason(&catalog, name).contains("--classes true"));
    }
}

#[test]
fn globs_choose_files_and_the_rest_stay_on_the_path() {
    let mut lab = Lab::new();
    lab.write_functions(&["lab/a.m", "lab/lib/b.m", "lab/lib/old/c.m", "lab/Docs/d.m"]);
    lab.write_functions(&["lab/benchmarks/e.m", "lab/buildfile.m", "lab/lib/setup.py"]);
    lab.write("lab/setup.py", "import setuptools\ndef build(): pass");
    for (include, exclude, expected) in [
        (&[][..], &[][..], "a b c f"),
        (&["*.m"], &["OLD"], "a b"),
        (&["./lib/"], &["lib/*.py"], "b c"),
        (&["/*.m"], &[], "a"),
        (&["*", "benchmarks"], &["lib/**"], "a e"),
        (&[], &["["], ""),
    ] {
        let catalog = lab.load_with("lab", |source| {
            source.include = strings(include);
            source.exclude = strings(exclude);
        });
        assert_eq!(names(&catalog), expected, "{include:?} {exclude:?}");
        assert_eq!(problems(&catalog).len(), usize::from(expected.is_empty()));
        let is_on_path = catalog.sources[0].folders.contains(&lab.source("lab/lib/old").path);
        assert_eq!(is_on_path, !expected.is_empty());
    }
    let skipped = Skipped::in_source(&Source { exclude: strings(&["a.m"]), ..lab.source("lab") });
    assert_eq!(
        Vec::from_iter(skipped.iter().map(Skipped::to_string)),
        [
            "Skipped as documentation or benchmarks: Docs, benchmarks.",
            "Skipped as build files: buildfile.m, setup.py.",
            "Skipped by --include, --exclude or --path: a.m.",
        ]
    );
}

#[test]
fn dependencies_are_on_the_path_and_watched_but_not_served() {
    let mut lab = Lab::new();
    lab.write_functions(&["lab/a.m", "lab/vendor/v.m", "deps/lib/b.m", "deps/units/si.py"]);
    let dependencies = ["deps", "lab/vendor", "gone"].map(|name| lab.source(name).path);
    let load = |lab: &mut Lab| lab.load_with("lab", |it| it.dependencies = dependencies.to_vec());
    let before = load(&mut lab);
    assert_eq!(names(&before), "a");
    assert_eq!(problems(&before), ["gone:0"]);
    let mut folders = before.sources[0].folders.clone();
    folders.sort();
    assert_eq!(folders, ["deps", "deps/lib", "lab", "lab/vendor"].map(|it| lab.source(it).path));
    lab.write("deps/units/si.py", "METRE = 1");
    assert_ne!(load(&mut lab).sources[0].stamps, before.sources[0].stamps);
}
