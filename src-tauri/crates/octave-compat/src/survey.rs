//! What can be told of a file by itself, before it is known what its names call.

use std::collections::BTreeSet;

use functray_matlab_syntax::{Class, Syntax, Token};

use super::{
    code::{Code, Name, Phrase},
    dialect::Signs,
    library::{self, Standing},
};

#[derive(Debug, Default)]
pub struct Survey {
    /// Every function that it names and does not define, with any dots.
    pub names: BTreeSet<String>,
    /// Those of them that show a dialect, unless the source has a function of that name.
    telling_names: BTreeSet<String>,
    signs: Signs,
    /// It asks whether a function of MATLAB's exists, so a call of one shows nothing.
    checks_before_calling: bool,
    pub is_script: bool,
    pub is_class: bool,
    /// It only assigns numbers and char rows. Such files can be huge, and are not read twice.
    pub is_data: bool,
    /// The line of a comparison such as `text == "\n"`, which MATLAB code has no use for.
    pub compares_with_escape: Option<usize>,
    pub has_persistent_variables: bool,
    pub functions: Vec<String>,
    pub properties: Vec<String>,
}

impl Survey {
    /// A file that does not parse is left for Octave to complain of.
    pub fn of(text: &str, workspace: Option<&[String]>) -> Self {
        let Ok(syntax) = Syntax::parse(text) else { return Self::default() };
        let code = Code::new(&syntax, workspace);
        let has_arguments_block = syntax.statements.iter().any(|it| it.keyword() == "arguments");
        let mut survey = Self {
            is_script: code.is_script && !syntax.is_class(),
            is_class: syntax.is_class(),
            is_data: !has_arguments_block && code.phrases.iter().all(is_data),
            functions: syntax.functions.iter().map(|function| function.name.clone()).collect(),
            has_persistent_variables: code.phrases.iter().any(|it| it.keyword == "persistent"),
            properties: properties(&syntax),
            ..Self::default()
        };
        survey.signs.octave_syntax = syntax.octave_only.is_some();
        survey.signs.arguments_block = has_arguments_block;
        for phrase in &code.phrases {
            (0..phrase.tokens.len()).for_each(|at| survey.note(phrase, at));
        }
        survey
    }

    pub fn signs(&self, is_in_source: impl Fn(&str) -> bool) -> Signs {
        let mut signs = self.signs;
        for name in self.telling_names.iter().filter(|name| !is_in_source(name)) {
            let is_octaves = library::is_only_in_octave(name);
            signs.octave_usage |= is_octaves;
            signs.matlab_usage |= !is_octaves && !self.checks_before_calling;
        }
        signs
    }

    fn note(&mut self, phrase: &Phrase, at: usize) {
        let token = &phrase.tokens[at];
        self.signs.portable |= asks_for_octave(phrase, at);
        self.checks_before_calling |= asks_for_function(phrase, at);
        self.signs.matlab_usage |= joins_words(phrase, at)
            || phrase.is_option_name(at) && token.text.starts_with(char::is_uppercase);
        if matches!(token.text, r#""\n""# | r#""\t""# | r#""\r""# | r#""\0""#)
            && [phrase.text_before(at), phrase.text_at(at + 1)]
                .iter()
                .any(|it| matches!(*it, "==" | "~="))
        {
            self.compares_with_escape.get_or_insert(token.line);
        }
        if phrase.names[at] != Some(Name::Outside) {
            return;
        }
        let name = phrase.full_name(at);
        let is_called = phrase.text_at(at + 1) == "(" || at == 0 && phrase.is_command();
        let is_telling = match name.strip_suffix(".empty") {
            Some(class) => library::is_basic_class(class),
            None if library::is_only_in_octave(&name) => is_called && !phrase.is_open,
            None => library::known(&name).standing == Standing::Missing && is_supplied(phrase, at),
        };
        if is_telling {
            self.telling_names.insert(name.clone());
        }
        self.names.insert(name);
    }
}

fn is_data(phrase: &Phrase) -> bool {
    let Some((target, value)) = phrase.assignment else { return false };
    target.iter().all(|token| token.class == Class::Name || token.text == ".")
        && value.iter().all(|token| !matches!(token.class, Class::Name | Class::Text))
}

/// Whether a name such as `count` is the function, and no variable that was loaded from a file.
pub fn is_supplied(phrase: &Phrase, at: usize) -> bool {
    let is_text = |token: &Token| matches!(token.class, Class::Text | Class::Chars);
    let name = phrase.full_name(at);
    let arguments = phrase.parentheses(at + 1);
    if phrase.keyword == "arguments" || phrase.text_before(at) == "@" || is_text(&phrase.tokens[at])
    {
        true
    } else if arguments.is_empty() {
        !phrase.is_open && matches!(name.as_str(), "missing" | "strings")
    } else {
        let may_be_variable =
            matches!(name.as_str(), "count" | "matches" | "pad" | "split" | "strip");
        !(phrase.is_open && may_be_variable) || arguments.iter().any(is_text)
    }
}

/// Whether the token is part of a test such as `exist('OCTAVE_VERSION')`.
fn asks_for_octave(phrase: &Phrase, at: usize) -> bool {
    let token = &phrase.tokens[at];
    let name = match phrase.names[at] {
        Some(Name::Outside) => token.text,
        _ if token.class != Class::Name && phrase.text_before(at) == "(" => {
            token.text.trim_matches(['"', '\''])
        }
        _ => return false,
    };
    ["OCTAVE_VERSION", "octave", "isoctave", "is_octave"]
        .iter()
        .any(|it| it.eq_ignore_ascii_case(name))
}

/// Whether the token is the name in a test such as `exist('string')`.
fn asks_for_function(phrase: &Phrase, at: usize) -> bool {
    let is_missing = |name: String| library::known(&name).standing == Standing::Missing;
    let is_of_variable = phrase.text_at(at + 2).contains("var");
    at >= 2
        && phrase.text_at(at - 2) == "exist"
        && !is_of_variable
        && phrase.tokens[at].unquoted().is_some_and(is_missing)
}

/// Whether the token is a literal that a `+` can only be meant to join to other text, unlike those
/// of Octave's `"0" + digit` and `"abc" + 1`.
fn joins_words(phrase: &Phrase, at: usize) -> bool {
    let tokens = phrase.tokens;
    if tokens[at].class != Class::Text {
        return false;
    }
    let text = tokens[at].unquoted().unwrap_or_default();
    let is_words = text.len() > 1 || !text.starts_with(char::is_alphanumeric);
    let is_label =
        text.len() > 1 && (text.ends_with([' ', ':', '=', '_', '#']) || text.starts_with(' '));
    let joins = |other: &Token| match other.class {
        Class::Text => true,
        Class::Number => is_label,
        _ => is_words,
    };
    let before =
        at.checked_sub(2).filter(|&it| tokens[it + 1].text == "+" && tokens[it].ends_operand());
    let after = Some(at + 2).filter(|_| phrase.text_at(at + 1) == "+");
    before.into_iter().chain(after).filter_map(|other| tokens.get(other)).any(joins)
}

fn properties(syntax: &Syntax) -> Vec<String> {
    let mut block = "";
    let mut names = Vec::new();
    for statement in syntax.own_statements(0..syntax.statements.len()).filter(|_| syntax.is_class())
    {
        match statement.keyword() {
            "" if block == "properties" => names.push(statement.tokens[0].text.to_owned()),
            "" => {}
            keyword => block = keyword,
        }
    }
    names
}
