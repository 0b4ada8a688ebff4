//! Level 5 MAT-files, which `save -v6` and `save -v7` write.
//!
//! After a header, the file is a row of elements, each a type, a length and that many bytes. A
//! variable is a matrix element, which may be inside a compressed one, and which is itself a row of
//! elements: flags, shape, name and contents.

mod file;
mod matrix;
mod write;

use functray_base::Class;

pub use file::read;
pub use write::write;

const HEADER_BYTES: usize = 128;
const TAG_BYTES: usize = 8;

/// The types of elements.
mod element {
    pub const INT8: u32 = 1;
    pub const UINT8: u32 = 2;
    pub const UINT16: u32 = 4;
    pub const INT32: u32 = 5;
    pub const UINT32: u32 = 6;
    pub const MATRIX: u32 = 14;
    pub const COMPRESSED: u32 = 15;
    pub const UTF8: u32 = 16;
    pub const UTF16: u32 = 17;
    pub const UTF32: u32 = 18;
}

/// A matrix's flags. The lowest byte is its class.
mod flags {
    pub const CLASS: u32 = 0xff;
    pub const CELL: u32 = 1;
    pub const STRUCT: u32 = 2;
    pub const OBJECT: u32 = 3;
    pub const CHAR: u32 = 4;
    pub const SPARSE: u32 = 5;
    pub const FUNCTION: u32 = 16;
    pub const OPAQUE: u32 = 17;
    pub const LOGICAL: u32 = 0x200;
    pub const COMPLEX: u32 = 0x800;
}

struct Numeric {
    class: Class,
    /// As the class of a matrix.
    flag: u32,
    /// As the type of an element.
    element: u32,
}

const NUMERICS: [Numeric; 10] = [
    Numeric { class: Class::Double, flag: 6, element: 9 },
    Numeric { class: Class::Single, flag: 7, element: 7 },
    Numeric { class: Class::Int8, flag: 8, element: 1 },
    Numeric { class: Class::Uint8, flag: 9, element: 2 },
    Numeric { class: Class::Int16, flag: 10, element: 3 },
    Numeric { class: Class::Uint16, flag: 11, element: 4 },
    Numeric { class: Class::Int32, flag: 12, element: 5 },
    Numeric { class: Class::Uint32, flag: 13, element: 6 },
    Numeric { class: Class::Int64, flag: 14, element: 12 },
    Numeric { class: Class::Uint64, flag: 15, element: 13 },
];

fn damaged() -> String {
    "it is damaged or cut short.".into()
}
