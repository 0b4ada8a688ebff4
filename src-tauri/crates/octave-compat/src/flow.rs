//! Follows strings through the statements of one file, and collects the edits that they call for.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    ops::Range,
    path::Path,
};

use functray_base::Problem;
use functray_matlab_syntax::{
    Class, Function, Statement, Syntax, Token, keywords,
    token::{assignment, inside, is_bracket, items, outermost, span},
};

use super::{
    arguments::skipped_blocks,
    edits::{Edits, quoted},
    kind::{ARRAY, CHARS, Callee, Kind, LIST, Part, Passed, STRING, Variables},
    locals::Locals,
    operators::side,
};

/// How many values `list{:}` and `varargout` are taken to stand for.
pub const SPREAD: usize = 16;
/// Real code settles in three or four.
const PASSES: usize = 64;

/// How a file is called.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Given {
    pub arguments: Passed,
    /// It counts as MATLAB even if it does not show itself to be.
    pub presumed_matlab: bool,
    /// It runs as a script even if it begins with a function.
    pub evaluated: bool,
}

/// What the callers of a file need to know of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    pub results: Passed,
    pub is_script: bool,
}

#[derive(Default)]
pub struct Analysis {
    pub summary: Summary,
    pub is_class: bool,
    pub is_matlab: bool,
    /// Each name that it looked for in the source, and what it found.
    pub asked: BTreeMap<String, Option<Summary>>,
    /// What it passes to the source's other files.
    pub calls: BTreeMap<String, Passed>,
    /// Where it names those files.
    pub mentions: Vec<(String, Range<usize>)>,
    pub locals: Locals,
    /// These give it MATLAB's meaning.
    pub edits: Edits,
    /// These are needed only by a copy that runs from another folder.
    pub edits_if_moved: Edits,
    pub problems: Vec<Problem>,
}

/// What one pass leaves for the next. It only grows, so the passes end.
#[derive(Default)]
pub struct Facts<'a> {
    pub arguments: HashMap<Callee, Passed>,
    pub results: HashMap<Callee, Passed>,
    /// The variables at the end of each loop, by its offset.
    loops: HashMap<usize, Variables>,
    /// The names that are variables, by function.
    names: HashSet<(Option<usize>, &'a str)>,
    /// Global and persistent variables, and those that nested functions see.
    shared_names: HashSet<&'a str>,
    shared: Variables,
    /// Variables that are a string on some paths and a char array on others. Each gets a tag: a
    /// second variable that says which it is now.
    pub tagged: HashSet<(Option<usize>, &'a str)>,
    pub grew: bool,
}

pub struct Walk<'a> {
    pub file: &'a Path,
    pub syntax: &'a Syntax<'a>,
    pub lookup: &'a dyn Fn(&str) -> Option<Summary>,
    pub locals: HashMap<&'a str, usize>,
    pub facts: Facts<'a>,
    /// The function being walked, or none for a script.
    pub function: Option<usize>,
    pub variables: Variables,
    /// The parameters of the anonymous functions being walked.
    pub bound: Vec<(&'a str, Kind)>,
    pub depth: usize,
    blocks: Vec<Block<'a>>,
    pub found: Analysis,
}

struct Block<'a> {
    opener: Token<'a>,
    /// The variables with which a branch begins.
    entry: Variables,
    /// The variables with which the finished branches ended.
    exits: Variables,
    /// One of its branches is sure to run.
    exhaustive: bool,
}

impl Block<'_> {
    fn is_loop(&self) -> bool {
        matches!(self.opener.text, "for" | "parfor" | "while" | "do")
    }
}

pub fn tag(variable: &str) -> String {
    format!("functray_kind_of_{variable}")
}

