use super::*;

#[test]
fn a_syntax_error_names_its_line() {
    for (source, line) in [
        ("x = 1\ndef f()\n    pass\n", 2),
        ("def f():\n    pass\n\ndef g(:\n    pass\n", 4),
        ("x = [1,\n2)\n", 2),
        ("x = 1\ny = 'open\nz = 2\n", 2),
        ("def f():\nreturn 1\n", 2),
        ("x = 1\ndef f():\n    # to do\n", 2),
        ("x = 1\n  y = 2\n", 2),
        ("def f():\n    x = 1\n  return x\n", 3),
        ("def f():\n        x = 1\n\treturn x\n", 3),
        ("x = 1 +\ny\n", 1),
        ("x =\nf()\n", 1),
        ("def f():\n    x = 1\n    y = = 2\n    return y\n", 3),
        ("x = 1\r\n\r\ny = f(1,\r\n      2 3)\r\n", 4),
        ("x = 1\nelse:\n    pass\n", 2),
        ("x = 1\nprint 'x'\n", 2),
        ("x = 0777\n", 1),
        ("from a import b,\n", 1),
        ("x = 1\nreturn x\n", 2),
        ("try:\n    pass\nx = 1\n", 3),
        ("def f(a=1,\n      b): pass\n", 2),
        ("def f(a, a): pass\n", 1),
        ("def f(**k, a): pass\n", 1),
        ("f(a=1, 2)\n", 1),
        ("x = 1\n<<<<<<< HEAD\ny = 2\n", 2),
    ] {
        let reading = read_source(source, ALONE);
        assert!(reading.broken && reading.declarations.is_empty(), "{source}");
        assert_eq!(reading.problems[0].line, Some(line), "{source}: {}", reading.problems[0]);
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

/// Each way to nest, short of the limits and far past them, on a stack as small as any thread's.
#[test]
fn no_depth_overflows_the_stack() {
    let shapes = [
        ("x = ", "[", "", "]"),
        ("x = ", "[)", "", ""),
        ("x = ", "f'{", "1", "}'"),
        ("x = ", "-", "1", ""),
        ("x = ", "2 ** ", "1", ""),
        ("x = ", "1 if a else ", "1", ""),
        ("x = ", "lambda a, b: ", "1", ""),
        ("x = ", "yield 1, ", "1", ""),
        ("", "* ", "a = 1", ""),
        ("def f(x: a", "", "", " | a"),
        ("def f(x): return x", "", "", ".a"),
        ("def f(x): return x", "", "", "(1, 2)[0]"),
        ("match (1)", "", "", " + 1"),
    ];
    let check = move || {
        for (start, before, middle, after) in shapes {
            let nested =
                |count| [start, &before.repeat(count), middle, &after.repeat(count)].concat();
            for count in [250, 20_000] {
                let reading = read_source(&nested(count), ALONE);
                assert_eq!(reading.broken, !reading.problems.is_empty());
            }
            let reading = read_source(&format!("a = 1\n{}\nb = 2\n", nested(100_000)), ALONE);
            assert!(
                reading.problems[0].cause.contains("nests too deeply"),
                "{start}{before}{after}"
            );
            assert_eq!(reading.problems[0].line, Some(2));
        }
        let blocks: String = (0..2_000).map(|depth| " ".repeat(depth) + "if a:\n").collect();
        assert!(read_source(&blocks, ALONE).broken);
        assert!(read_source(&format!("x = (\n{blocks}"), ALONE).broken);
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(check).unwrap().join().unwrap();
}
