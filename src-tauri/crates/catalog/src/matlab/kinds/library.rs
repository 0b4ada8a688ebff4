//! What literals and the languages' own functions take and give.

use functray_matlab_syntax::{
    Class, Token,
    token::{inside, is_bracket, items, outermost},
};

use crate::{Kind, Kinds};

/// The kind of a default that shows it plainly, such as `1e-3`, `['a' x]` or `zeros(n)`.
pub fn kinds_of_default(tokens: &[Token]) -> Kinds {
    match tokens {
        // As a default, empty text often means "none", whatever the parameter is.
        [Token { text: "''" | "\"\"", .. }] => Kinds::empty(),
        _ => kind_of_value(tokens, &|_| None).into_iter().collect(),
    }
}

/// `variable` gives the kind of a variable's value, where that is known.
pub fn kind_of_value(tokens: &[Token], variable: &dyn Fn(&str) -> Option<Kind>) -> Option<Kind> {
    let has = |is: fn(&str) -> bool| outermost(tokens).any(|at| is(tokens[at].text));
    match tokens {
        [] | [Token { text: "@", .. }, ..] => None,
        _ if has(|it| is_logical(it) || is_comparison(it) || is_negation(it)) => {
            Some(Kind::Boolean)
        }
        _ if has(is_sum) => {
            // A sum with a string is a string, and with an unknown it may be one.
            let terms = outermost(tokens).map(|at| tokens[at]);
            let is_text = |it: Token| it.class == Class::Text || it.text == "string";
            match tokens {
                _ if terms.into_iter().any(is_text) => Some(Kind::Text),
                [_, operand] if operand.class == Class::Number => Some(Kind::Number),
                _ => has(is_product).then_some(Kind::Number),
            }
        }
        _ if has(|it| is_product(it) || it == ":") => Some(Kind::Number),
        [only] if only.class == Class::Number => Some(Kind::Number),
        [only] if matches!(only.class, Class::Chars | Class::Text) => Some(Kind::Text),
        [name] => variable(name.text).or(result_of(name.text).filter(|_| is_constant(name.text))),
        _ if is_bracket(tokens, "(") => kind_of_value(inside(tokens), variable),
        _ if is_bracket(tokens, "{") => Some(Kind::List),
        _ if is_bracket(tokens, "[") => {
            let kinds = items(tokens).into_iter().filter_map(|it| kind_of_value(it, variable));
            let kinds: Kinds = kinds.collect();
            [Kind::List, Kind::Text, Kind::Number, Kind::Boolean]
                .into_iter()
                .find(|it| kinds.contains(*it))
        }
        [name, call @ ..] if is_bracket(call, "(") => result_of(name.text),
        _ => None,
    }
}

pub fn is_logical(operator: &str) -> bool {
    matches!(operator, "||" | "&&" | "|" | "&")
}

pub fn is_negation(operator: &str) -> bool {
    matches!(operator, "~" | "!")
}

pub fn is_comparison(operator: &str) -> bool {
    matches!(operator, "==" | "~=" | "!=" | "<" | "<=" | ">" | ">=")
}

pub fn is_sum(operator: &str) -> bool {
    matches!(operator, "+" | "-" | "+=" | "-=")
}

pub fn is_product(operator: &str) -> bool {
    matches!(
        operator,
        "*" | "/" | "\\" | "^" | ".*" | "./" | ".\\" | ".^" | "**" | "*=" | "/=" | "^="
    )
}

fn is_constant(name: &str) -> bool {
    matches!(
        name,
        "pi" | "eps"
            | "Inf"
            | "inf"
            | "NaN"
            | "nan"
            | "realmax"
            | "true"
            | "false"
            | "struct"
            | "pwd"
            | "tempdir"
            | "filesep"
            | "newline"
    )
}

fn result_of(function: &str) -> Option<Kind> {
    Some(match function {
        "pi" | "eps" | "Inf" | "inf" | "NaN" | "nan" | "realmax" | "zeros" | "ones" | "eye"
        | "linspace" | "numel" | "length" | "size" | "ndims" | "rows" | "columns" | "sqrt"
        | "abs" | "round" | "floor" | "ceil" | "fix" | "sum" | "mean" | "find" | "rand"
        | "randn" | "str2double" => Kind::Number,
        "true" | "false" => Kind::Boolean,
        "sprintf" | "num2str" | "int2str" | "mat2str" | "string" | "char" | "fullfile" | "pwd"
        | "tempdir" | "tempname" | "filesep" | "newline" | "strjoin" | "blanks" => Kind::Text,
        "cell" => Kind::List,
        "struct" => Kind::Record,
        _ => return None,
    })
}

