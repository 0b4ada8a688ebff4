//! The edits at calls: they keep strings from code that knows none, and put the runtime's functions
//! in place of those that Octave lacks.

use std::ops::Range;

use functray_matlab_syntax::{
    Class, Token,
    token::{items, outermost, span},
};

use super::{
    Dialect,
    code::{Name, Phrase},
    edits::{Edits, quoted},
    library::{self, Standing},
    rewrite::{Mention, Rewriter, is_string_literal, may_hold_string, unquoted_place},
    survey::is_supplied,
};

/// Passes all that is in these parentheses through a function that gives a cell of values.
fn filter_list(edits: &mut Edits, list: &[Token], opening: &str) {
    let indexes = |item: &&[Token]| {
        outermost(item).any(|at| item[at].text == "end")
            || matches!(item, [colon] if colon.text == ":")
    };
    if let [open, .., close] = list
        && !items(list).iter().any(indexes)
    {
        edits.replace(open.range(), format!("({opening}"));
        edits.replace(close.range(), "){:})");
    }
}

impl Rewriter<'_, '_> {
    pub fn outside_name(&mut self, phrase: &Phrase, at: usize) {
        let token = &phrase.tokens[at];
        let name = phrase.full_name(at);
        let callee = self.callee(&name);
        let length = match callee {
            _ if token.class != Class::Name => 1,
            Some((own, _)) => 1 + 2 * own.matches('.').count(),
            None => 1 + 2 * name.matches('.').count(),
        };
        let place = match token.class {
            Class::Name => span(&phrase.tokens[at..at + length]),
            _ => unquoted_place(token),
        };
        let needs_text = match callee {
            Some((own, takes_strings)) => {
                self.made.mentions.push(Mention { name: own.to_owned(), place: place.clone() });
                !takes_strings
            }
            None => {
                self.library_name(phrase, at, &name, place.clone(), phrase.parentheses(at + length))
            }
        };
        let list = phrase.parentheses(at + length);
        let is_given_strings = |item: &[Token]| {
            may_hold_string(item) && !(is_string_literal(item) && callee.is_none())
        };
        if needs_text && phrase.text_before(at) == "@" {
            self.made.for_strings.replace(phrase.tokens[at - 1].range(), "functray_handle(@");
            self.made.for_strings.insert(place.end, ")");
        } else if needs_text && items(list).into_iter().any(is_given_strings) {
            filter_list(&mut self.made.for_strings, list, "functray_text(");
        }
    }

    /// Returns whether the function must be given text.
    fn library_name(
        &mut self,
        phrase: &Phrase,
        at: usize,
        name: &str,
        place: Range<usize>,
        list: &[Token],
    ) -> bool {
        let made = &mut self.made;
        let is_called = phrase.tokens[at].class == Class::Name && phrase.text_before(at) != "@";
        let first = items(list).first().copied().unwrap_or_default();
        // Code that is known to be MATLAB's must not run other code that was not adapted.
        let guards = match self.around.dialect {
            Some(Dialect::Matlab) => &mut made.for_meaning,
            _ => &mut made.for_strings,
        };
        match name {
            "mfilename" if is_called => {
                let call = format!("functray_mfilename({}", quoted(&self.file.to_string_lossy()));
                made.for_copy.begin_call(place, list, call);
            }
            "containers.Map" | "inputParser" => {
                let own = if name == "inputParser" { "functray_parser" } else { "functray_map" };
                // Later code may bring strings to what evaluated code makes.
                let edits = if self.around.workspace.is_some() {
                    &mut made.for_meaning
                } else {
                    &mut made.for_strings
                };
                edits.replace(place, own);
            }
            "feval" | "str2func" => match phrase.names.get(at + 2).filter(|_| !list.is_empty()) {
                Some(Some(Name::Outside)) if first.len() == 1 && first[0].class != Class::Name => {
                    let called = phrase.full_name(at + 2);
                    return self.callee(&called).map_or_else(
                        || library::known(&called).standing == Standing::NeedsText,
                        |(_, takes_strings)| !takes_strings,
                    );
                }
                Some(Some(Name::Local(_))) if first.len() == 1 => {}
                _ if first.first().is_some_and(|it| it.text == "@") => {}
                _ => filter_list(guards, list, "functray_call("),
            },
            "eval" | "evalc" | "evalin" => filter_list(guards, list, "functray_code("),
            "run" if at == 0 && phrase.is_command() => {
                let script = &phrase.tokens[1];
                let path = quoted(&script.unquoted().unwrap_or_else(|| script.text.to_owned()));
                guards.replace(place, format!("functray_script({path}); run"));
            }
            "run" => filter_list(guards, list, "functray_script("),
            _ if is_called
                && let Some(class) =
                    name.strip_suffix(".empty").filter(|it| library::is_basic_class(it)) =>
            {
                made.makes_strings |= class == "string";
                made.doubts.line.get_or_insert(phrase.tokens[at].line);
                made.for_meaning.begin_call(place, list, format!("functray_empty('{class}'"));
            }
            _ => return self.supply(phrase, at, name, place),
        }
        false
    }

    /// Puts the runtime's version of a function in its place, or returns whether it must be given text.
    fn supply(&mut self, phrase: &Phrase, at: usize, name: &str, place: Range<usize>) -> bool {
        let made = &mut self.made;
        let standing = library::known(name).standing;
        let edits = match standing {
            Standing::Missing if is_supplied(phrase, at) => {
                made.makes_strings |= library::makes_strings(name);
                &mut made.for_meaning
            }
            Standing::Replaced if name == "func2str" => &mut made.for_copy,
            Standing::Replaced
                if name != "disp" && self.around.dialect == Some(Dialect::Matlab) =>
            {
                &mut made.for_meaning
            }
            Standing::Replaced if !phrase.is_command() => &mut made.for_strings,
            _ => return standing == Standing::NeedsText,
        };
        edits.replace(place, library::supplied_name(name));
        false
    }

    /// A variable may be an object, whose methods and indices must be given text.
    pub fn variable(&mut self, phrase: &Phrase, at: usize, is_target: bool) {
        let chain = &phrase.tokens[at..phrase.end_of_chain(at)];
        for open in outermost(chain).filter(|&step| chain[step].text == "(").map(|step| at + step) {
            let (member, list) = (phrase.text_before(open), phrase.parentheses(open));
            let arguments = items(list);
            let is_method =
                open > at + 1 && !is_target && self.around.members.methods.contains(member);
            let is_given_strings = arguments.iter().any(|it| is_string_literal(it))
                || is_method && arguments.iter().any(|it| may_hold_string(it));
            let takes_strings =
                open > at + 1 && library::known(member).standing == Standing::TakesStrings;
            if is_given_strings && member != "." && (is_method || !takes_strings) {
                let opening = format!("functray_text_if(isobject({}), ", chain[0].text);
                filter_list(&mut self.made.for_strings, list, &opening);
            }
        }
    }

    /// An object's property must be given text too.
    pub fn property(&mut self, target: &[Token], value: &[Token]) {
        let [root, .., dot, field] = target else { return };
        let is_property = self.around.members.properties.contains(field.text);
        if dot.text == "." && (is_string_literal(value) || is_property && may_hold_string(value)) {
            let opening =
                format!("functray_text_if(exist('{0}', 'var') && isobject({0}), ", root.text);
            self.made.for_strings.wrap(span(value), opening, "){1}");
        }
    }
}
