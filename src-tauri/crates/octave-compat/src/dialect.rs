//! Which of the two languages a file is written in.

use std::path::Path;

use functray_base::Problem;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    Matlab,
    Octave,
}

/// What a file has that only one of the languages has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Signs {
    pub octave_syntax: bool,
    pub arguments_block: bool,
    /// A call of a function that only Octave has.
    pub octave_usage: bool,
    /// A call of a function that only MATLAB has, words joined with `+`, or `Name=value`.
    pub matlab_usage: bool,
    /// It asks which of the two it runs on, so it may call the functions of both.
    pub portable: bool,
}

impl Signs {
    pub fn shown(self) -> Option<Dialect> {
        match self {
            Self { octave_syntax: true, .. } => Some(Dialect::Octave),
            Self { arguments_block: true, .. } => Some(Dialect::Matlab),
            Self { portable: true, .. } => None,
            Self { octave_usage: true, matlab_usage: false, .. } => Some(Dialect::Octave),
            Self { octave_usage: false, matlab_usage: true, .. } => Some(Dialect::Matlab),
            _ => None,
        }
    }

    /// The file's own dialect. No declaration can make MATLAB of syntax that MATLAB rejects.
    pub fn given(self, declared: Option<Dialect>) -> Option<Dialect> {
        declared.filter(|_| !self.octave_syntax).or(self.shown())
    }

    pub fn of_evaluated_code(self) -> Dialect {
        Self { portable: false, ..self }.shown().unwrap_or(Dialect::Matlab)
    }
}

/// The one dialect among these, if there is exactly one.
pub fn unanimous(dialects: impl IntoIterator<Item = Dialect>) -> Option<Dialect> {
    let mut dialects = dialects.into_iter();
    dialects.next().filter(|&first| dialects.all(|other| other == first))
}

pub fn undecided(file: &Path, line: usize) -> Problem {
    let cause = "This line means one thing in MATLAB and another in Octave, and nothing shows \
                 which of them the file is written for.";
    let fix = "Choose the source's language (--language matlab or octave), or give an extension \
               file's tool a `language`.";
    Problem::new(file, cause, fix).at(line)
}
