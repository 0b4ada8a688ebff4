//! Finds where a file means one thing in MATLAB and another in Octave.
//!
//! A double-quoted literal is in doubt unless everything that the file does with it is known to
//! treat a string and a char row alike. Nothing is rewritten on the strength of this.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    ops::Range,
};

use functray_matlab_syntax::Class;

use super::{
    code::{Code, Name, Phrase, Slot},
    library::{self, Standing},
    variables::targets,
};

#[derive(Clone, Debug, Default)]
pub struct Doubts {
    /// The first line that is in doubt.
    pub line: Option<usize>,
    /// The line of a text that the file returns. An agent gets the same either way, but code may not.
    pub returned: Option<usize>,
    /// The source's functions that a tool's string is passed on to, and in which position.
    pub passed_on: Vec<(String, usize)>,
}

/// A text on its way through the file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Text<'a> {
    holder: Holder<'a>,
    escapes: Escapes,
    /// It was passed to the tool, so it is in doubt only where it is plainly treated as one or the other.
    is_argument: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder<'a> {
    None,
    Field(&'a str),
    CellOrStruct,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Escapes {
    None,
    /// Only `\n`, `\t` and `\r`, which formats, patterns and delimiters read as Octave's parser does.
    Blanks,
    Others,
}

type Variable<'a> = (Option<usize>, &'a str);

struct Search<'c, 'a> {
    code: &'c Code<'a>,
    is_in_source: &'c dyn Fn(&str) -> bool,
    /// The phrase and token of each use.
    uses: HashMap<Variable<'a>, Vec<(usize, usize)>>,
    calls: HashMap<usize, Vec<(usize, usize)>>,
    followed: HashSet<(Variable<'a>, Text<'a>)>,
    waiting: Vec<(usize, Range<usize>, Text<'a>)>,
    found: Doubts,
}

/// `string_positions` are those of the main function's parameters that MATLAB would pass strings.
pub fn find(
    code: &Code,
    string_positions: &BTreeSet<usize>,
    is_in_source: &dyn Fn(&str) -> bool,
) -> Doubts {
    let mut search = Search {
        code,
        is_in_source,
        uses: HashMap::new(),
        calls: HashMap::new(),
        followed: HashSet::new(),
        waiting: Vec::new(),
        found: Doubts::default(),
    };
    code.phrases.iter().enumerate().for_each(|(number, phrase)| search.index(number, phrase));
    for &position in string_positions.iter().filter(|_| !code.is_script) {
        let text = Text { holder: Holder::None, escapes: Escapes::None, is_argument: true };
        search.pass(0, position, text);
    }
    while let Some((number, run, text)) = search.waiting.pop() {
        let line = code.phrases[number].tokens[run.start].line;
        if !search.agrees(number, run, text) {
            search.doubt(line);
        }
    }
    search.found
}

fn escapes(literal: &str) -> Escapes {
    if !literal.contains('\\') {
        Escapes::None
    } else if literal.split('\\').skip(1).all(|rest| rest.starts_with(['n', 't', 'r'])) {
        Escapes::Blanks
    } else {
        Escapes::Others
    }
}

impl<'a> Search<'_, 'a> {
    fn doubt(&mut self, line: usize) {
        self.found.line = Some(self.found.line.map_or(line, |first| first.min(line)));
    }

    fn index(&mut self, number: usize, phrase: &Phrase<'a>) {
        let assigned = phrase.assignment.map_or(Vec::new(), |(left, _)| targets(left));
        for (at, token) in phrase.tokens.iter().enumerate() {
            let is_target =
                || assigned.iter().any(|it| it.len() == 1 && it[0].start == token.start);
            match phrase.names[at] {
                Some(Name::Variable) if !is_target() => {
                    self.uses.entry((phrase.scope, token.text)).or_default().push((number, at));
                }
                Some(Name::Local(index)) => self.calls.entry(index).or_default().push((number, at)),
                None if token.class == Class::Text => {
                    let escapes = escapes(token.text);
                    let text = Text { holder: Holder::None, escapes, is_argument: false };
                    self.waiting.push((number, at..at + 1, text));
                }
                None if phrase.is_option_name(at) => self.doubt(token.line),
                _ => {}
            }
        }
    }

    /// Whether what is directly done with these tokens' value is the same in both languages. Where
    /// it goes on from there is left waiting.
    fn agrees(&mut self, number: usize, run: Range<usize>, text: Text<'a>) -> bool {
        let phrase = &self.code.phrases[number];
        let is_plain = text.escapes == Escapes::None;
        if let Some(slot) = phrase.slot_filled_by(&run) {
            let bracket = slot.open..slot.open + phrase.tokens[slot.open].reach + 1;
            let holder = match phrase.text_at(slot.open) {
                "(" if phrase.text_before(slot.open) == "." => return is_plain,
                _ if phrase.is_applied(slot.open) => {
                    return self.is_taken(number, slot, run.start, text);
                }
                "(" => text.holder,
                "{" => Holder::CellOrStruct,
                _ => return false,
            };
            self.waiting.push((number, bracket, Text { holder, ..text }));
            return true;
        }
        // As with a literal, only a number beside it makes a `+` look like Octave's arithmetic.
        let joins = |plus: usize, other: usize| {
            phrase.text_at(plus) == "+"
                && phrase.tokens.get(other).is_some_and(|it| it.class != Class::Number)
        };
        if text.is_argument
            && (joins(run.end, run.end + 1) || run.start > 1 && joins(run.start - 1, run.start - 2))
        {
            return true;
        }
        if run.len() == phrase.tokens.len() || phrase.is_command() {
            return is_plain && matches!(phrase.keyword, "" | "switch" | "case");
        }
        let is_assigned =
            |(left, right): &(&[_], &[_])| left.len() + 1 == run.start && right.len() == run.len();
        let Some((left, _)) = phrase.assignment.filter(is_assigned) else { return false };
        let holder = match left {
            _ if !phrase.keyword.is_empty() => return false,
            [_] => text.holder,
            [_, dot, field] if dot.text == "." && text.holder == Holder::None => {
                Holder::Field(field.text)
            }
            [name, .., last] if name.class == Class::Name && last.text != ")" => {
                Holder::CellOrStruct
            }
            _ => return false,
        };
        self.keep(
            phrase.function,
            phrase.scope,
            left[0].text,
            Text { holder, ..text },
            left[0].line,
        );
        true
    }

