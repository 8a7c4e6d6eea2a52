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

/// In the order in which they are tried: those that keep addresses first.
pub static CODEMODS: &[&Codemod] = &[
    &try_to_lookup::CODEMOD,
    &module_depends_on::CODEMOD,
    &presence_flag::CODEMOD,
    &explicit_count::CODEMOD,
    &existing_input::CODEMOD,
    &file_keys::CODEMOD,
    &static_keys::CODEMOD,
    &known_values::CODEMOD,
    &module_for_each::CODEMOD,
    &count_to_for_each::CODEMOD,
];
