//! What a parameter with no declared type seems to be, from its help, its default and its uses.
//! It guides agents and the reading of their strings, and never refuses a value.

use enumset::{EnumSet, EnumSetType};

#[derive(Debug, EnumSetType)]
pub enum Kind {
    /// A number or an array of numbers, as arithmetic shows.
    Number,
    /// A Python `int`, so that `3.0` arrives as `3`.
    Integer,
    /// A Python `float`, so that `3` arrives as `3.0`.
    Float,
    Boolean,
    Text,
    /// A Python list or tuple, or a cell array.
    List,
    /// A NumPy array, so that a list of numbers arrives as one.
    Array,
    /// A dict or a struct.
    Record,
}

/// Every kind that there is a sign of. It is empty where there is none.
pub type Kinds = EnumSet<Kind>;
