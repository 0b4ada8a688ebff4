use super::*;

/// A function of `x` alone, declared by `line`, that shows its class, size and value.
fn declaring(line: &str) -> Source {
    let show =
        "fprintf('%s %s %s', class(x), mat2str(size(x)), strjoin(cellstr(string(x(:).')), ','))";
    Source::new(&[("f.m", &format!("function f(x)\narguments\n{line}\nend\n{show}\nend"))])
}

#[test]
fn classes_convert_and_sizes_fit() {
    declaring("x (:,1) int8").check(&[
        ("tool([1.6 2])", "int8 [2 1] 2,2"),
        ("tool([])", "int8 [0 1]"),
        ("tool(eye(2))", "error: Invalid value for 'x'. Value must be of size (:,1), not [2 2]."),
        ("tool('a')", "error: Invalid value for 'x'. Value must be of class int8, not char."),
        ("tool()", "error: Not enough input arguments."),
        ("tool(1, 2)", "error: Too many input arguments."),
    ]);
    declaring("x (1,3) double = true").check(&[("tool()", "double [1 3] 1,1,1")]);
    declaring("x (1,1) string")
        .check(&[("tool('Alice')", "string [1 1] Alice"), ("tool(12)", "string [1 1] 12")]);
    declaring(r#"x (1,:) string = ["a" "bc"]"#).check(&[("tool()", "string [1 2] a,bc")]);
    declaring("x (1,1) double").check(&[("tool(S('2.5'))", "double [1 1] 2.5")]);
    declaring("x (1,:) char").check(&[("tool(S('ab'))", "char [1 2] ab")]);
}

#[test]
fn validators_refuse_with_the_name() {
    for (validators, good, bad, message) in [
        (r#"mustBeMember(x, ["fast", "slow"])"#, "'slow'", "'as'", "one of: fast, slow"),
        ("mustBeMember(x, {'a', 'b'})", "'a'", "1", "one of: a, b"),
        (r#"mustBeMember(x, "ab")"#, "'ab'", "'ba'", "one of: ab"),
        ("mustBeMember(x, [1 2])", "2", "3", "one of: 1, 2"),
        (r#"mustBeInRange(x, 0, 1, "exclude-lower")"#, "1", "0", "greater than 0 and at most 1"),
        ("mustBeReal, mustBeVector", "[1 2]", "eye(2)", "a vector"),
        ("mustBeText", "{'a'}", "1", "text"),
        ("mustBeTextScalar", "''", "{'a'}", "one piece of text"),
        ("mustBeNonzeroLengthText", "'a'", "''", "text with one or more characters"),
        (r#"mustBeA(x, ["single", "string"])"#, "S('a')", "'a'", "of class single or string"),
        ("mustBeScalarOrEmpty", "[]", "1:2", "a scalar or empty"),
        ("mustBeNonempty, mustBeTextScalar", "S('')", "S({'a', 'b'})", "one piece of text"),
        ("mustBeNonmissing", "S('')", "S(NaN)", "free of missing data"),
        ("mustBeFloat", "1", "true", "a floating-point array"),
        ("mustBeNonmissing", "1", "NaN", "free of missing data"),
        ("mustBeFile", "'f.m'", "'g.m'", "a file that exists"),
        ("mustBeFolder", "'.'", "'f.m'", "a folder that exists"),
    ] {
        declaring(&format!("x {{{validators}}}")).check(&[
            (&format!("evalc(\"tool({good})\");"), ""),
            (
                &format!("tool({bad})"),
                &format!("error: Invalid value for 'x'. Value must be {message}."),
            ),
        ]);
    }
}

pub const SOLVE: &str = r#"function solve(a, b, ...
                                      options)
    % Help comes first.
    arguments
        a (1,1) double {mustBePositive}  % it's first
        b double {mustBeGreaterThan(b, a), ...
                  mustBeEven} = 2 * a
        options.Method (1,1) string {mustBeMember(options.Method, ["fast", "exact"])} = "fast"
        options.MaxSteps = b + 1
        options.Label
    end
    disp(options.Method + a + b + " " + options.MaxSteps + " " + nargin + isfield(options, 'Label'))
    stack = dbstack(); fprintf("line %d", stack(1).line)
end
function mustBeEven(n)
    assert(mod(n, 2) == 0, "It is odd.")
end
"#;

#[test]
fn defaults_and_options_work_on_their_own_lines() {
    for text in [SOLVE, &SOLVE.replace('\n', "\r\n")] {
        Source::new(&[("solve.m", text)]).check(&[
            ("tool(1)", "fast12 3 1false\nline 13"),
            ("tool(1, S('Method'), 'exact')", "exact12 3 1false\nline 13"),
            ("tool(1, 4, 'max', 9, 'Label', [])", "fast14 9 2true\nline 13"),
            ("tool(1, 3)", "error: Invalid value for 'b'. It is odd."),
            (
                "tool(1, 'Method', 'x')",
                "error: Invalid value for 'Method'. Value must be one of: fast, exact.",
            ),
            (
                "tool(1, 2, 'M', 1)",
                "error: Argument 3 must be one of these names: Method, MaxSteps, Label.",
            ),
            ("tool(1, 2, 'Label')", "error: Each name-value argument needs a name and a value."),
            (
                "try, tool(-1), catch e, disp(e.message(1:41)), end",
                "Invalid value for 'a'. a must be positive",
            ),
        ]);
    }
}

#[test]
fn repeating_ignored_and_output_arguments() {
    let text = r#"function n = f(~, label, value)
        arguments, ~, end
        arguments (Repeating)
            label string
            value (1,1) double
        end
        arguments (Output)
            n (1,1) int32 {mustBeScalarOrEmpty}
        end
        n = 0.6;
        if isempty(label), return, end
        disp(label{end} + value{end})
        n = numel(label); % no end, and no line break"#;
    Source::new(&[("f.m", text)]).check(&[
        ("disp(class(tool(0, 'a', 1, 'b', 2)))", "b2\nint32"),
        ("disp(tool(0))", "1"),
        ("tool(0, 'a')", "error: The repeating arguments come in groups of 2."),
    ]);
}

#[test]
fn a_block_that_cannot_be_adapted_is_a_problem() {
    let source = declaring("x.?matlab.graphics.chart.primitive.Line");
    source.check_problems(&[(3, "cannot be adapted")]);
    source.check(&[(
        "tool()",
        "error: This line of the `arguments` block cannot be adapted for Octave.",
    )]);
    declaring("y double").check_problems(&[(2, "does not match")]);
    declaring("x = 1 # Octave's comment")
        .check_problems(&[(2, "line 3 has syntax that only Octave")]);
}
