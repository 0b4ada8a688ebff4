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
    edits::quoted,
    flow::{Walk, received},
    kind::{ARRAY, CHARS, Kind, LIST, Part, Passed, STRING},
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
    let (positional, repeating) =
        (with_role(Role::Positional).count(), with_role(Role::Repeating).count());
    // MATLAB leaves options out of `nargin`.
    let count = if options.is_empty() { "" } else { " nargin = numel(varargin);" };
    format!(
        "[varargin{structs}] = functray_inputs(varargin, {required}, {positional}, {repeating}{names});{count}"
    )
}

/// The kind of a value after its conversion to the declared class.
fn converted(kind: Kind, argument: &Argument) -> Kind {
    match argument.class.as_str() {
        "" | "cell" | "struct" | "function_handle" => kind,
        "string" if argument.size == [Some(1), Some(1)] => kind.only(ARRAY).with(STRING),
        "string" => kind.only(ARRAY).with(STRING | LIST),
        "char" => Kind::of(CHARS),
        _ => Kind::default(),
    }
}

pub fn skipped_blocks(file: &Path, syntax: &Syntax) -> Vec<Problem> {
    let Some(line) = syntax.octave_only else { return Vec::new() };
    let cause = format!(
        "Octave skips this `arguments` block, and the file is not adapted because line {line} has \
         syntax that only Octave accepts."
    );
    let fix = "Use MATLAB's syntax throughout the file, or check the arguments with `nargin`.";
    let blocks = syntax.statements.iter().filter(|statement| statement.keyword() == "arguments");
    blocks.map(|block| Problem::new(file, &cause, fix).at(block.line())).collect()
}

impl<'a> Walk<'a> {
    pub fn arguments_blocks(&mut self, function: &'a Function<'a>, passed: &Passed) {
        let syntax = self.syntax;
        let blocks = &syntax.statements[function.header + 1..function.body.start];
        let arguments = syntax.arguments(function);
        self.found.is_matlab |= !blocks.is_empty();
        let inputs = || arguments.iter().filter(|argument| argument.role != Role::Output);
        let mut declared: Vec<_> = inputs().map(|argument| argument.variable).collect();
        declared.dedup_by(|one, next| one == next && *one != "~");

        let mut opening = String::new();
        let fault = if let Some(unknown) = inputs().find(|argument| argument.role == Role::Unknown)
        {
            let cause = "This line of the `arguments` block cannot be adapted for Octave.";
            Some((unknown.tokens[0].line, cause, "Declare each argument and option by its name."))
        } else if !declared.is_empty() && !function.parameters.iter().map(|it| it.name).eq(declared)
        {
            let cause = "The `arguments` block does not match the function's parameters.";
            Some((blocks[0].line(), cause, "Declare each parameter once, in the same order."))
        } else {
            None
        };
        if let Some((line, cause, fix)) = fault {
            self.problem(line, cause, fix);
            opening = format!("error('functray:notAdapted', '%s', {});", quoted(cause));
        } else if inputs().next().is_some() {
            opening = sorting(&arguments);
        }
        if !opening.is_empty() && !function.parameter_tokens.is_empty() {
            self.found.edits.replace(span(&function.parameter_tokens), "varargin");
        }
        for statement in blocks.iter().filter(|it| fault.is_some() || !it.keyword().is_empty()) {
            self.found.edits.replace(span(&statement.tokens), std::mem::take(&mut opening));
        }
        if fault.is_none() {
            let repeating = inputs().filter(|argument| argument.role == Role::Repeating).count();
            for (position, argument) in inputs().enumerate() {
                self.declaration(argument, position, repeating, passed);
            }
            for output in arguments.iter().filter(|argument| argument.role == Role::Output) {
                self.declaration(output, 0, 0, passed);
            }
        }
    }

    fn declaration(
        &mut self,
        argument: &Argument<'a, 'a>,
        position: usize,
        repeating: usize,
        passed: &Passed,
    ) {
        let Argument { name, tokens, validators, default, .. } = *argument;
        let variable =
            if argument.variable == "~" { "functray_ignored" } else { argument.variable };
        let nth = position + 1;
        let call = match argument.role {
            Role::Option => format!("{variable} = functray_option({variable}"),
            Role::Output => {
                format!("{} = @(value) functray_argument({{value}}", output_check(name))
            }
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
            self.found.edits.replace(whole.start..tail, format!("{head}{{}}{lazily}"));
        } else {
            self.found.edits.replace(whole.start..validators[0].start, head);
            if !default.is_empty() {
                self.found.edits.replace(span(validators).end..tail, lazily);
            }
        }
        let kind = self.value_or_strings(default);
        self.declare(argument, position, kind, passed);
        for validator in items(validators) {
            self.value(validator);
            let subject = if argument.role == Role::Option {
                format!("{variable}.{name}")
            } else {
                variable.into()
            };
            let is_bare = dotted_name(validator).len() == validator.len();
            let ending = if is_bare { format!("({subject}))") } else { ")".into() };
            self.found.edits.wrap(span(validator), format!("(@({variable}) "), ending);
        }
        self.found.edits.insert(whole.end, ");");
    }

    fn declare(
        &mut self,
        argument: &Argument<'a, 'a>,
        position: usize,
        mut default: Kind,
        passed: &Passed,
    ) {
        let kind = match argument.role {
            Role::Option => {
                default.join(&passed.named.get(argument.name));
                let mut options = self.variables.take(argument.variable).contents();
                options.store(&Part::Field(argument.name.into()), &converted(default, argument));
                options
            }
            Role::Repeating => {
                let each = received(passed, position, "varargin").part(&Part::Item);
                converted(each, argument).held_in(&Part::Item)
            }
            Role::Positional => {
                default.join(&passed.at(position));
                converted(default, argument)
            }
            _ => self.variables.get(argument.variable),
        };
        self.set(argument.variable, kind);
    }

    /// Checks and converts the declared outputs, where the function returns.
    pub fn check_outputs(&mut self, function: &'a Function<'a>, offset: usize) {
        for output in self.syntax.arguments(function).iter().filter(|it| it.role == Role::Output) {
            let (name, check) = (output.name, output_check(output.name));
            // The last line of a file may be a comment.
            let fresh_line = if offset == self.syntax.text.len() { "\n" } else { "" };
            let text =
                format!("{fresh_line}if exist('{name}', 'var'), {name} = {check}({name}); end; ");
            self.found.edits.insert(offset, text);
            self.set(name, converted(self.variables.get(name), output));
        }
    }
}