    /// Whether the function that is given the text, from `start` in this slot, treats both kinds alike.
    fn is_taken(&mut self, number: usize, slot: Slot, start: usize, text: Text<'a>) -> bool {
        let phrase = &self.code.phrases[number];
        let Some(at) = phrase.name_before(slot.open) else { return text.is_argument };
        let name = phrase.full_name(at);
        match phrase.names[at] {
            Some(Name::Local(index)) => return self.pass(index, slot.position, text),
            Some(Name::Outside) if !(self.is_in_source)(&name) => {}
            Some(Name::Outside) if text.is_argument && text.holder == Holder::None => {
                self.found.passed_on.push((name, slot.position));
                return true;
            }
            _ => return text.is_argument,
        }

        let is_format = match name.as_str() {
            "sprintf" => slot.position == 0,
            // A file, an identifier or a condition may come first.
            "fprintf" | "error" | "warning" | "assert" => {
                slot.position == 0
                    || slot.position == 1 && !phrase.text_at(slot.open + 1).contains('%')
            }
            "strsplit" | "strjoin" | "regexp" | "regexpi" | "regexprep" => slot.position > 0,
            _ => false,
        };
        let mut text = text;
        if is_format && text.escapes == Escapes::Blanks {
            text.escapes = Escapes::None;
        }
        let is_held = text.holder != Holder::None;
        let known = library::known(&name);
        let holder = match name.as_str() {
            "struct" if slot.position % 2 == 1 => match phrase.tokens[start - 2] {
                key if !is_held && key.unquoted().is_some() => {
                    Holder::Field(key.text.trim_matches(['"', '\'']))
                }
                _ => Holder::CellOrStruct,
            },
            "struct" | "disp" | "char" | "isequal" => return text.escapes == Escapes::None,
            "numel" | "length" | "size" | "isempty" | "isstruct" | "fieldnames" | "isfield"
                if is_held =>
            {
                return true;
            }
            _ if slot.position >= known.text_from => {
                return text.escapes == Escapes::None
                    && (!is_held || known.standing == Standing::NeedsText);
            }
            "sprintf" | "upper" | "lower" | "strtrim" | "deblank" | "regexprep" | "strrep"
            | "fullfile"
                if !is_held =>
            {
                Holder::None
            }
            _ => return false,
        };
        let call = at..slot.open + phrase.tokens[slot.open].reach + 1;
        self.waiting.push((number, call, Text { holder, ..text }));
        true
    }

    /// Follows a text into a function of this file, if it has a parameter of its own there.
    fn pass(&mut self, index: usize, position: usize, text: Text<'a>) -> bool {
        let function = &self.code.syntax.functions[index];
        let Some(parameter) = function.parameters.get(position).filter(|it| it.name != "varargin")
        else {
            return text.is_argument;
        };
        let line = self.code.syntax.statements[function.header].line();
        self.keep(Some(index), self.code.scope_of(index), parameter.name, text, line);
        true
    }

    /// Follows a text to each use of the variable that is given it on `line`.
    fn keep(
        &mut self,
        function: Option<usize>,
        scope: Option<usize>,
        name: &'a str,
        text: Text<'a>,
        line: usize,
    ) {
        if !self.followed.insert(((scope, name), text)) {
            return;
        }
        for (number, at) in self.uses.get(&(scope, name)).cloned().unwrap_or_default() {
            self.follow_use(number, at, text);
        }
        let is_output = |index: &usize| self.code.syntax.functions[*index].outputs.contains(&name);
        match function {
            Some(index) if !is_output(&index) => {}
            Some(index) if index > 0 || self.code.is_script => {
                for (number, at) in self.calls.get(&index).cloned().unwrap_or_default() {
                    let run = at..self.code.phrases[number].end_of_chain(at);
                    self.waiting.push((number, run, text));
                }
            }
            _ if text.escapes != Escapes::None => self.doubt(line),
            _ if text.is_argument => {}
            _ => self.found.returned = self.found.returned.or(Some(line)),
        }
    }

    fn follow_use(&mut self, number: usize, at: usize, text: Text<'a>) {
        let phrase = &self.code.phrases[number];
        let run = at..phrase.end_of_chain(at);
        let steps = &phrase.tokens[at + 1..run.end];
        let is_other_field = |field| matches!(steps, [dot, other, ..] if dot.text == "." && other.class == Class::Name && other.text != field);
        match text.holder {
            _ if steps.is_empty() => self.waiting.push((number, run, text)),
            Holder::Field(field) if is_other_field(field) => {}
            Holder::None => self.doubt(steps[0].line),
            _ if phrase.text_at(run.end) == "=" && phrase.text_at(at + 2) == "(" => {}
            _ if steps[steps.len() - 1].text == ")" => self.doubt(steps[0].line),
            _ if phrase.text_at(run.end) == "=" => {}
            _ => self.waiting.push((number, run, Text { holder: Holder::None, ..text })),
        }
    }
}
