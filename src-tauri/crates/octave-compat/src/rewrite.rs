//! The edits of one file. Each looks only at its own statement.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    path::Path,
    sync::Arc,
};

use functray_base::Problem;
use functray_matlab_syntax::{
    Class, Syntax, Token, keywords,
    token::{items, outermost, span, split},
};

use super::{
    Dialect, arguments,
    code::{Code, Name, Phrase, prefixes},
    doubt::{self, Doubts},
    edits::{Edits, quoted},
    library,
    locals::Locals,
};

/// All that a file's rewrite depends on, besides its text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Surroundings {
    pub dialect: Option<Dialect>,
    /// The source's functions that it names, and whether each can be handed strings.
    pub callees: BTreeMap<String, bool>,
    pub members: Arc<Members>,
    pub string_positions: BTreeSet<usize>,
    /// The variables of evaluated code.
    pub workspace: Option<Vec<String>>,
}

/// Those of the source's classes, which are not adapted and so must be given text.
#[derive(Debug, Default, PartialEq)]
pub struct Members {
    pub methods: BTreeSet<String>,
    pub properties: BTreeSet<String>,
}

#[derive(Default)]
pub struct Rewrite {
    /// These give a MATLAB file MATLAB's meaning.
    pub for_meaning: Edits,
    /// These are needed where the code may meet a string.
    pub for_strings: Edits,
    /// These are needed only by a copy, since it has another name and folder.
    pub for_copy: Edits,
    /// Where it names the source's other files.
    pub mentions: Vec<Mention>,
    pub locals: Locals,
    pub makes_strings: bool,
    pub doubts: Doubts,
    pub problems: Vec<Problem>,
}

pub struct Mention {
    pub name: String,
    pub place: Range<usize>,
}

pub struct Rewriter<'c, 'a> {
    pub file: &'c Path,
    code: &'c Code<'a>,
    pub around: &'c Surroundings,
    pub made: Rewrite,
}

/// A file that does not parse is left for Octave to complain of.
pub fn rewrite(file: &Path, text: &str, around: &Surroundings) -> Rewrite {
    let Ok(syntax) = Syntax::parse(text) else { return Rewrite::default() };
    let code = Code::new(&syntax, around.workspace.as_deref());
    let mut rewriter = Rewriter { file, code: &code, around, made: Rewrite::default() };
    code.phrases.iter().for_each(|phrase| rewriter.phrase(phrase));
    rewriter.switches();
    let mut made = rewriter.made;
    if around.dialect == Some(Dialect::Octave) {
        let problems = arguments::skipped_blocks(file, &syntax);
        return Rewrite {
            for_copy: made.for_copy,
            mentions: made.mentions,
            problems,
            ..Rewrite::default()
        };
    }

    let is_in_source = |name: &str| prefixes(name).any(|it| around.callees.contains_key(it));
    let found = doubt::find(&code, &around.string_positions, &is_in_source);
    made.doubts = Doubts { line: found.line.into_iter().chain(made.doubts.line).min(), ..found };
    if around.dialect == Some(Dialect::Matlab) {
        arguments::adapt(file, &syntax, &mut made);
    } else {
        made.for_meaning = Edits::default();
        made.makes_strings = false;
    }
    // Octave would not find these functions, so they can have no meaning but MATLAB's.
    if code.is_script && !syntax.is_class() {
        made.locals.mark(&syntax, &mut made.for_meaning);
    }
    made
}

/// Whether an expression's value may be, or hold, a string.
pub fn may_hold_string(tokens: &[Token]) -> bool {
    // These bind more loosely than `+`, and give logicals, ranges and handles.
    let decides = |at: usize| {
        matches!(
            tokens[at].text,
            "==" | "~=" | "<" | "<=" | ">" | ">=" | "&&" | "||" | "&" | "|" | ":" | "@"
        )
    };
    let may_be_one = |term: &[Token]| {
        let is_arithmetic =
            |at: usize| term[at].class == Class::Operator && !matches!(term[at].text, "." | "=");
        term.iter().any(|token| matches!(token.class, Class::Name | Class::Text))
            && !outermost(term).any(is_arithmetic)
    };
    !outermost(tokens).any(decides)
        && split(tokens, |token| token.text == "+").into_iter().any(may_be_one)
}

pub fn is_string_literal(tokens: &[Token]) -> bool {
    matches!(tokens, [only] if only.class == Class::Text)
}

