use serde_json::{Value as Json, json};

use super::*;

#[track_caller]
fn check(text: &str, name: Option<&str>, expected: Json) {
    let value = read_bytes("csv", text, name).unwrap_or_else(|error| panic!("{text:?}: {error}"));
    assert_eq!(json!(value), expected, "{text:?}");
}

#[test]
fn a_table_is_the_same_however_it_was_saved() {
    let expected = json!([{"t": 0.5, "v": 1234.0}, {"t": 2.0, "v": -3.25}]);
    for text in [
        "t,v\n0.5,1234\n2,-3.25\n",
        "\u{feff}t,v\r\n0.5,1234\r\n2,-3.25",
        "t,v\r0.5,1234\r2,-3.25\r",
        "t;v\n0,5;1.234\n2;-3,25\n",
        "t;v\n0,5;1\u{a0}234\n2;−3,25\n",
        "t\tv\n0.5\t1,234\n2\t-3.25\n",
        "t|v\n0.5|1'234\n2|-3.25\n",
        "t,v\n0.5,\"1,234\"\n2,-3.25\n",
        "t,v\n\"0,5\",1234\n2,\"-3,25\"\n",
        "\"t\",\"v\"\n\"0.5\",\"1234\"\n\"2\",\"-3.25\"\n",
        "t,v\n\"0.5\",\"1234\"\n\"2\",\"-3.25\"\n",
        "sep=:\nt:v\n0.5:1234\n2:-3.25\n",
        "Run 7\n\nt,v\n\n0.5,1234\n,\n2,-3.25\n\n",
        "Run 7,\nt,v\n0.5,1234\n2,-3.25\n",
        "Run 7, March\nt;v\n0,5;1234\n2;-3,25\n",
        "Run 7, March, Lab B\nt,v\n0.5,1234\n2,-3.25\n",
        "t, v\n 0.5 , 1234,\n2, -3.25,\n",
        "# t,v\n5e-1,1.234E+03\n+2,-3.25\n",
    ] {
        check(text, None, expected.clone());
    }
    let utf16 = "\u{feff}t\tv\n0.5\t1234\n2\t-3.25".encode_utf16().flat_map(u16::to_le_bytes);
    assert_eq!(json!(read_bytes("CSV", utf16.collect::<Vec<_>>(), None).unwrap()), expected);
}

#[test]
fn a_column_has_one_kind() {
    for (cells, expected) in [
        (["1.5", "", "n/a"], json!([1.5, "NaN", "NaN"])),
        (["Inf", "-inf", "NaN"], json!(["Inf", "-Inf", "NaN"])),
        (["007", "12", ""], json!(["007", "12", null])),
        (["12", "12A", "13"], json!(["12", "12A", "13"])),
        (["\"1\"", "\"\"", "\"2\""], json!(["1", "", "2"])),
        (["=\"01\"", "'02", "'tis"], json!(["01", "02", "'tis"])),
        (["NA", "DE", "\"a,\"\"b\"\"\nc\""], json!(["NA", "DE", "a,\"b\"\nc"])),
        (["01/02/2024", "1.2.2024", "10:30"], json!(["01/02/2024", "1.2.2024", "10:30"])),
        (["192.168.100.200", "", ""], json!(["192.168.100.200", null, null])),
        (["1", "a", " \"b, c\""], json!(["1", "a", "b, c"])),
        (["TRUE", "false", "True"], json!([true, false, true])),
        (["9007199254740993", "-1", "0"], json!([9007199254740993i64, -1, 0])),
        (["9007199254740993", "", "0"], json!(["9007199254740993", null, "0"])),
    ] {
        check(&format!("n,x\n1,{}\n", cells.join("\n1,")), Some("x"), expected);
    }
}

#[test]
fn numbers_with_no_header_are_an_array() {
    check("1,2\n3,\n", None, json!([[1.0, 2.0], [3.0, "NaN"]]));
    check("1,5;2\n3;4,5\n", None, json!([[1.5, 2.0], [3.0, 4.5]]));
    check("Gains\n1,2,3\n", None, json!([1.0, 2.0, 3.0]));
    check("1.234\n2.345\n", None, json!([1.234, 2.345]));
    check("sep=;\n1,5\n2,5\n", None, json!([1.5, 2.5]));
}

