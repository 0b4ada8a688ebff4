//! What well-known functions and methods take and give.

use super::{ARRAY, INTEGER, LIST, NONE, NUMBER, RECORD, TEXT};
use crate::{Kinds, python::expr::last_part};

#[derive(Clone, Copy, Default)]
pub struct Convention {
    /// The kinds of the first positional arguments.
    pub takes: &'static [Kinds],
    pub gives: Kinds,
}

const NUMPY_OF_ONE: &str = "abs absolute amax amin angle arccos arccosh arcsin arcsinh arctan \
    arctanh argmax argmin around asarray asanyarray array atleast_1d atleast_2d average cbrt ceil \
    conj conjugate cos cosh cumprod cumsum deg2rad degrees diag diff exp exp2 expm1 fabs floor \
    gradient imag isfinite isinf isnan log log10 log1p log2 max mean median min nanmax nanmean \
    nanmin nanstd nansum percentile prod ptp quantile rad2deg radians ravel real reshape roots \
    round sign sin sinc sinh sqrt square squeeze std sum tan tanh trace transpose trapezoid trapz \
    unwrap var";
const NUMPY_OF_TWO: &str = "add allclose arctan2 convolve corrcoef correlate cross divide dot \
    hypot inner isclose kron matmul maximum minimum mod multiply outer polyval power subtract";
const MATH_OF_LISTS: &str = "dist fsum prod sumprod";
const MATH_OF_NUMBERS: &str = "acos asin atan atan2 ceil cos cosh degrees erf exp fabs factorial \
    floor hypot log log10 log2 pi radians sin sinh sqrt tan tanh";
const TEXT_METHODS: &str = "capitalize casefold center encode endswith expandtabs find format \
    isalnum isalpha isdigit islower isnumeric isspace isupper join ljust lower lstrip removeprefix \
    removesuffix replace rfind rjust rpartition rsplit rstrip split splitlines startswith strip \
    swapcase title upper zfill";
const ARRAY_ATTRIBUTES: &str = "T argmax argmin astype cumsum dot dtype flatten max mean min ndim \
    ravel reshape shape squeeze std sum tolist transpose";

fn has(names: &str, name: &str) -> bool {
    names.split(' ').any(|own| own == name)
}

/// Whether `from package import *` gives this name a convention.
pub fn is_exported(package: &str, name: &str) -> bool {
    match package {
        "math" | "cmath" => has(MATH_OF_NUMBERS, name),
        "numpy" | "pylab" => of_numpy(name).is_some(),
        _ => false,
    }
}

/// A function by its full name: `numpy.linalg.norm`, or `open`.
pub fn of_function(path: &str) -> Convention {
    let (package, name) =
        (path.split_once('.').map_or("", |(package, _)| package), last_part(path));
    let (takes, gives): (&[Kinds], _) = match (package, name) {
        ("", "range") => (&[INTEGER; 3], LIST),
        ("", "abs" | "round" | "pow" | "divmod") => (&[NUMBER; 2], NUMBER),
        ("", "sum") => (&[LIST], NUMBER),
        ("", "len" | "float" | "int" | "ord") => (&[], NUMBER),
        ("", "str" | "repr") => (&[], TEXT),
        ("", "list" | "tuple" | "sorted") => (&[], LIST),
        ("", "open" | "eval" | "exec") => (&[TEXT], NONE),
        ("", "getattr" | "setattr" | "hasattr") => (&[NONE, TEXT], NONE),
        ("math", _) if has(MATH_OF_LISTS, name) => (&[LIST; 2], NUMBER),
        ("math" | "cmath", _) | ("time", "sleep") => (&[NUMBER; 3], NUMBER),
        ("statistics", "mean" | "fmean" | "median" | "stdev" | "variance") => (&[LIST], NUMBER),
        (
            "numpy" | "scipy",
            "norm" | "det" | "inv" | "eig" | "eigvals" | "fft" | "rfft" | "ifft",
        ) => (&[ARRAY], NUMBER),
        ("numpy" | "scipy", "solve" | "lstsq" | "polyfit") => (&[ARRAY; 2], NUMBER),
        ("numpy" | "pylab", _) => return of_numpy(name).unwrap_or_default(),
        ("os", _) if path.starts_with("os.path.") => {
            (&[TEXT; 8], if has("join basename dirname abspath", name) { TEXT } else { NONE })
        }
        (
            "os",
            "listdir" | "makedirs" | "mkdir" | "remove" | "chdir" | "walk" | "getenv" | "stat",
        )
        | ("glob", "glob")
        | ("json", "loads")
        | ("scipy", "loadmat" | "savemat")
        | ("re", "compile") => (&[TEXT], NONE),
        ("pathlib", "Path" | "PurePath") => (&[TEXT; 8], TEXT),
        ("pandas", _) if name.starts_with("read_") => (&[TEXT], NONE),
        ("re", "sub" | "subn") => (&[TEXT; 3], TEXT),
        ("re" | "shutil", _) | ("datetime", "strptime" | "fromisoformat") => (&[TEXT; 2], NONE),
        _ => (&[], NONE),
    };
    Convention { takes, gives }
}

fn of_numpy(name: &str) -> Option<Convention> {
    let (takes, gives): (&[Kinds], _) = match name {
        "load" | "loadtxt" | "genfromtxt" | "fromfile" | "save" | "savetxt" | "savez" => {
            (&[TEXT], NONE)
        }
        "arange" | "linspace" | "logspace" | "geomspace" => (&[NUMBER; 3], NUMBER),
        "zeros" | "ones" | "empty" | "eye" | "pi" => (&[NUMBER], NUMBER),
        _ if has(NUMPY_OF_ONE, name) => (&[ARRAY], NUMBER),
        _ if has(NUMPY_OF_TWO, name) => (&[ARRAY; 2], NUMBER),
        "clip" | "interp" => (&[ARRAY; 3], NUMBER),
        _ => return None,
    };
    Some(Convention { takes, gives })
}

/// A method by its name alone.
pub fn of_method(name: &str) -> Convention {
    let (takes, gives): (&[Kinds], _) = match name {
        "startswith" | "endswith" | "to_csv" | "savefig" | "write_text" => (&[TEXT], NONE),
        "strip" | "lstrip" | "rstrip" | "removeprefix" | "removesuffix" => (&[TEXT], TEXT),
        "format" | "lower" | "upper" => (&[], TEXT),
        _ => (&[], NONE),
    };
    Convention { takes, gives }
}

/// What has this attribute, or this method if it is called.
pub fn owner_of(name: &str, is_called: bool) -> Kinds {
    match name {
        "real" | "imag" | "conjugate" | "is_integer" => NUMBER,
        "get" | "items" | "keys" | "values" | "setdefault" if is_called => RECORD,
        "append" | "extend" | "insert" | "remove" | "reverse" if is_called => LIST,
        _ if is_called && has(TEXT_METHODS, name) => TEXT,
        _ if has(ARRAY_ATTRIBUTES, name) => ARRAY,
        _ => NONE,
    }
}
