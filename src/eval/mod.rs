//! Evaluates as a plan does.
//!
//! [`value`], [`expression`] and the functions know nothing of modules. A [`Plan`] gives references
//! their meaning, one [`Scope`] for each module instance, starting from whatever is asked of it.

mod deferral;
mod expansion;
pub mod expression;
mod fault;
mod functions;
mod node;
mod plan;
mod providers;
mod reference;
mod resource;
mod suppose;
mod trace;
pub mod value;
mod variable;
mod world;

pub use deferral::{Deferral, Reason, Wait, is_ordering_marker};
pub use expansion::{Expansion, Instance, Meta, is_stand_in};
pub use fault::Fault;
pub use node::{LONGEST_CHAIN, Node};
pub use plan::{Caller, Plan, Scope};
pub use providers::{manifest_keys, matching_files};
pub use reference::{Reference, Referent, is_repeated, references_of, step_name};
pub use resource::Attributes;
pub use suppose::ORDERING_INPUT;
pub use trace::{Source, TraceStep, Trail, one_line};
pub use world::{Inputs, Stage, World, covers};
