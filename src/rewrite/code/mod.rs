//! An expression under construction: new code, the user's code, or one inside the other.
//!
//! [`make`] builds new code, and [`written`] reads the user's. Both leave parentheses to
//! [`precedence`], and line breaks to [`print`].

mod interpolation;
mod kind;
mod layout;
pub mod make;
mod precedence;
mod print;
#[cfg(test)]
mod tests;
mod written;

pub use kind::{Code, ForParts, Kind, Needs};
pub(crate) use written::code;
