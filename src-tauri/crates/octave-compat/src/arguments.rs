//! Turns `arguments` blocks, which Octave skips, into code on the same lines.
//!
//! ```text
//! function f(x, options)                 function f(varargin)
//!   arguments                              [varargin, options] = functray_inputs(varargin, ...);
//!     x (1,1) double {mustBeReal} = 1      x = functray_argument(varargin(1:min(1, end)), 'x', ...
//!     options.Mode string = "fast"         options = functray_option(options, 'Mode', ...
//!   end
//! ```

use std::path::Path;

use functray_base::Problem;
use functray_matlab_syntax::{
    Argument, Function, Role, Syntax,
    token::{dotted_name, items, span},
};

use super::{
    edits::{Edits, quoted},
    rewrite::Rewrite,
};

fn output_check(output: &str) -> String {
    format!("functray_check_{output}")
}

/// The statement that sorts `varargin` into positional values and structs of options.
fn sorting(arguments: &[Argument]) -> String {
    let with_role = |role| arguments.iter().filter(move |argument| argument.role == role);
    let options: Vec<_> = with_role(Role::Option).collect();
    let (mut structs, mut names) = (String::new(), String::new());
    for group in options.chunk_by(|one, next| one.variable == next.variable) {
        let quoted: Vec<_> = group.iter().map(|option| format!("'{}'", option.name)).collect();
        structs += &format!(", {}", group[0].variable);
        names += &format!(", {{{}}}", quoted.join(", "));
    }
    let required = with_role(Role::Positional).filter(|it| it.default.is_empty()).count();
    let positional = with_role(Role::Positional).count();
    let repeating = with_role(Role::Repeating).count();
    // MATLAB leaves options out of `nargin`.
    let count = if options.is_empty() { "" } else { " nargin = numel(varargin);" };
    format!(
        "[varargin{structs}] = functray_inputs(varargin, {required}, {positional}, {repeating}{names});{count}"
    )
}

/// The problems of a file that is Octave's.
pub fn skipped_blocks(file: &Path, syntax: &Syntax) -> Vec<Problem> {
    let reason = match syntax.octave_only {
        Some(line) => format!("line {line} has syntax that only Octave accepts"),
        None => "its language is declared as Octave".to_owned(),
    };
    let cause = format!(
        "Octave skips this `arguments` block, and the file is not adapted because {reason}."
    );
    let fix = "Write the whole file for MATLAB, or check the arguments with `nargin`.";
    let blocks = syntax.statements.iter().filter(|statement| statement.keyword() == "arguments");
    blocks.map(|block| Problem::new(file, &cause, fix).at(block.line())).collect()
}

/// The validators and defaults must have had their own edits already.
pub fn adapt(file: &Path, syntax: &Syntax, made: &mut Rewrite) {
    for function in syntax.functions.iter().filter(|it| it.body.start > it.header + 1) {
        let arguments = syntax.arguments(function);
        made.makes_strings |= arguments.iter().any(|argument| argument.class == "string");
        made.doubts.line.get_or_insert(syntax.statements[function.header + 1].line());
        made.problems.extend(blocks(file, syntax, function, &arguments, &mut made.for_meaning));
    }
}