/// A file that does not parse is left for Octave to complain of.
pub fn analyse(
    file: &Path,
    text: &str,
    given: &Given,
    lookup: &dyn Fn(&str) -> Option<Summary>,
) -> Analysis {
    let Ok(syntax) = Syntax::parse(text) else { return Analysis::default() };
    let functions = syntax.functions.iter().enumerate();
    // A file's main function is called by the file's name, like that of any other file.
    let locals = functions.filter(|(_, function)| function.header > 0 || given.evaluated);
    let mut walk = Walk {
        file,
        syntax: &syntax,
        lookup,
        locals: locals.map(|(index, function)| (function.name.as_str(), index)).collect(),
        facts: Facts::default(),
        function: None,
        variables: Variables::default(),
        bound: Vec::new(),
        depth: 0,
        blocks: Vec::new(),
        found: Analysis::default(),
    };
    walk.settle(given);
    let mut found = walk.found;
    found.is_class = syntax.is_class();
    found.locals.mark(&syntax, &mut found.edits);
    found.is_matlab = (found.is_matlab || given.presumed_matlab) && syntax.octave_only.is_none();
    if !found.is_matlab {
        (found.edits, found.locals) = Default::default();
        found.summary.results = Passed::default();
        found.calls.values_mut().for_each(|passed| *passed = Passed::default());
        found.problems = skipped_blocks(file, &syntax);
    }
    found
}

impl<'a> Walk<'a> {
    fn settle(&mut self, given: &Given) {
        let syntax = self.syntax;
        let is_script = given.evaluated || syntax.main_function().is_none();
        if !is_script {
            self.facts.arguments.insert(Callee::Local(0), given.arguments.clone());
        }
        self.find_shared_names();
        let mut order: Vec<usize> = (0..syntax.functions.len()).collect();
        for _ in 0..PASSES {
            self.found = Analysis::default();
            self.facts.grew = false;
            let results =
                if is_script { self.script(&given.arguments.named) } else { Passed::default() };
            order.iter().for_each(|&index| self.function(index));
            if !self.facts.grew {
                let main = self.facts.results.get(&Callee::Local(0)).filter(|_| !is_script);
                let results = main.unwrap_or(&results).exported();
                self.found.summary = Summary { results, is_script };
                return self.keep_backslashes();
            }
            // Arguments tend to flow down a file, and results up.
            order.reverse();
        }
        self.problem(1, "Its strings take too many steps to follow.", "Split the file.");
    }

    fn find_shared_names(&mut self) {
        let syntax = self.syntax;
        let names = |statement: &'a Statement<'a>| {
            statement
                .tokens
                .iter()
                .filter(|token| token.class == Class::Name)
                .map(|token| token.text)
        };
        let lasting = |it: &&Statement| matches!(it.keyword(), "global" | "persistent");
        self.facts.shared_names.extend(syntax.statements.iter().filter(lasting).flat_map(names));
        for nested in syntax.functions.iter().filter(|function| function.parent.is_some()) {
            let own: HashSet<_> = names(&syntax.statements[nested.header]).collect();
            let used = syntax.own_statements(nested.body.clone()).flat_map(names);
            self.facts.shared_names.extend(used.filter(|name| !own.contains(name)));
        }
    }

    /// Octave reads escapes in double quotes at once. In single quotes it does as MATLAB does in
    /// both, and leaves them to `sprintf`, `regexp` and the like.
    fn keep_backslashes(&mut self) {
        let tokens = self.syntax.statements.iter().flat_map(|statement| &statement.tokens);
        for token in tokens.filter(|token| token.class == Class::Text && token.text.contains('\\'))
        {
            let literal = quoted(&token.unquoted().unwrap_or_default());
            let transposed = self.syntax.text[token.end()..].starts_with('\'');
            self.found
                .edits
                .replace(token.range(), if transposed { format!("({literal})") } else { literal });
        }
    }

    pub fn problem(&mut self, line: usize, cause: &str, fix: &str) {
        self.found.problems.push(Problem::new(self.file, cause, fix).at(line));
    }

    fn script(&mut self, workspace: &Variables) -> Passed {
        let syntax = self.syntax;
        (self.function, self.variables) = (None, workspace.clone());
        for (name, _) in workspace.iter() {
            self.tag_before(0, name);
        }
        if !syntax.is_class() {
            syntax.own_statements(0..syntax.statements.len()).for_each(|it| self.statement(it));
        }
        Passed { named: std::mem::take(&mut self.variables), ..Passed::default() }
    }