impl<'a> Rewriter<'_, 'a> {
    fn phrase(&mut self, phrase: &Phrase<'a>) {
        let assigned = phrase.assignment;
        for (at, token) in phrase.tokens.iter().enumerate() {
            match phrase.names[at] {
                Some(Name::Outside) => self.outside_name(phrase, at),
                Some(Name::Local(index)) => {
                    let in_script = phrase.function.is_none();
                    self.made.locals.mention(
                        self.code.syntax,
                        index,
                        unquoted_place(token),
                        in_script,
                    );
                }
                Some(Name::Variable) => {
                    self.variable(phrase, at, assigned.is_some_and(|(left, _)| at < left.len()));
                }
                None if token.class == Class::Text => self.literal(phrase, at),
                None if phrase.is_option_name(at) => {
                    let place = token.start..phrase.tokens[at + 1].end();
                    self.made.for_meaning.replace(place, format!("'{}',", token.text));
                }
                None if token.text == "(" && phrase.text_before(at) == "." => {
                    let list = phrase.parentheses(at);
                    if items(list).into_iter().any(may_hold_string) {
                        self.made.for_strings.replace(token.range(), "(char(");
                        self.made.for_strings.replace(list[list.len() - 1].range(), "))");
                    }
                }
                None => {}
            }
        }
        match (phrase.keyword, assigned) {
            ("for" | "parfor", Some(([variable], values))) => self.for_loop(variable, values),
            ("", Some((target, value))) => self.property(target, value),
            _ => {}
        }
    }

    /// The library function that the parenthesis at `open` calls.
    fn library_call(&self, phrase: &Phrase, open: usize) -> Option<String> {
        let at = phrase.name_before(open).filter(|&at| phrase.names[at] == Some(Name::Outside))?;
        let name = phrase.full_name(at);
        self.callee(&name).is_none().then_some(name)
    }

    pub fn callee<'n>(&self, name: &'n str) -> Option<(&'n str, bool)> {
        prefixes(name).find_map(|prefix| Some((prefix, *self.around.callees.get(prefix)?)))
    }

    /// Whether the literal at `at` would at once be turned into text, so that no string need be made.
    fn is_only_text(&self, phrase: &Phrase, at: usize) -> bool {
        let mut run = at..at + 1;
        while let Some(slot) = phrase.slot_filled_by(&run) {
            if let Some(name) = self.library_call(phrase, slot.open) {
                let holds_values = matches!(name.as_str(), "feval" | "containers.Map");
                let is_field = name == "struct" && slot.position % 2 == 0;
                let is_shown = name == "disp" && run.len() == 1;
                return is_field
                    || is_shown
                    || !holds_values && slot.position >= library::known(&name).text_from;
            } else if phrase.text_at(slot.open) != "{" || phrase.is_applied(slot.open) {
                return phrase.text_before(slot.open) == ".";
            }
            run = slot.open..slot.open + phrase.tokens[slot.open].reach + 1;
        }
        phrase.is_command() || phrase.keyword == "case" && run.len() == phrase.tokens.len()
    }

    fn literal(&mut self, phrase: &Phrase, at: usize) {
        let token = phrase.tokens[at];
        let chars = quoted(&token.unquoted().unwrap_or_default());
        // A keyword may touch the quote.
        let space = if at == 0 && !phrase.keyword.is_empty() { " " } else { "" };
        if !self.is_only_text(phrase, at) {
            self.made.makes_strings = true;
            self.made
                .for_meaning
                .replace(token.range(), format!("{space}functray_string({chars})"));
        } else if token.text.contains('\\') {
            // Octave reads escapes in double quotes at once. In single quotes it does as MATLAB does
            // in both, and leaves them to `sprintf`, `regexp` and the like.
            self.made.for_meaning.replace(token.range(), format!("{space}{chars}"));
        }
    }

    fn for_loop(&mut self, variable: &Token, values: &[Token]) {
        let statements = &self.code.syntax.statements;
        let header = statements.partition_point(|it| it.tokens[0].start <= variable.start) - 1;
        let is_listed = outermost(values).any(|at| values[at].class == Class::Separator);
        if may_hold_string(values) && !is_listed {
            let edits = &mut self.made.for_strings;
            edits.wrap(span(values), "functray_columns(", ")");
            let unpack = format!(
                ", if isfield({0}, 'functray_column'), {0} = {0}.functray_column; end;",
                variable.text
            );
            edits.insert(span(&statements[header].tokens).end, unpack);
        }
    }

    /// Octave's `switch` compares sizes first, so both sides must be text.
    fn switches(&mut self) {
        // Each open block's first statement, and whether it has a `case` that is no number.
        let mut blocks: Vec<(&[Token], bool)> = Vec::new();
        let mut as_text = |tokens: &[Token]| {
            if may_hold_string(tokens) {
                self.made.for_strings.wrap(span(tokens), " functray_text(", "){1}");
            }
        };
        for statement in &self.code.syntax.statements {
            let tokens = statement.after_keyword();
            match statement.keyword() {
                "case" => {
                    let is_text = |token: &Token| {
                        matches!(token.class, Class::Name | Class::Text | Class::Chars)
                    };
                    if let Some((_, has_text)) = blocks.last_mut() {
                        *has_text |= tokens.iter().any(is_text);
                    }
                    if !is_string_literal(tokens) {
                        as_text(tokens);
                    }
                }
                keyword if keywords::opens(keyword) => blocks.push((tokens, false)),
                keyword if keywords::closes(keyword) => {
                    if let Some((subject, true)) = blocks.pop() {
                        as_text(subject);
                    }
                }
                _ => {}
            }
        }
    }
}

/// The bytes of a name, without any quotes around it.
pub fn unquoted_place(token: &Token) -> Range<usize> {
    if token.class == Class::Name { token.range() } else { token.start + 1..token.end() - 1 }
}