fn blocks(
    file: &Path,
    syntax: &Syntax,
    function: &Function,
    arguments: &[Argument],
    edits: &mut Edits,
) -> Option<Problem> {
    let blocks = &syntax.statements[function.header + 1..function.body.start];
    let inputs = || arguments.iter().filter(|argument| argument.role != Role::Output);
    let mut declared: Vec<_> = inputs().map(|argument| argument.variable).collect();
    declared.dedup_by(|one, next| one == next && *one != "~");

    let problem = if let Some(unknown) = inputs().find(|argument| argument.role == Role::Unknown) {
        let cause = "This line of the `arguments` block cannot be adapted for Octave.";
        let fix = "Declare each argument and option by its name.";
        Some(Problem::new(file, cause, fix).at(unknown.tokens[0].line))
    } else if !declared.is_empty() && !function.parameters.iter().map(|it| it.name).eq(declared) {
        let cause = "The `arguments` block does not match the function's parameters.";
        let fix = "Declare each parameter once, in the same order.";
        Some(Problem::new(file, cause, fix).at(blocks[0].line()))
    } else {
        None
    };
    let mut opening = match &problem {
        Some(problem) => format!("error('functray:notAdapted', '%s', {});", quoted(&problem.cause)),
        None if inputs().next().is_some() => sorting(arguments),
        None => String::new(),
    };
    if !opening.is_empty() && !function.parameter_tokens.is_empty() {
        edits.replace(span(&function.parameter_tokens), "varargin");
    }
    for statement in blocks.iter().filter(|it| problem.is_some() || !it.keyword().is_empty()) {
        edits.replace(span(&statement.tokens), std::mem::take(&mut opening));
    }
    if problem.is_none() {
        let repeating = inputs().filter(|argument| argument.role == Role::Repeating).count();
        for (position, argument) in inputs().enumerate() {
            declaration(argument, position, repeating, edits);
        }
        for output in arguments.iter().filter(|argument| argument.role == Role::Output) {
            declaration(output, 0, 0, edits);
            check_output(syntax, function, output.name, edits);
        }
    }
    problem
}

fn declaration(argument: &Argument, position: usize, repeating: usize, edits: &mut Edits) {
    let Argument { name, tokens, validators, default, .. } = *argument;
    let variable = if argument.variable == "~" { "functray_ignored" } else { argument.variable };
    let nth = position + 1;
    let call = match argument.role {
        Role::Option => format!("{variable} = functray_option({variable}"),
        Role::Output => format!("{} = @(value) functray_argument({{value}}", output_check(name)),
        Role::Repeating => {
            format!("{variable} = functray_repeating(varargin({nth}:{repeating}:end)")
        }
        _ => format!("{variable} = functray_argument(varargin({nth}:min({nth}, end))"),
    };
    let lengths =
        argument.size.iter().map(|it| it.map_or("NaN".into(), |length| length.to_string()));
    let size = lengths.collect::<Vec<_>>().join(" ");
    let head = format!("{call}, '{name}', [{size}], '{}', ", argument.class);

    // The validators and the default stay where they are, so that they are adapted like any code.
    let whole = span(tokens);
    let tail = if default.is_empty() { whole.end } else { default[0].start };
    let lazily = if default.is_empty() { "" } else { ", @() " };
    if validators.is_empty() {
        edits.replace(whole.start..tail, format!("{head}{{}}{lazily}"));
    } else {
        edits.replace(whole.start..validators[0].start, head);
        if !default.is_empty() {
            edits.replace(span(validators).end..tail, lazily);
        }
    }
    for validator in items(validators) {
        let subject = match argument.role {
            Role::Option => format!("{variable}.{name}"),
            _ => variable.into(),
        };
        let is_bare = dotted_name(validator).len() == validator.len();
        let ending = if is_bare { format!("({subject}))") } else { ")".into() };
        edits.wrap(span(validator), format!("(@({variable}) "), ending);
    }
    edits.insert(whole.end, ");");
}

/// Checks and converts a declared output wherever the function returns.
fn check_output(syntax: &Syntax, function: &Function, name: &str, edits: &mut Edits) {
    let check =
        format!("if exist('{name}', 'var'), {name} = {}({name}); end; ", output_check(name));
    let returns =
        syntax.own_statements(function.body.clone()).filter(|it| it.keyword() == "return");
    returns.for_each(|statement| edits.insert(statement.tokens[0].start, &check));
    match syntax.statements.get(function.body.end) {
        Some(next) => edits.insert(next.tokens[0].start, check),
        // The last line of a file may be a comment.
        None => edits.insert(syntax.text.len(), format!("\n{check}")),
    }
}