    fn function(&mut self, index: usize) {
        let syntax = self.syntax;
        let function = &syntax.functions[index];
        (self.function, self.variables) = (Some(index), Variables::default());
        let passed = self.facts.arguments.get(&Callee::Local(index)).cloned().unwrap_or_default();
        for (position, parameter) in function.parameters.iter().enumerate() {
            self.set(parameter.name, received(&passed, position, parameter.name));
        }
        self.arguments_blocks(function, &passed);
        for parameter in &function.parameters {
            self.tag_before(function.body.start, parameter.name);
        }
        syntax.own_statements(function.body.clone()).for_each(|it| self.statement(it));
        self.leave(function, self.offset_of(function.body.end));
    }

    fn offset_of(&self, statement: usize) -> usize {
        self.syntax
            .statements
            .get(statement)
            .map_or(self.syntax.text.len(), |it| it.tokens[0].start)
    }

    fn leave(&mut self, function: &'a Function<'a>, offset: usize) {
        self.check_outputs(function, offset);
        let mut results = Passed::default();
        for &output in &function.outputs {
            let kind = self.variable(output).unwrap_or_default();
            match output {
                "varargout" => results.positional.extend(vec![kind.part(&Part::Item); SPREAD]),
                _ => results.positional.push(kind),
            }
        }
        let callee = Callee::Local(self.function.unwrap_or_default());
        self.facts.grew |= self.facts.results.entry(callee).or_default().join(&results);
    }

    fn statement(&mut self, statement: &'a Statement<'a>) {
        let keyword = statement.keyword();
        let mut tokens = statement.after_keyword();
        self.follow_blocks(statement);
        match keyword {
            "global" | "persistent" | "catch" => {
                let names = outermost(tokens).filter(|&at| tokens[at].class == Class::Name);
                return names.for_each(|at| self.set(tokens[at].text, Kind::default()));
            }
            "return" => {
                if let Some(index) = self.function {
                    self.leave(&self.syntax.functions[index], statement.tokens[0].start);
                }
            }
            "for" | "parfor" if is_bracket(tokens, "(") => tokens = inside(tokens),
            _ => {}
        }
        let Some((left, right)) = assignment(tokens) else { return self.bare_expression(tokens) };
        let targets = if is_bracket(left, "[") { items(left) } else { vec![left] };
        let values = self.values(right);
        if let ("for" | "parfor", [variable]) = (keyword, left)
            && values.at(0).is_list()
        {
            self.as_cell(right);
            // Octave's loop over a cell gives cells of one.
            let each = format!(", {0} = functray_element({0});", variable.text);
            self.found.edits.insert(span(&statement.tokens).end, each);
        }
        for (position, target) in targets.into_iter().enumerate() {
            let Some(name) = self.assign(target, values.at(position)) else { continue };
            if let Some(tagging) = self.tagging(name) {
                let text =
                    if statement.quiet { format!("; {tagging}") } else { format!(", {tagging};") };
                self.found.edits.insert(span(&statement.tokens).end, text);
            }
        }
    }

    fn follow_blocks(&mut self, statement: &'a Statement<'a>) {
        let (keyword, opener) = (statement.keyword(), statement.tokens[0]);
        if keywords::opens(keyword) {
            if let Some(last_round) = self.facts.loops.get(&opener.start) {
                self.variables.join(last_round);
            }
            let entry = self.variables.clone();
            self.blocks.push(Block {
                opener,
                entry,
                exits: Variables::default(),
                exhaustive: false,
            });
        } else if keywords::closes(keyword) {
            let Some(block) = self.blocks.pop() else { return };
            self.variables.join(&block.exits);
            if block.is_loop() {
                self.facts.loops.entry(block.opener.start).or_default().join(&self.variables);
                self.facts.grew |= block.entry.clone().join(&self.variables);
            }
            if !block.exhaustive {
                self.variables.join(&block.entry);
            }
        } else if let Some(block) = self.blocks.last_mut().filter(|_| keywords::branches(keyword)) {
            block.exits.join(&std::mem::replace(&mut self.variables, block.entry.clone()));
            block.exhaustive |= !matches!(keyword, "elseif" | "case");
        } else if matches!(keyword, "break" | "continue")
            && let Some(block) = self.blocks.iter_mut().rfind(|block| block.is_loop())
        {
            block.exits.join(&self.variables);
        }
    }

