use super::*;

const PRELUDE: &str = "
import math, os, re
from pathlib import Path
_DATA = Path('data')
_DENSITY = {'steel': 7850}
def _half(v): return v / 2
def _grow(v): v.append(1)
def _loop(v): return _loop(v) + _half(v=v)
";
const NUMPY: &str = "import numpy as np\nfrom numpy.typing import ArrayLike\nVector = ArrayLike";

/// The kinds of the parameter `x`, as words.
#[track_caller]
fn check(imports: &str, parameters: &str, body: &str, expected: &str) {
    let body = body.replace('\n', "\n ");
    let source = format!("{imports}{PRELUDE}def f({parameters}):\n {body}");
    let kinds = only(read_source(&source, ALONE)).kinds;
    let (_, kinds) = kinds.iter().find(|(name, _)| name == "x").expect("x has no declared type");
    let words: Vec<_> = kinds.iter().map(|kind| format!("{kind:?}")).collect();
    assert_eq!(words.join(" "), expected, "def f({parameters}): {body}");
}

#[track_caller]
fn check_bodies(imports: &str, expected: &str, bodies: &[&str]) {
    bodies.iter().for_each(|body| check(imports, "x, y", body, expected));
}

#[test]
fn a_declared_type_needs_no_kinds() {
    let source = "def f(a: int, b: Any, *c: float, d: 'Unknown', é: str | None = None): a * b";
    let kinds = only(read_source(source, ALONE)).kinds;
    assert_eq!(kinds.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["b", "d"]);
}

#[test]
fn documented_types() {
    for (words, expected) in [
        ("float, optional", "Number Float"),
        ("int, default: 3", "Number Integer"),
        ("int or float", "Number"),
        ("(N, M) array_like", "Number Array"),
        ("float or array", "Number Float Array"),
        (":class:`numpy.ndarray` of str", "Number Array"),
        ("{'a', 'b'}", "Text"),
        ("{1, 2, 'inf'}", "Number Text"),
        ("{str: int}", "Record"),
        ("list of str", "List"),
        ("Optional[tuple[str, int]]", "List"),
        ("bool", "Boolean"),
        ("function returning a float", ""),
        ("Callable[[float], str]", ""),
    ] {
        check(NUMPY, "x", &format!("\"\"\"F.\n\nParameters\n---\nx : {words}\n\"\"\""), expected);
    }
    check("", "x", "'''F.\n\n:type x: array\n'''", "List");
    check("", "x=0", "'''F.\n\n:type x: float\n'''", "Number Float");
    check("", "x", "'''F.\n\n:type x: array_like\n'''\nx.append(1)", "Number List");
}

#[test]
fn hints_and_defaults() {
    for (parameter, expected) in [
        ("x: ArrayLike", "Number Array"),
        ("x: Vector", "Number Array"),
        ("x: 'ArrayLike | None'", "Number Array"),
        ("x: Any = 'a'", "Text"),
        ("x=-1.0", "Number Float"),
        ("x=3", "Number Integer"),
        ("x=np.pi / 2", "Number"),
        ("x=False", "Boolean"),
        ("x=()", "List"),
        ("x=_DENSITY", "Record"),
        ("x=None", ""),
    ] {
        check(NUMPY, parameter, "pass", expected);
    }
}

#[test]
fn uses_as_a_number() {
    let bodies = [
        "x * 2",
        "y - x",
        "x + 1",
        "(x + y) / 2",
        "x % 2",
        "0 < x",
        "x in (1, 2)",
        "math.sin(x)",
        "'-' * x",
        "y[:x]",
        "max(x, 0)",
        "f'{x:.2f}'",
        "z = x\nz ** 2",
        "x += 1",
        "_half(x)",
        "_loop(x)",
        "float(x)",
        "if x is None: x = y\n-x",
        "def g(): return x / 2",
    ];
    check_bodies("", "Number", &bodies);
    check_bodies("", "Number Integer", &["range(x)"]);
    check("from math import *", "x", "sqrt(x)", "Number");
    check("", "x, y: float", "x + y", "Number");
    check("", "*x", "sum(v * v for v in x)", "Number");
}

#[test]
fn uses_as_text() {
    let bodies = [
        "x.upper()",
        "x == 'a'",
        "x in ['a', 'b']",
        "open(x)",
        "os.path.join(y, x)",
        "Path(x)",
        "'a' + y + x",
        "x + '.csv'",
        "isinstance(x, str)",
        "re.match('a', x)",
        "_DATA / x",
        "_DENSITY[x]",
        "_DENSITY.get(x)",
        "x[:2] == 'ab'",
        "x = x or 'a'",
        "int(x, 16)",
        "if x is None: x = 'a'",
        "np.loadtxt(x)",
        "match x:\n case 'a' | 'b': pass",
    ];
    check_bodies(NUMPY, "Text", &bodies);
    check("", "x='-'", "x * 3", "Text");
}

#[test]
fn uses_as_a_container() {
    check_bodies(
        NUMPY,
        "Number Array",
        &["2 * x", "np.mean(x)", "x.shape", "x[:, 0]", "x[1:] - 1"],
    );
    check_bodies("", "Number Array", &["import numpy as np\nnp.sin(x)"]);
    check_bodies(NUMPY, "Number", &["[0] * x", "np.zeros(x)", "math.sin(x)"]);
    check_bodies(
        NUMPY,
        "Number List",
        &["x.append(np.mean(x))", "x * 2 + y\nx + [1]", "_grow(x)\n2 * x"],
    );
    check_bodies(NUMPY, "List", &["x[0] * 2", "[v / 2 for v in x]", "a, b = x", "sum(x)"]);
    check_bodies(NUMPY, "Record", &["x['a'] * 2", "x.items()", "y(**x)"]);
    check(NUMPY, "x=(1, 2)", "np.prod(x)", "Number List");
}

#[test]
fn ambiguous_uses_are_no_sign() {
    let bodies = [
        "len(x)",
        "x + y",
        "f'{x}'",
        "print(x)",
        "x < y",
        "x[0]",
        "y[x]",
        "'%s' % x",
        "x % y",
        "if x: pass",
        "'a' in x",
        "for c in x: c.upper()",
        "str(x).upper()",
        "len(x) * 2",
        "x = y(x)\nx * 2",
        "if y:\n x = y(x)\nx * 2",
        "x = y\nx * 2",
        "lambda x: x * 2",
        "[x * 2 for x in y]",
        "def g(x): return x * 2",
        "open = y\nopen(x)",
        "y.sqrt(x)",
        "np.convolve(y, y, x)",
    ];
    check_bodies(NUMPY, "", &bodies);
}
