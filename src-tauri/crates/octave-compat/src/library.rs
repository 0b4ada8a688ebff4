//! What is known of MATLAB's and Octave's own functions. Any that is not named here is given text
//! in place of strings where it is called.

use std::{collections::HashMap, sync::LazyLock};

/// Functions that one function of the runtime carries out, given the name as its first input.
pub struct Family {
    pub handler: &'static str,
    /// The first position from which a string and a char row mean the same.
    pub text_from: usize,
    pub names: &'static str,
}

const NEVER: usize = usize::MAX;

const fn family(handler: &'static str, text_from: usize, names: &'static str) -> Family {
    Family { handler, text_from, names }
}

/// Octave's functions that the string class overloads, so that calls with numbers cost nothing.
pub const METHODS: &[Family] = &[
    family(
        "forward",
        0,
        "zeros ones eye cell NaN Inf true false rand randn randi eps realmax realmin \
         intmax intmin sum prod cumsum cumprod max min any all find norm str2double",
    ),
    family("forward", 1, "getfield isfield rmfield orderfields cell2struct"),
    family("forward", NEVER, "struct setfield assignin setappdata"),
    family("apply", NEVER, "cellfun arrayfun structfun"),
    family("concatenate", NEVER, "horzcat vertcat cat"),
    family(
        "by_rank",
        1,
        "sort sortrows issorted unique flip fliplr flipud rot90 circshift repmat repelem reshape \
         permute ipermute squeeze shiftdim transpose ctranspose perms nchoosek",
    ),
    family("by_rank", 2, "ismember union intersect setdiff setxor"),
    family("by_rank", NEVER, "meshgrid ndgrid"),
    family("compare", 0, "strcmp strcmpi strncmp strncmpi"),
    family("compare", NEVER, "lt le gt ge isequal isequaln"),
    family("print", 0, "fprintf"),
    family("print", 1, "sprintf"),
    family("each", 1, "upper lower strtrim deblank strjust strtok regexprep fileparts"),
    family("each", NEVER, "strrep fullfile"),
    family("whole", 1, "strsplit strjoin"),
    family("whole", NEVER, "strcat validatestring num2cell regexptranslate"),
    family("match", 1, "regexp regexpi strfind"),
    family(
        "refuse",
        NEVER,
        "minus times mtimes rdivide mrdivide power mpower uminus and or not colon logical subsindex",
    ),
];

/// MATLAB's functions that Octave lacks. A call of one shows that a file is MATLAB's.
pub const MISSING: &[Family] = &[
    family("search", 0, "contains matches count"),
    family("replace", 1, "replace insertBefore insertAfter"),
    family("extract", 1, "extractBefore extractAfter"),
    family("between", 1, "extractBetween replaceBetween eraseBetween"),
    family("divide", 1, "split splitlines"),
    family("combine", 1, "join"),
    family("combine", NEVER, "append"),
    family("lay_out", 1, "strip pad reverse"),
    family("compose", 1, "compose"),
    family("inspect", NEVER, "strlength isStringScalar ismissing anymissing rmmissing"),
    family(
        "make",
        NEVER,
        "string strings missing readlines convertCharsToStrings convertStringsToChars \
         convertContainedStringsToChars",
    ),
    family(
        "validate",
        NEVER,
        "mustBeA mustBeColumn mustBeFile mustBeFloat mustBeFolder mustBeInRange mustBeMatrix \
         mustBeNonmissing mustBeNonzeroLengthText mustBeRow mustBeScalarOrEmpty mustBeText \
         mustBeTextScalar mustBeUnderlyingType mustBeValidVariableName mustBeVector",
    ),
];

/// Functions that Octave has, and that adapted code calls other versions of.
pub const REPLACED: &[Family] = &[
    family("search", 0, "startsWith endsWith"),
    family("replace", 1, "erase"),
    family("validate", NEVER, "mustBeMember"),
    family("forward", 1, "validateattributes"),
    family("whole", NEVER, "matlab.lang.makeValidName matlab.lang.makeUniqueStrings"),
    family("show", NEVER, "disp func2str"),
];

