//! Code that a plan can evaluate, for a property of a value that it does not know.
//!
//! `candidates` finds the tests that keep a `count` or `for_each` unknown. A [`Deriver`] writes each
//! property by the rules in `presence` and `length`. Where only a caller can know it, the module gets
//! a helper input (`stated`). A `simulation` is the last resort.

mod at_call;
mod candidates;
mod copy;
mod deriver;
mod elements;
mod length;
mod presence;
mod property;
mod proposals;
mod simplify;
mod simulation;
mod stated;

pub use at_call::{passed_argument, replace_argument};
pub use candidates::{Candidate, TestKind, UnknownTest, find_candidates};
pub use deriver::Deriver;
pub use elements::Segment;
pub use property::{Property, PropertyTest};
pub use proposals::{expression, proposals};
pub use stated::Disagreement;
