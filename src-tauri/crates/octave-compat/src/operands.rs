//! The kinds of literals, variables and calls.

use std::ops::Range;

use functray_matlab_syntax::{
    Class, Token,
    token::{dotted_name, items, joined, outermost, span},
};

use super::{
    edits::quoted,
    flow::{SPREAD, Summary, Walk, received},
    kind::{ARRAY, CHARS, Callee, EITHER, Kind, LIST, Part, Passed, STRING, WORDS},
};

const TEXT: u8 = STRING | CHARS | EITHER | ARRAY | LIST;

/// The validators in `functray_validator.m`.
const VALIDATORS: [&str; 17] = [
    "mustBeA",
    "mustBeColumn",
    "mustBeFile",
    "mustBeFloat",
    "mustBeFolder",
    "mustBeInRange",
    "mustBeMatrix",
    "mustBeMember",
    "mustBeNonmissing",
    "mustBeNonzeroLengthText",
    "mustBeRow",
    "mustBeScalarOrEmpty",
    "mustBeText",
    "mustBeTextScalar",
    "mustBeUnderlyingType",
    "mustBeValidVariableName",
    "mustBeVector",
];

/// What MATLAB's own function `name` returns, where that is text.
fn library_results(name: &str, arguments: &Passed) -> Passed {
    let first = arguments.at(0).only(TEXT);
    let any = |flags| arguments.positional.iter().any(|kind| kind.is(flags));
    Passed::values(match name {
        "string" => vec![first.only(ARRAY).with(STRING | LIST)],
        "char" | "num2str" | "int2str" | "mat2str" | "fileread" | "fgetl" | "blanks" => {
            vec![Kind::of(CHARS)]
        }
        "sprintf" | "upper" | "lower" | "strtrim" | "deblank" | "regexprep" => vec![first],
        "fileparts" | "strtok" => vec![first; 3],
        "strcat" | "fullfile" | "strrep" => {
            vec![if any(STRING) { Kind::of(STRING) } else { first }]
        }
        "struct" => {
            let mut fields = Kind::default();
            arguments
                .named
                .iter()
                .for_each(|(name, it)| fields.store(&Part::Field(name.into()), it));
            vec![fields]
        }
        _ => Vec::new(),
    })
}

fn literal_kind(token: &Token) -> Kind {
    let is_words = |text: String| text.len() > 1 || !text.starts_with(char::is_alphanumeric);
    Kind::of(match token.class {
        Class::Text if token.unquoted().is_some_and(is_words) => STRING | WORDS,
        Class::Text => STRING,
        Class::Chars => CHARS,
        _ => 0,
    })
}

/// A string literal, and no piece of a sentence as in Octave's `["too ", "long\n"]`.
fn is_whole_text(item: &[Token]) -> bool {
    matches!(item, [Token { class: Class::Text, text, .. }]
        if !text.starts_with("\" ") && !text.ends_with(" \"") && !text.ends_with("\\n\""))
}

/// The parentheses that `tokens` begins with, if it does.
fn call_list<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let open = tokens.first().filter(|open| open.text == "(");
    open.and_then(|open| tokens.get(..=open.reach)).unwrap_or_default()
}

