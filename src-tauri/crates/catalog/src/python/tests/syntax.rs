use super::*;

#[test]
fn a_syntax_error_names_its_line() {
    for (source, line, cause) in [
        ("x = 1\ndef f()\n    pass\n", 2, "invalid"),
        ("def f():\n    pass\n\ndef g(:\n    pass\n", 4, "'(' is never closed"),
        ("x = [1,\n2)\n", 2, "')' closes nothing"),
        ("x = 1\ny = 'open\nz = 2\n", 2, "string is never closed"),
        ("def f():\nreturn 1\n", 2, "block is missing"),
        ("x = 1\ndef f():\n    # to do\n", 2, "block is missing"),
        ("x = 1\n  y = 2\n", 2, "no block starts"),
        ("def f():\n    x = 1\n  return x\n", 3, "matches no outer"),
        ("def f():\n        x = 1\n\treturn x\n", 3, "tabs and spaces"),
        ("x = 1 +\ny\n", 1, "invalid"),
        ("x =\nf()\n", 1, "invalid"),
        ("def f():\n    x = 1\n    y = = 2\n    return y\n", 3, "invalid"),
        ("x = 1\r\n\r\ny = f(1,\r\n      2 3)\r\n", 4, "invalid"),
        ("x = 1\nelse:\n    pass\n", 2, "invalid"),
        ("x = 1\nprint 'x'\n", 2, "parentheses"),
        ("x = 0777\n", 1, "start with 0"),
        ("from a import b,\n", 1, "invalid"),
        ("x = 1\nreturn x\n", 2, "outside a function"),
        ("try:\n    pass\nx = 1\n", 1, "no 'except'"),
        ("def f(a=1,\n      b): pass\n", 2, "no default follows"),
        ("def f(a, a): pass\n", 1, "one name"),
        ("def f(**k, a): pass\n", 1, "out of order"),
        ("f(a=1, 2)\n", 1, "positional argument follows"),
        ("x = 1\n<<<<<<< HEAD\ny = 2\n", 2, "invalid"),
        (&format!("x = {}", "[".repeat(100_000)), 1, "nest too deeply"),
    ] {
        let reading = read_source(source, ALONE);
        assert!(reading.broken && reading.declarations.is_empty(), "{source}");
        assert_eq!(reading.problems[0].line, Some(line), "{source}");
        assert!(reading.problems[0].cause.contains(cause), "{source}: {}", reading.problems[0]);
    }
}

#[test]
fn what_python_accepts_is_read() {
    for source in [
        "def f():\n    return (1 +\n2)\n",
        "def f():\n    x = (a.\nb)\n# comment\n    return x\n",
        "def f():\n    return 1 + \\\n2\n",
        "def f[T = int](x: T): pass\n",
        "def f(): return f\"{d[\"a\"]:>{width}} {{ {x!r} # {'}'}\"\n",
        "def f(): return rf'\\{x}\\'', b'\\\\', '''a\n'b' '''\n",
        "def f(x):\n    match x:\n        case [1, *_]: pass\n    case = match = type = 1\n",
        "def f(): print >> log, 00, 0.5, 0e0",
        "\u{feff}def f():\r\n\tpass\r\n\x0c\r\n",
        "def f():\r    pass\r",
        &format!("def f(x = 1{}): pass\n", " + 1".repeat(50_000)),
    ] {
        assert_eq!(only(read_source(source, ALONE)).name, "f");
    }
}
