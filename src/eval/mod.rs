//! Evaluates as a plan does.
//!
//! [`value`], [`expression`] and the functions know nothing of modules. A [`Plan`] gives references
//! their meaning, one [`Scope`] for each module instance, starting from whatever is asked of it.

mod arguments;
mod deferral;
mod deployed;
mod expansion;
pub mod expression;
mod fault;
mod functions;
mod graph;
mod import;
mod node;
mod plan;
mod providers;
mod reference;
mod resource;
mod results;
mod suppose;
mod trace;
mod trail;
mod unseen;
pub mod value;
mod variable;
mod world;

pub use arguments::Attributes;
pub use deferral::{Deferral, Reason, Wait, is_ordering_marker};
pub use expansion::{Instance, Meta, is_stand_in};
pub use fault::Fault;
pub use graph::Graph;
pub use node::{LONGEST_CHAIN, Node};
pub use plan::{Caller, Plan, Scope};
pub use providers::{facts, manifest_keys, matching_files, schema_name};
pub use reference::{Reference, Referent, is_repeated, references_of, step_name};
pub use suppose::ORDERING_INPUT;
pub use trace::{TraceStep, one_line};
pub use trail::{Source, Trail};
pub use variable::example_value;
pub use world::{Inputs, Results, Stage, World, covers};
