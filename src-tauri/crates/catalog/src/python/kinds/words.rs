//! Reads a type in a docstring's or a hint's words: `float or array_like`, `{'pinned', 'fixed'}`.

use super::{ARRAY, BOOLEAN, FLOAT, INTEGER, LIST, NONE, NUMBER, RECORD, TEXT};
use crate::{Kind, Kinds, python::expr::last_part};

/// Anything longer is prose.
const LONGEST: usize = 400;

pub fn kinds(words: &str, has_numpy: bool) -> Kinds {
    let words = words[..words.floor_char_boundary(LONGEST)].to_lowercase();
    of_alternatives(&words.replace(" or ", ",").replace("array-like", "array_like"), has_numpy)
}

fn of_alternatives(words: &str, has_numpy: bool) -> Kinds {
    if words.starts_with('{')
        && words.split(['}', '\'', '"']).next().is_some_and(|key| key.contains(':'))
    {
        return RECORD;
    }
    let mut depth = 0;
    let alternatives = words.split(|letter| {
        depth = depth_after(letter, depth);
        depth == 0 && matches!(letter, ',' | '|' | '/' | '{' | '}')
    });
    alternatives
        .flat_map(|alternative| of_one(alternative.trim_matches([' ', '`']), has_numpy))
        .collect()
}

fn of_one(alternative: &str, has_numpy: bool) -> Kinds {
    if let Some((wrapper, inner)) = alternative.split_once('[')
        && matches!(last_part(wrapper), "optional" | "union" | "annotated" | "literal")
    {
        // The notes of `Annotated` are no types.
        let inner =
            if wrapper.ends_with("annotated") { inner.split(',').next() } else { Some(inner) };
        return of_alternatives(inner.unwrap_or_default(), has_numpy);
    }
    if alternative.starts_with(['\'', '"']) {
        return TEXT;
    }
    if alternative.parse::<f64>().is_ok() {
        return NUMBER;
    }
    // What is in brackets is a shape, a unit or the type of the items.
    let mut depth = 0;
    let words = alternative.split(|letter: char| {
        depth = depth_after(letter, depth);
        depth > 0 || !(letter.is_alphanumeric() || letter == '_' || letter == '.')
    });
    let mut kinds = NONE;
    for word in words.map(|word| last_part(word.trim_end_matches('.'))) {
        match word {
            "of" | "with" | "in" | "default" | "defaults" | "callable" | "function" => break,
            _ => kinds |= of_word(word, has_numpy),
        }
    }
    // In `float array` and `string list`, the first word is of the items.
    match kinds {
        _ if kinds.contains(Kind::Array) => ARRAY,
        _ if kinds.contains(Kind::List) => LIST,
        _ => kinds,
    }
}

fn of_word(word: &str, has_numpy: bool) -> Kinds {
    match word.trim_end_matches(|letter: char| letter.is_ascii_digit()) {
        "float" | "double" => FLOAT,
        "int" | "uint" | "integer" | "integral" | "supportsindex" => INTEGER,
        "number" | "numeric" | "scalar" | "real" | "complex" | "supportsfloat" => NUMBER,
        "bool" | "boolean" | "true" | "false" => BOOLEAN,
        "str" | "string" | "text" | "char" | "anystr" | "bytes" | "path" | "pathlike"
        | "strpath" | "file" | "filename" => TEXT,
        "array_like" | "arraylike" | "ndarray" => ARRAY,
        "array" | "vector" | "matrix" if has_numpy => ARRAY,
        "array" | "vector" | "matrix" | "list" | "tuple" | "sequence" | "iterable" => LIST,
        "dict" | "dictionary" | "mapping" => RECORD,
        _ => NONE,
    }
}

fn depth_after(letter: char, depth: usize) -> usize {
    match letter {
        '(' | '[' => depth + 1,
        ')' | ']' => depth.saturating_sub(1),
        _ => depth,
    }
}