#[test]
fn a_header_may_be_odd() {
    check(",0,1\n0,5,6\n", None, json!([{"column1": 0.0, "0": 5.0, "1": 6.0}]));
    check("nm,10,20\n400,5,6\n", Some("20"), json!([6.0]));
    check("Model,DS1054\nt,a,b\n1,2,3\n4,5,6\n", Some("b"), json!([3.0, 6.0]));
    check("a,a,b\n1,x,3\n", Some("b"), json!([3.0]));
    check("a,b\n", None, json!([]));
}

#[test]
fn what_is_unclear_is_refused_with_its_line() {
    for (text, cause) in [
        ("a;b\n1;1.234\n", "`1.234` on line 2 may have decimals or a thousands separator"),
        ("a,b\n1,\"1,234\"\n", "`1,234` on line 2 may have decimals"),
        ("a;b\n1;1.5\n2;2,5\n", "`2,5` on line 3 has another decimal mark"),
        ("volts\n1,5\n2,5\n", "`sep=;`"),
        ("t,v\ns,V\n1,2\n3,4\n", "in the column `t`, `s` on line 2 is text among numbers"),
        ("t,v\n-,-\n1,2\n3,4\n", "`-` on line 2 is text among numbers"),
        ("a,b\n1,2\n3\n4,5\n", "line 3 has 1 cell"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "line 3 has 3 cells"),
        ("a,b,c\n1,2\n3,4\n", "line 2 has 2 cells"),
        ("a,b\n1,\"x\n2,y\n", "on line 2 has unmatched quotes"),
        ("alice,1\nbob,2\n", "line 1 may be a header or data"),
        ("#DIV/0!,2,3\n4,5,6\n", "line 1 may be a header or data"),
        ("a,x;y\nb,z;w\n", "line 2 may be split at ';' or at ','"),
        ("v\n1\n\n2\n", "blank line above line 4"),
        ("100 200\n300 400\n", "line 1 has numbers with spaces"),
        ("007,1\n008,2\n", "`007` on line 1 is not a plain number"),
        ("a,a\n1,2\n", "two columns are named `a`"),
        ("\n", "it is empty"),
    ] {
        assert_refused(read_bytes("csv", text, None), cause);
    }
    assert_refused(read_bytes("csv", b"t\n20 \xb0C\n", None), "line 2 is not UTF-8");
    assert_refused(read_bytes("csv", "a,b\n1,2\n", Some("c")), "It has `a`, `b`");
    assert_refused(read_bytes("csv", "1,2\n", Some("c")), "no header row");
}

#[test]
fn a_long_file_is_read_in_order() {
    let padding = "x".repeat(1000);
    let rows: String = (0..3000).map(|row| format!("{row},{row},{padding}\r\n")).collect();
    let text = format!("\"n\",id,note\n{rows}NA,007,\n");
    let table = json!(read_bytes("csv", &text, None).unwrap());
    for row in 0..3000 {
        assert_eq!(table[row], json!({"n": row as f64, "id": row.to_string(), "note": padding}));
    }
    assert_eq!(table[3000], json!({"n": "NaN", "id": "007", "note": null}));
    assert_refused(read_bytes("csv", text + "1\n", None), "line 3003 has 1 cell");
}

#[test]
fn writes_plain_csv() {
    for (value, expected) in [
        (json!([[1, 2], [3, 4]]), "1,2\n3,4\n"),
        (json!([0.1, 1e300]), "0.1\n1e300\n"),
        (json!({"t": [1, 2], "id": ["007", null]}), "\"t\",\"id\"\n1,\"007\"\n2,\n"),
        (json!([{"a": 1, "b": true}, {"b": false, "a": 2}]), "\"a\",\"b\"\n1,true\n2,false\n"),
        (json!(["=1+1", "+5V", "a\"b"]), "\"value\"\n\"'=1+1\"\n\"+5V\"\n\"a\"\"b\"\n"),
    ] {
        assert_eq!(String::from_utf8(saved("csv", &value.into()).unwrap()).unwrap(), expected);
    }
    assert_refused(saved("csv", &json!({"a": [1], "b": [1, 2]}).into()), "`b` is no column");
    assert_refused(saved("csv", &json!([[[1]]]).into()), "two dimensions");
    assert_refused(saved("csv", &Value::Complex(1.0, 2.0)), "one real number");
}
