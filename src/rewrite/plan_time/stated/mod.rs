//! A count or a flag that is stated ahead of apply: `coalesce(var.ids_count, length(var.ids))`.
//!
//! `value` writes it, under the names of `naming`, and `guard` checks it. `supply` has each caller
//! state it. `existing` recognises one, and `disagreement` finds those that are wrong.

mod disagreement;
mod existing;
mod guard;
mod module_tests;
mod naming;
mod null_safe;
mod supply;
mod value;

pub use disagreement::Disagreement;
pub use existing::ExistingOverride;
pub use module_tests::{is_counted, resources_decided_by};
pub use value::StatedValue;