    /// Returns the variable that `target` is, or is a part of.
    fn assign(&mut self, target: &'a [Token<'a>], value: Kind) -> Option<&'a str> {
        let (name, steps) = target.split_first().filter(|(name, _)| name.class == Class::Name)?;
        let mut path = Vec::new();
        for at in outermost(steps) {
            self.list(&steps[at..]);
            match steps[at].text {
                "{" => path.push(Part::Item),
                "(" if at > 0 && steps[at - 1].text == "." => path.push(Part::Item),
                field if steps[at].class == Class::Name => path.push(Part::Field(field.into())),
                _ => {}
            }
        }
        let mut kind = self.variables.take(name.text);
        match path.as_slice() {
            [outer, inner @ ..] => kind.store(outer, &inner.iter().rfold(value, Kind::held_in)),
            [] if steps.is_empty() => kind = value,
            // `names(2) = "b"` makes a string array, unless it sets letters of a char array.
            [] if value.is(STRING) && !kind.is(CHARS | LIST) => kind = kind.with(ARRAY),
            [] => _ = kind.join(&value.contents()),
        }
        self.set(name.text, kind);
        Some(name.text)
    }

    pub fn set(&mut self, name: &'a str, kind: Kind) {
        // A nested function may have been walked before this name was known to be a variable.
        let is_new = self.facts.names.insert((self.function, name));
        if self.facts.shared_names.contains(name) {
            self.facts.grew |= self.facts.shared.add(name, &kind) | is_new;
        }
        for block in self.blocks.iter_mut().filter(|block| block.opener.text == "try") {
            block.entry.add(name, &kind);
        }
        self.variables.take(name);
        self.variables.add(name, &kind.detached());
    }

    /// The kind of `name`, if it is a variable here.
    pub fn variable(&self, name: &'a str) -> Option<Kind> {
        if let Some((_, kind)) = self.bound.iter().rfind(|(bound, _)| *bound == name) {
            return Some(kind.clone());
        }
        let mut kind = self.variables.get(name);
        if self.facts.shared_names.contains(name) {
            kind.join(&self.facts.shared.get(name));
            kind = kind.detached();
        }
        let parent =
            |function: &Option<usize>| self.syntax.functions[(*function)?].parent.map(Some);
        let mut functions = std::iter::successors(Some(self.function), parent);
        let assigned = functions.any(|function| self.facts.names.contains(&(function, name)));
        (assigned || kind != Kind::default()).then_some(kind)
    }

    fn tag_before(&mut self, statement: usize, name: &str) {
        if let Some(tagging) = self.tagging(name) {
            self.found.edits.insert(self.offset_of(statement), format!("{tagging}; "));
        }
    }

    /// The statement that brings the tag of `name` up to date, if it has one.
    fn tagging(&self, name: &str) -> Option<String> {
        let tagged = self.facts.tagged.contains(&(self.function, name));
        tagged.then(|| format!("{} = {}", tag(name), side(&self.variables.get(name).detached())))
    }
}

/// The kind of the parameter at `position`.
pub fn received(passed: &Passed, position: usize, parameter: &str) -> Kind {
    if parameter != "varargin" {
        return passed.at(position);
    }
    let mut rest = Kind::default();
    let named = passed.named.iter().map(|(_, kind)| kind);
    passed.positional.iter().skip(position).chain(named).for_each(|it| rest.store(&Part::Item, it));
    rest
}
