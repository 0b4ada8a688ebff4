use super::*;

/// Each name that is left out, in order, with a word of its reason.
#[track_caller]
fn check(source: &str, serve: Serve, expected: &[(&str, &str)]) {
    let left_out = read_source(source, serve).left_out;
    assert_eq!(left_out.len(), expected.len(), "{source}: {left_out:?}");
    for (found, (name, word)) in left_out.iter().zip(expected) {
        assert!(found.name == *name && found.reason.contains(word), "{source}: {found:?}");
    }
}

#[test]
fn what_looks_like_a_function_is_reported() {
    for (code, word) in [
        ("class x: pass", "class"),
        ("x = functools.partial(add, b=1)", "made when"),
        ("x = np.vectorize(add)", "made when"),
        ("def _make(k):\n return lambda v: k * v\nx = _make(2)", "made when"),
        ("import math\nx = math.sqrt", "does not define"),
        ("if fast: x = add\nelse: x = lambda a, b: 0", "known only"),
        ("x = add if fast else None", "known only"),
        ("import click\n@click.command()\ndef x(): pass", "Click"),
        ("def _cli(): pass\n@_cli.command()\ndef x(): pass", "Click"),
        ("from pytest import fixture\n@fixture\ndef x(): pass", "fixture"),
        ("@contextlib.contextmanager\ndef x(): yield", "context manager"),
        ("if __name__ == '__main__':\n def x(): pass", "__main__"),
        ("__all__ = ['add']\ndef x(): pass", "__all__"),
        ("from fast import x\n__all__ = ['add', 'x']", "does not define"),
    ] {
        check(&format!("def add(a, b): pass\n{code}"), ALONE, &[("x", word)]);
    }
    let values =
        "import math\ndef f(): pass\nclass _K: pass\nPI = math.pi\ng = 9.81\nlog = getLogger()";
    check(values, ALONE, &[]);
}

#[test]
fn a_file_that_serves_nothing_says_why() {
    check("print(1)", IN_FOLDER, &[("beams", "no public function")]);
    check("def f(): pass\ndef _g(): pass\nf()", IN_FOLDER, &[("f", "start work")]);
    let broken = "def f(:\n def inner(): pass\ndef _g(): pass\nasync def h()";
    check(broken, IN_FOLDER, &[("f", "syntax error"), ("h", "syntax error")]);
}

#[test]
fn nothing_is_said_of_hidden_and_unmarked_functions() {
    let script = "
@DFF.API('A', is_hidden=True, tags=f())
def hidden(): pass
@DFF.API('B',
    integration='signIn')
def sign_in(): pass
@DFF.API('C', is_hidden=f())
def perhaps(): pass
@DFF.API('D')
def shown(): pass
def unmarked(): pass
class Helper: pass
alias = hidden
";
    let reading = read_source(script, Serve::Marked);
    assert_eq!(reading.declarations.iter().map(|own| &own.name).collect::<Vec<_>>(), ["shown"]);
    assert_eq!(reading.problems.iter().map(|own| own.line).collect::<Vec<_>>(), [Some(8)]);
    check(script, Serve::Marked, &[]);
    check(script, ALONE, &[("shown", "--scripts")]);
    for serve in [ALONE, Serve::Marked] {
        check(&format!("{script}("), serve, &[("shown", "syntax error")]);
    }
    check(
        "@DFF.API(is_hidden=False, timeout=0)\ndef f(): pass",
        Serve::Marked,
        &[("f", "timeout")],
    );
}