/// The kind that a function wants for its argument at `position`, counted from 0. Functions that
/// serve text as well as numbers, such as `sort`, `double` and `num2str`, are not here.
pub fn argument_of(function: &str, position: usize) -> Option<Kind> {
    Some(match (function, position) {
        (
            "sin" | "cos" | "tan" | "sind" | "cosd" | "tand" | "asin" | "acos" | "atan" | "atan2"
            | "asind" | "acosd" | "atand" | "atan2d" | "sinh" | "cosh" | "tanh" | "asinh" | "acosh"
            | "atanh" | "deg2rad" | "rad2deg" | "hypot" | "exp" | "expm1" | "log" | "log2"
            | "log10" | "log1p" | "sqrt" | "nthroot" | "power" | "abs" | "sign" | "floor" | "ceil"
            | "fix" | "mod" | "rem" | "real" | "imag" | "conj" | "angle" | "complex" | "gamma"
            | "gammaln" | "erf" | "erfc" | "factorial" | "nchoosek" | "gcd" | "lcm" | "primes"
            | "isprime" | "isnan" | "isinf" | "isfinite" | "linspace" | "logspace" | "polyval"
            | "polyfit" | "polyder" | "roots" | "filter" | "trapz" | "cumtrapz" | "dot" | "cross"
            | "kron" | "inv" | "pinv" | "det" | "trace" | "rank" | "expm" | "sparse" | "spdiags"
            | "speye" | "meshgrid" | "ndgrid" | "times" | "mtimes" | "rdivide" | "ldivide"
            | "blanks" | "fclose" | "fgetl" | "fgets" | "sub2ind" | "ind2sub" | "bitshift"
            | "besselj",
            _,
        )
        | (
            "sum" | "prod" | "cumsum" | "cumprod" | "mean" | "median" | "std" | "var" | "rms"
            | "norm" | "round" | "diag" | "eig" | "svd" | "qr" | "lu" | "chol" | "cov" | "corrcoef"
            | "gradient" | "unwrap" | "detrend" | "int2str" | "dec2bin" | "dec2hex" | "randi"
            | "randperm" | "full" | "nnz" | "fread" | "fwrite" | "fscanf",
            0,
        )
        | (
            "zeros" | "ones" | "eye" | "rand" | "randn" | "nan" | "NaN" | "cell" | "max" | "min"
            | "fft" | "ifft" | "conv" | "conv2" | "accumarray",
            0 | 1,
        )
        | ("interp1" | "spline" | "pchip", 0..=2)
        | (
            "size" | "repmat" | "reshape" | "circshift" | "permute" | "diff" | "triu" | "tril",
            1..,
        ) => Kind::Number,
        (
            "strcmp" | "strcmpi" | "strncmp" | "strncmpi" | "strfind" | "regexp" | "regexpi"
            | "contains" | "startsWith" | "endsWith" | "strsplit" | "split" | "strtok" | "erase"
            | "sscanf" | "fopen" | "exist" | "setenv" | "copyfile" | "movefile" | "mkdir",
            0 | 1,
        )
        | ("strrep" | "regexprep" | "replace" | "fullfile" | "strcat" | "append", _)
        | (
            "upper" | "lower" | "toupper" | "tolower" | "strtrim" | "strip" | "deblank"
            | "strlength" | "isspace" | "isletter" | "isstrprop" | "isdigit" | "isalpha"
            | "isupper" | "islower" | "str2double" | "str2num" | "str2func" | "hex2dec" | "bin2dec"
            | "base2dec" | "validatestring" | "isvarname" | "jsondecode" | "eval" | "system"
            | "getenv" | "puts" | "fileparts" | "fileread" | "isfile" | "isfolder" | "dir"
            | "which" | "load" | "save" | "importdata" | "readtable" | "readmatrix" | "readcell"
            | "csvread" | "csvwrite" | "dlmread" | "dlmwrite" | "xlsread" | "imread" | "audioread"
            | "sprintf" | "printf",
            0,
        )
        | (
            "isfield" | "rmfield" | "getfield" | "setfield" | "strjoin" | "isa" | "writetable"
            | "writematrix" | "saveas",
            1,
        ) => Kind::Text,
        ("strncmp" | "strncmpi", 2) => Kind::Number,
        ("strjoin" | "cell2mat" | "cell2struct", 0) | ("cellfun", 1) => Kind::List,
        ("isfield" | "rmfield" | "getfield" | "setfield" | "fieldnames" | "struct2cell", 0) => {
            Kind::Record
        }
        _ => return None,
    })
}

/// The kind that a function such as `ischar` tests for.
pub fn tested_by(function: &str) -> Option<Kind> {
    Some(match function {
        "isnumeric" | "isfloat" | "isinteger" | "isreal" | "iscomplex" | "issparse" => Kind::Number,
        "islogical" | "isbool" => Kind::Boolean,
        "ischar" | "isstring" | "isstr" | "isStringScalar" => Kind::Text,
        "iscell" | "iscellstr" => Kind::List,
        "isstruct" => Kind::Record,
        _ => return None,
    })
}

/// The kind of a class, as `isa` and `validateattributes` name it.
pub fn of_class(class: &str) -> Option<Kind> {
    Some(match class {
        "numeric" | "float" | "integer" | "double" | "single" => Kind::Number,
        "logical" => Kind::Boolean,
        "char" | "string" => Kind::Text,
        "cell" => Kind::List,
        "struct" => Kind::Record,
        _ => return None,
    })
}

/// What each value after a format must be: text for `%s`, and a number for `%d` or a `*` width.
pub fn of_format(format: &str) -> Vec<Option<Kind>> {
    let mut kinds = Vec::new();
    let mut letters = format.chars();
    while letters.any(|letter| letter == '%') {
        for letter in letters.by_ref() {
            match letter {
                '*' => kinds.push(Some(Kind::Number)),
                '0'..='9' | '.' | '-' | '+' | ' ' | '#' | 'l' => {}
                '%' => break,
                // `%2$s` takes the values in another order.
                '$' => return Vec::new(),
                conversion => {
                    let number = "diuoxXfeEgG".contains(conversion).then_some(Kind::Number);
                    kinds.push(if conversion == 's' { Some(Kind::Text) } else { number });
                    break;
                }
            }
        }
    }
    kinds
}
