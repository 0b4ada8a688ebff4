//! The keywords of both languages, by what they do.

pub fn opens(word: &str) -> bool {
    matches!(
        word,
        "if" | "for"
            | "parfor"
            | "while"
            | "switch"
            | "try"
            | "function"
            | "spmd"
            | "do"
            | "unwind_protect"
            | "arguments"
            | "classdef"
            | "properties"
            | "methods"
            | "events"
            | "enumeration"
    )
}

pub fn closes(word: &str) -> bool {
    word == "end" || opener_of(word).is_some()
}

/// The one block that a closing word of Octave's own can close.
pub fn opener_of(word: &str) -> Option<&str> {
    match word {
        "until" => Some("do"),
        "end_try_catch" => Some("try"),
        "end_unwind_protect" => Some("unwind_protect"),
        _ => word
            .strip_prefix("end")
            .filter(|opener| opens(opener) && !matches!(*opener, "do" | "try")),
    }
}

/// Begins another branch of the block that it is in.
pub fn branches(word: &str) -> bool {
    matches!(word, "elseif" | "else" | "case" | "otherwise" | "catch" | "unwind_protect_cleanup")
}

pub fn is_reserved(word: &str) -> bool {
    opens(word)
        || closes(word)
        || branches(word)
        || matches!(word, "break" | "continue" | "return" | "global" | "persistent")
}

pub fn is_octave_only(word: &str) -> bool {
    opener_of(word).is_some()
}

/// Its statement ends where an expression does, so that another can follow with no comma.
pub fn takes_expression(word: &str) -> bool {
    matches!(word, "if" | "elseif" | "while" | "for" | "parfor" | "switch" | "case" | "function")
}

pub fn stands_alone(word: &str) -> bool {
    matches!(
        word,
        "else" | "otherwise" | "try" | "do" | "unwind_protect" | "unwind_protect_cleanup"
    ) || closes(word) && word != "until"
}
