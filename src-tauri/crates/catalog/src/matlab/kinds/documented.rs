//! What help text says that a parameter is.

use std::sync::LazyLock;

use regex::Regex;

use crate::{Kind, Kinds};

/// A description is read this far, for the kind is named at its start.
const BYTES_READ: usize = 200;
const WORDS_READ: usize = 30;

/// The kinds that the first sentence of a description names, as in "a case struct or a file name".
pub fn in_description(description: &str) -> Kinds {
    static UNIT: LazyLock<Regex> = LazyLock::new(|| {
        let symbols = "[mck]?m|m/s|m2|kg|m?s|[kMG]?(?:Hz|W|Pa|N|V)|rad|deg|dB|p\\.u\\.";
        let words = "(?:milli|kilo)?(?:met(?:re|er)|second|gram)s|degrees|radians|newtons\
                     |volts|watts|pascals|hertz|kelvin|percent";
        let pattern = format!(r"(?-u)(?:[(\[]|\bin )(?:{symbols}|{words})(?:[)\].,;]|$)");
        Regex::new(&pattern).expect("the pattern is valid")
    });
    let opening = &description[..description.floor_char_boundary(BYTES_READ)];
    let sentence = opening.split(". ").next().unwrap_or_default();
    let lower = sentence.to_lowercase();
    // The commas of a relative clause list other things.
    let main_clause = lower.split(" which ").flat_map(|it| it.split(" that ")).next().unwrap_or("");
    let phrases = main_clause.split([',', '(', ')', '[', ']', ';']).flat_map(|it| it.split(" or "));
    let kinds: Kinds = phrases.filter_map(of_phrase).collect();
    if kinds.is_empty() && UNIT.is_match(sentence) { Kind::Number.into() } else { kinds }
}

/// Goes by the noun that the phrase is about: "name of the matrix" is text, "string length" is not.
fn of_phrase(phrase: &str) -> Option<Kind> {
    let words: Vec<_> =
        phrase.split_whitespace().map(|it| it.trim_end_matches(['.', ':'])).collect();
    let length = words.iter().take_while(|word| !ends_noun_phrase(word)).count();
    let (noun, before) = words[..length].split_last()?;
    let has = |choices: &[&str]| before.iter().any(|word| choices.contains(word));
    match (*noun, &words[length..]) {
        _ if has(&["not", "no"]) => None,
        ("array" | "vector", _) if has(&["cell"]) => Some(Kind::List),
        ("array" | "vector" | "matrix" | "scalar", rest) => match rest {
            _ if has(&["char", "character", "string"]) => Some(Kind::Text),
            _ if has(&["struct", "structure"]) => Some(Kind::Record),
            _ if has(&["logical", "boolean"]) => Some(Kind::Boolean),
            ["of", rest @ ..] if rest.iter().take(3).any(|word| is_not_numbers(word)) => None,
            _ => (*noun != "array" || has(&["numeric", "real"])).then_some(Kind::Number),
        },
        // A "part number" may be text.
        ("number", rest) => (rest.first() == Some(&"of") && before.is_empty()
            || matches!(before.last(), Some(&("a" | "the" | "real" | "positive" | "maximum"))))
        .then_some(Kind::Number),
        ("path", _) => has(&["file", "folder", "directory", "full"]).then_some(Kind::Text),
        ("cell", _) => before.is_empty().then_some(Kind::List),
        (noun, _) => of_noun(noun),
    }
}

fn of_noun(noun: &str) -> Option<Kind> {
    Some(match noun {
        "double" | "integer" | "numeric" | "float" | "index" | "indices" | "tolerance"
        | "factor" | "coefficient" | "coefficients" => Kind::Number,
        "logical" | "boolean" | "bool" | "true" | "false" | "true/false" => Kind::Boolean,
        "string" | "char" | "text" | "name" | "filename" | "folder" | "directory" => Kind::Text,
        "struct" => Kind::Record,
        _ => return None,
    })
}

fn is_not_numbers(word: &str) -> bool {
    matches!(
        word,
        "strings"
            | "names"
            | "characters"
            | "chars"
            | "labels"
            | "structs"
            | "objects"
            | "logicals"
            | "handles"
    )
}

fn ends_noun_phrase(word: &str) -> bool {
    let is_link = matches!(
        word,
        "of" | "with"
            | "for"
            | "to"
            | "in"
            | "on"
            | "by"
            | "from"
            | "at"
            | "as"
            | "and"
            | "that"
            | "which"
            | "where"
            | "whose"
            | "when"
            | "if"
            | "is"
            | "are"
            | "then"
            | "used"
            | "see"
    );
    is_link || word.ends_with("ing") && word != "string"
}

/// Help text in sentences, where a parameter is named as in the code or in capitals.
pub struct Prose<'a> {
    words: Vec<&'a str>,
}

impl<'a> Prose<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { words: text.split_whitespace().collect() }
    }

    /// Reads "the matrix A", and sentences such as "FNAME must be a string".
    pub fn kinds_of(&self, name: &str) -> Kinds {
        // In lower case, this one is a word of the sentence.
        let is_name = |word: &str| {
            let word = word.trim_end_matches([',', '.']);
            word.eq_ignore_ascii_case(name)
                && word != "a"
                && (word == name || !word.contains(char::is_lowercase))
        };
        let places = (0..self.words.len()).filter(|&at| is_name(self.words[at]));
        places.flat_map(|at| self.named_before(at) | self.said_after(at)).collect()
    }

    fn named_before(&self, at: usize) -> Kinds {
        match self.words[..at] {
            [.., "the" | "The", "matrix" | "vector" | "scalar" | "integer"] => Kind::Number.into(),
            [.., "the" | "The", "string"] => Kind::Text.into(),
            [.., "the" | "The", "struct"] => Kind::Record.into(),
            [.., "cell", "array"] => Kind::List.into(),
            _ => Kinds::empty(),
        }
    }

    /// Only where the name begins the sentence: "If N is a string" gives one case of several.
    fn said_after(&self, at: usize) -> Kinds {
        let is_filler = |word: &&&str| {
            matches!(**word, "The" | "the" | "optional" | "input" | "argument" | "parameter")
        };
        let before = self.words[..at].iter().rev().take(4).find(|word| !is_filler(word));
        let after = &self.words[at + 1..];
        let said = match &after[after.iter().take(1).filter(is_filler).count()..] {
            ["is", said @ ..] | ["must" | "should" | "can" | "may", "be", said @ ..] => said,
            _ => return Kinds::empty(),
        };
        match before.is_none_or(|word| word.ends_with('.')) {
            true => in_description(&said[..said.len().min(WORDS_READ)].join(" ")),
            false => Kinds::empty(),
        }
    }
}