impl<'a> Walk<'a> {
    /// A statement that assigns nothing. It may be the name of a script, which shares our variables.
    pub fn bare_expression(&mut self, tokens: &'a [Token<'a>]) {
        let results = self.values(tokens);
        if let [name] = tokens
            && let Some(Some(Summary { is_script: true, .. })) = self.found.asked.get(name.text)
        {
            let workspace = Passed { named: self.variables.clone(), ..Passed::default() };
            self.call(&Callee::File(name.text.into()), &workspace);
            for (name, kind) in results.named.iter() {
                let mut either = self.variables.take(name);
                either.join(kind);
                self.variables.add(name, &either.detached());
            }
        } else if self.function.is_none() && results.at(0).is(STRING) {
            self.set("ans", results.at(0));
        }
    }

    /// An expression with no binary operator outside its brackets.
    pub fn operand(&mut self, tokens: &'a [Token<'a>]) -> Passed {
        let first = &tokens[0];
        let (mut values, length) = match (first.class, first.text) {
            (_, "@") => return Passed::values(vec![self.handle(tokens)]),
            (Class::Operator, _) => {
                let signs =
                    tokens.iter().take_while(|it| it.class == Class::Operator && it.text != "@");
                self.value(&tokens[signs.count()..]);
                return Passed::default();
            }
            (Class::Name, _) => self.named(tokens),
            (Class::Open, _) => (Passed::values(vec![self.bracket(tokens)]), first.reach + 1),
            _ => (Passed::values(vec![literal_kind(first)]), 1),
        };
        let steps = tokens.get(length..).unwrap_or_default();
        for at in outermost(steps) {
            let kind = values.at(0);
            let after_dot = at > 0 && steps[at - 1].text == ".";
            let arguments = self.list(&steps[at..]);
            values = match steps[at].text {
                "(" if after_dot => Passed::values(vec![kind.any_part()]),
                "(" => {
                    if kind.is_list() {
                        self.as_cell(&tokens[..length + at]);
                        let indexed = span(&tokens[..=length + at + steps[at].reach]);
                        self.found.edits.wrap(indexed, "functray_element(", ")");
                    }
                    let mut results = self.call_handle(&kind, &arguments);
                    results.add(0, &kind.element());
                    results
                }
                "{" => Passed::values(vec![kind.part(&Part::Item); SPREAD]),
                field if after_dot => Passed::values(vec![kind.part(&Part::Field(field.into()))]),
                _ => Passed::values(vec![kind]),
            };
        }
        values
    }

    fn bracket(&mut self, tokens: &'a [Token<'a>]) -> Kind {
        let items = items(tokens);
        if tokens[0].text == "[" && items.len() > 1 && items.iter().all(|it| is_whole_text(it)) {
            return self.make_cell(&tokens[..=tokens[0].reach]);
        }
        let kinds: Vec<_> = items.iter().map(|item| self.value(item).detached()).collect();
        let mut all = Kind::default();
        for kind in &kinds {
            match tokens[0].text {
                "{" => all.store(&Part::Item, kind),
                _ => _ = all.join(kind),
            }
        }
        match all {
            _ if kinds.len() < 2 => all,
            // With an array among its items, it cannot be made a cell by a change of brackets.
            _ if all.is(ARRAY) => Kind::of(ARRAY | EITHER),
            _ if kinds.iter().any(Kind::is_list) && tokens[0].text == "[" => {
                items.iter().for_each(|item| self.as_cell(item));
                Kind::of(STRING | LIST)
            }
            _ if all.is(STRING) => Kind::of(ARRAY),
            _ => all,
        }
    }

    pub fn as_cell(&mut self, list: &[Token]) {
        self.found.edits.wrap(span(list), "functray_strings(", ")");
    }

    pub fn make_cell(&mut self, bracket: &[Token]) -> Kind {
        self.found.edits.replace(bracket[0].range(), "{");
        self.found.edits.replace(bracket[bracket.len() - 1].range(), "}");
        Kind::of(STRING | LIST)
    }

    /// The arguments or indices in the bracket that `tokens` begins with, if it does.
    pub fn list(&mut self, tokens: &'a [Token<'a>]) -> Passed {
        self.list_with(tokens, Self::value)
    }

    fn list_with(
        &mut self,
        tokens: &'a [Token<'a>],
        value: fn(&mut Self, &'a [Token<'a>]) -> Kind,
    ) -> Passed {
        let mut passed = Passed::default();
        let mut option = None;
        for mut item in items(tokens) {
            if let [name, equals, rest @ ..] = item
                && name.class == Class::Name
                && equals.text == "="
            {
                self.found.edits.replace(name.start..equals.end(), format!("'{}',", name.text));
                passed.positional.push(Kind::default());
                (option, item) = (Some(name.text.to_owned()), rest);
            }
            let kind = value(self, item).detached();
            if let Some(name) = option.take() {
                passed.named.add(&name, &kind);
            }
            if let [literal] = item {
                option = literal.unquoted();
            }
            let spreads =
                matches!(item, [.., colon, close] if (colon.text, close.text) == (":", "}"));
            passed.positional.extend(vec![kind; if spreads { SPREAD } else { 1 }]);
        }
        passed
    }

    fn handle(&mut self, tokens: &'a [Token<'a>]) -> Kind {
        let rest = &tokens[1..];
        let Some(open) = rest.first().filter(|open| open.text == "(") else {
            return self.function_named(rest).map(|(it, _)| Kind::handle(it)).unwrap_or_default();
        };
        let callee = Callee::Anonymous(tokens[0].start);
        let passed = self.facts.arguments.get(&callee).cloned().unwrap_or_default();
        let outer = self.bound.len();
        let names = items(rest).into_iter().map(|item| item[0].text).enumerate();
        self.bound.extend(names.map(|(position, name)| (name, received(&passed, position, name))));
        let results = self.values(rest.get(open.reach + 1..).unwrap_or_default());
        self.bound.truncate(outer);
        self.facts.grew |= self.facts.results.entry(callee.clone()).or_default().join(&results);
        Kind::handle(callee)
    }

    /// The values of the variable or call that `tokens` begins with, and how many tokens that is.
    fn named(&mut self, tokens: &'a [Token<'a>]) -> (Passed, usize) {
        if let Some(kind) = self.variable(tokens[0].text) {
            return (Passed::values(vec![kind]), 1);
        }
        if let [class, _, empty] = dotted_name(tokens)
            && empty.text == "empty"
            && matches!(class.text, "string" | "double" | "single" | "logical" | "char" | "cell")
        {
            let list = call_list(&tokens[3..]);
            self.list(list);
            let call = format!("functray_empty('{}'", class.text);
            self.found.edits.begin_call(span(&tokens[..3]), list, call);
            let kind = Kind::of(if class.text == "string" { STRING | LIST } else { 0 });
            return (Passed::values(vec![kind]), 3 + list.len());
        }
        let own = self.function_named(tokens);
        let (name, rest) = tokens.split_at(own.as_ref().map_or(1, |(_, length)| *length));
        let list = call_list(rest);
        let results = match own {
            Some((callee, _)) => {
                let arguments = self.list(list);
                self.call(&callee, &arguments)
            }
            None => self.library_call(name[0], list),
        };
        (results, name.len() + list.len())
    }

    /// The function of this file or source that `tokens` begins with, and the length of its name.
    fn function_named(&mut self, tokens: &'a [Token<'a>]) -> Option<(Callee, usize)> {
        let name = dotted_name(tokens);
        if let Some(&index) = self.locals.get(name.first()?.text) {
            return Some((self.local_named(index, name[0].range()), 1));
        }
        (1..=name.len().min(SPREAD)).step_by(2).find_map(|length| {
            let name = &name[..length];
            Some((self.file_named(joined(name), span(name))?, length))
        })
    }

    fn local_named(&mut self, index: usize, place: Range<usize>) -> Callee {
        self.found.locals.mention(self.syntax, index, place, self.function.is_none());
        Callee::Local(index)
    }

    fn file_named(&mut self, name: String, place: Range<usize>) -> Option<Callee> {
        let lookup = self.lookup;
        self.found.asked.entry(name.clone()).or_insert_with(|| lookup(&name)).as_ref()?;
        self.found.calls.entry(name.clone()).or_default();
        self.found.mentions.push((name.clone(), place));
        Some(Callee::File(name))
    }

    fn call(&mut self, callee: &Callee, arguments: &Passed) -> Passed {
        if let Callee::File(name) = callee {
            self.found.calls.entry(name.clone()).or_default().join(&arguments.exported());
            return (self.lookup)(name).unwrap_or_default().results;
        }
        self.facts.grew |= self.facts.arguments.entry(callee.clone()).or_default().join(arguments);
        self.facts.results.get(callee).cloned().unwrap_or_default()
    }

    fn call_handle(&mut self, handle: &Kind, arguments: &Passed) -> Passed {
        let mut results = Passed::default();
        for callee in handle.callees() {
            results.join(&self.call(&callee, arguments));
        }
        results
    }

    fn library_call(&mut self, name: Token<'a>, list: &'a [Token<'a>]) -> Passed {
        let is_validator = VALIDATORS.contains(&name.text);
        let arguments =
            self.list_with(list, if is_validator { Self::value_or_strings } else { Self::value });
        match name.text {
            "string" => {
                // Octave has no such function, so this code has no results of its own to keep.
                self.found.is_matlab = true;
                self.found.edits.replace(name.range(), "functray_string");
            }
            "mfilename" => {
                let call = format!("functray_mfilename({}", quoted(&self.file.to_string_lossy()));
                self.found.edits_if_moved.begin_call(name.range(), list, call);
            }
            "feval" | "cellfun" | "arrayfun" | "str2func" => {
                return self.indirect_call(name.text, list, arguments);
            }
            _ if is_validator => {
                self.found
                    .edits
                    .replace(name.range(), format!("functray_validator('{}')", name.text));
            }
            _ => {}
        }
        library_results(name.text, &arguments)
    }

    fn indirect_call(
        &mut self,
        through: &str,
        list: &'a [Token<'a>],
        mut arguments: Passed,
    ) -> Passed {
        let mut handle = arguments.at(0);
        if let Some([literal]) = items(list).first()
            && let Some(name) = literal.unquoted()
        {
            let place = literal.start + 1..literal.end() - 1;
            let callee = match self.locals.get(name.as_str()) {
                Some(&index) => Some(self.local_named(index, place)),
                None => self.file_named(name, place),
            };
            handle = callee.map(Kind::handle).unwrap_or_default();
        }
        let each: fn(&Kind) -> Kind = match through {
            "str2func" => return Passed::values(vec![handle]),
            "cellfun" => |cell| cell.part(&Part::Item),
            "arrayfun" => Kind::element,
            _ => Kind::clone,
        };
        arguments.positional = arguments.positional.iter().skip(1).map(each).collect();
        let results = self.call_handle(&handle, &arguments);
        if through == "feval" {
            return results;
        }
        Passed::values(vec![results.at(0).held_in(&Part::Item)])
    }
}
