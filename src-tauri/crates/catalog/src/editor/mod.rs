//! Edits extension files. The text is the one truth: a form is read from it, and an edit touches
//! only the values that differ, so unknown fields and the user's layout stay.

mod cst;
mod document;
mod form;
mod from_function;
#[cfg(test)]
mod tests;
mod write;

pub use document::Document;
pub use form::{ParameterForm, ToolForm, tools};
pub use from_function::{add_function, functions_in, read};
pub use write::{add_tool, change_tool, remove_tool};
