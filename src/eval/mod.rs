//! Evaluates as a plan does.
//!
//! [`value`], [`expression`] and the functions know nothing of modules. A [`Plan`] gives references
//! their meaning, one [`Scope`] for each module instance, starting from whatever is asked of it.

mod arguments;
mod bound_expr;
mod deferral;
mod deployed;
mod expansion;
pub mod expression;
mod fault;
mod functions;
mod helper_input;
mod hypothetical_caller;
mod import;
mod plan;
mod provenance;
mod provider_address;
mod providers;
mod reference;
mod remote_module;
mod resource;
mod results;
mod reuse;
mod surely_known;
mod terragrunt;
mod trace;
pub mod value;
mod variable;
mod world;

pub use arguments::Attributes;
pub use bound_expr::BoundExpr;
pub use deferral::{Deferral, Reason, Wait, is_ordering_marker};
pub use expansion::{Instance, Meta, is_synthetic_instance};
pub use fault::Fault;
pub use helper_input::{HelperKind, ORDERING_INPUT};
pub use plan::{Caller, Plan, Scope};
pub use provenance::{Provenance, Source};
pub use providers::{
    Format, Part, ProviderValue, TypeAttribute, facts, manifest_keys, matching_files, schema_name,
};
pub use reference::{Reference, Referent, is_repeated, is_single, references_of, step_name};
pub use terragrunt::read_unit;
pub use trace::{TraceStep, one_line};
pub use variable::example_value;
pub use world::{Inputs, Results, Stage, World, covers, is_covered};
