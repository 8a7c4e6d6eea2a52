//! The rewrites: a finding in, a change set out. The engine verifies it.

mod catalog;
mod count_to_for_each;
mod definition;
mod existing_input;
mod explicit_count;
mod file_keys;
mod known_values;
mod module_depends_on;
mod module_for_each;
mod presence_flag;
mod static_keys;
mod try_to_lookup;

pub use catalog::{Catalog, RESERVED_NAMES};
pub use definition::{Codemod, Diagnostic, Level};
