//! Adapts evaluated code and scripts, which share the base workspace.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use functray_base::Problem;
use functray_matlab_syntax::{Class, Syntax};

use super::{
    Adaptation, Adapter, Dialect,
    copies::{self, Copied},
    dialect::unanimous,
    lookup::Lookup,
    reach::Files,
};

#[derive(Clone, Default)]
pub struct Workspace {
    adapter: Adapter,
    /// Some evaluation may have left a string in a variable.
    has_strings: bool,
    /// The last one was Octave code that was shown variables as text.
    has_lent: bool,
    /// The functions that evaluated MATLAB code has defined.
    functions: BTreeSet<String>,
}

#[derive(Clone, Copy, Default)]
pub struct Evaluation<'a> {
    pub code: &'a str,
    /// The file that the code was read from.
    pub script: Option<&'a Path>,
    /// Where names are looked up, from the current folder on.
    pub folders: &'a [PathBuf],
    /// The names of the base workspace's variables.
    pub variables: &'a [String],
    /// The folders whose dialect the user has declared.
    pub declared: &'a [(PathBuf, Dialect)],
}

impl Workspace {
    /// Gives the code to run and the copies that it calls, or the reason to refuse it. A problem of
    /// the code itself has the script as its file, or an empty path.
    pub fn adapt(&mut self, given: Evaluation) -> Result<(String, Adaptation), Problem> {
        let path = given.script.unwrap_or(Path::new(""));
        // Like a variable, a function that evaluated code defined is given strings as they are.
        let known: Vec<_> = given.variables.iter().chain(&self.functions).cloned().collect();
        let mut lookup = Lookup::new(given.folders);
        let root = lookup.number_of(path);
        self.adapter.pretend(path, given.code, &known);
        let mut reach = self.adapter.reach(&lookup, Files::from([root]));

        let (signs, survey) = (reach.0[&root].signs, reach.0[&root].survey.clone());
        let declared = |number: usize| {
            let file = &lookup.files[number].path;
            given.declared.iter().find(|(folder, _)| file.starts_with(folder)).map(|(_, it)| *it)
        };
        for (&number, file) in &mut reach.0 {
            file.around.dialect = file.signs.given(declared(number));
        }
        let is_shown = reach.0[&root].around.dialect.is_some();
        let dialect = reach.0[&root].around.dialect.unwrap_or(signs.of_evaluated_code());
        let of_files = unanimous(reach.0.values().filter_map(|file| file.around.dialect));
        for (&number, file) in &mut reach.0 {
            let inherited = of_files.filter(|_| number != root).unwrap_or(dialect);
            file.around.dialect.get_or_insert(inherited);
            file.around.workspace = (number == root).then(|| known.clone());
        }
        self.adapter.rewrite(&lookup, &mut reach);
        self.adapter.forget(path);

        let is_matlab = dialect == Dialect::Matlab;
        if let Some(line) = survey.compares_with_escape.filter(|_| is_matlab && !is_shown) {
            let cause = "This escape in double quotes is one letter in Octave and two in MATLAB.";
            let fix = "Compare with `newline` or `char(9)`, or mark the code as Octave's with a `#` comment.";
            return Err(Problem::new(path, cause, fix).at(line));
        }
        // Later code may pass strings to the functions that this defines.
        let meets_strings = self.has_strings || is_matlab && !survey.functions.is_empty();
        let given_strings = Files::from_iter(meets_strings.then_some(root));
        let Copied { mut adaptation, mut refusals, has_strings } =
            copies::make(&lookup, &reach, &given_strings, Some(root));
        let own_problem = adaptation.problems.iter().find(|problem| problem.file == path).cloned();
        if let Some(problem) = refusals.remove(&root).or(own_problem) {
            return Err(problem);
        }

        let at = adaptation.files.iter().position(|file| file.original == path);
        let mut code = at.map_or(given.code.to_owned(), |at| adaptation.files.remove(at).text);
        if is_matlab && !reach.0[&root].rewrite.locals.are_cut_out() {
            self.functions.extend(survey.functions.iter().cloned());
        }
        self.lend(&mut code, if is_matlab { &[] } else { given.variables });
        self.has_strings |= has_strings;
        Ok((code, adaptation))
    }

    /// Has Octave code see text in those of the variables that it names, and takes back the last loan.
    fn lend(&mut self, code: &mut String, variables: &[String]) {
        if !self.has_strings || variables.is_empty() && !self.has_lent {
            return;
        }
        let Ok(syntax) = Syntax::parse(code) else { return };
        let Some(first) = syntax.statements.first() else { return };
        let tokens = syntax.statements.iter().flat_map(|statement| &statement.tokens);
        let named: BTreeSet<_> =
            tokens.filter(|it| it.class == Class::Name).map(|it| it.text).collect();
        let lent = variables.iter().filter(|name| named.contains(name.as_str()));
        let lent: Vec<_> = lent.map(|name| format!("'{name}'")).collect();
        let start = first.tokens[0].start;
        self.has_lent = !lent.is_empty();
        code.insert_str(start, &format!("functray_lend({}); ", lent.join(", ")));
    }
}
