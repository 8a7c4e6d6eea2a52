//! An expression under construction: new code, the user's code, or one inside the other.
//!
//! [`make`] builds new code, and [`written`] reads the user's. Both leave parentheses to
//! [`precedence`], and line breaks to [`print`].

mod commented;
mod interpolation;
mod kind;
mod layout;
mod lists;
pub mod make;
mod precedence;
mod print;
#[cfg(test)]
mod tests;
mod written;

pub use commented::CommentedItem;
pub(super) use commented::lines_of;
pub use kind::{Code, ForParts, Kind, Needs};
pub(crate) use written::code;