/// What adapted code calls a function of `MISSING` or `REPLACED`.
pub fn supplied_name(name: &str) -> String {
    format!("functray_matlab_{}", name.replace('.', "_"))
}

/// These are right for a string as they are, or the class has a method of that name.
const TAKE_STRINGS: &str = "size numel ndims length isempty isscalar isvector isrow iscolumn \
    ismatrix ischar iscell iscellstr isnumeric islogical isstruct isreal isfloat isinteger \
    isobject isstring class char cellstr double display plus eq ne deal fieldnames struct2cell \
    cell2mat height width issparse addRequired addOptional addParameter parse";

/// These take only numbers, and fail for a string by themselves. Loops call them often.
pub const NUMERIC: &str = "abs sign sqrt exp log log2 log10 log1p expm1 sin cos tan asin acos atan \
    atan2 sinh cosh tanh hypot floor ceil round fix mod rem real imag conj angle isnan isinf \
    isfinite gamma erf erfc bitand bitor bitxor bitshift dot det inv diag kron nnz diff \
    linspace sub2ind complex fft ifft filter single \
    int8 int16 int32 int64 uint8 uint16 uint32 uint64";

/// A call of one of these shows that a file is Octave's.
const ONLY_IN_OCTAVE: &str = "printf puts fputs fdisp fflush print_usage columns rows isargout \
    nthargout postpad prepad ifelse rindex substr ostrsplit tolower toupper do_string_escapes \
    undo_string_escapes isbool is_function_handle isdigit isalpha isupper islower cstrcat numfields \
    pkg sumsq size_equal common_size fskipl unlink putenv";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    /// Its arguments are turned into text where it is called.
    NeedsText,
    TakesStrings,
    Method,
    Missing,
    Replaced,
}

#[derive(Clone, Copy)]
pub struct Known {
    pub standing: Standing,
    pub text_from: usize,
}

static KNOWN: LazyLock<HashMap<&str, Known>> = LazyLock::new(|| {
    let others = [
        family("", NEVER, TAKE_STRINGS),
        family("", NEVER, NUMERIC),
        family("", 1, "isa"),
        // As methods, their files would clash with `NaN.m` and `Inf.m` on Windows and macOS.
        family("", 0, "nan inf"),
    ];
    let tables = [
        (METHODS, Standing::Method),
        (MISSING, Standing::Missing),
        (REPLACED, Standing::Replaced),
        (&others, Standing::TakesStrings),
    ];
    let mut known = HashMap::new();
    for (families, standing) in tables {
        for &Family { text_from, names, .. } in families {
            known.extend(names.split(' ').map(|name| (name, Known { standing, text_from })));
        }
    }
    known
});

pub fn known(name: &str) -> Known {
    match KNOWN.get(name) {
        Some(known) => *known,
        // Octave's validators name the caller's variable, so it must be passed as it is.
        None if name.starts_with("mustBe") => {
            Known { standing: Standing::TakesStrings, text_from: NEVER }
        }
        None => Known { standing: Standing::NeedsText, text_from: 0 },
    }
}

pub fn is_only_in_octave(name: &str) -> bool {
    ONLY_IN_OCTAVE.split(' ').any(|each| each == name)
}

/// Its first argument may be the name of a function.
pub fn calls_by_name(name: &str) -> bool {
    const NAMES: &str = "feval str2func cellfun arrayfun structfun fzero fsolve fminbnd fminsearch \
        fminunc quad quadl quadgk quadv lsode ode23 ode23s ode45 ode15s";
    NAMES.split(' ').any(|each| each == name)
}

/// A function of `MISSING` that can give a string although it was given none.
pub fn makes_strings(name: &str) -> bool {
    matches!(name, "string" | "strings" | "readlines" | "convertCharsToStrings")
}

/// A class with a static method `empty`.
pub fn is_basic_class(name: &str) -> bool {
    let integer = name.strip_prefix('u').unwrap_or(name).strip_prefix("int");
    matches!(name, "string" | "double" | "single" | "logical" | "char" | "cell")
        || matches!(integer, Some("8" | "16" | "32" | "64"))
}
