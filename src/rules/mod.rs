//! Codemods that are written in HCL: their language, and the places where their rules apply.
//!
//! `parse` reads a file into the types of `language`. `find` gives each match with its edits, and
//! `engine/rules` decides which to make.

mod find;
mod language;
mod manual;
mod parse;
mod pattern;
mod proof;
mod values;
mod versions;

pub use find::{Check, Edit, Match, RuleIndex, Sources};
pub use language::{Rule, RuleSet, Safety};
pub use parse::{RULE_FILE_ENDING, parse};
pub use versions::{Fit, Versions};
