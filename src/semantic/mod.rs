//! Questions about a configuration, each with one answer. Nothing here changes anything.

mod attributes;
mod callers;
mod early_reads;
mod evaluation;
mod file_writers;
mod flow;
mod fuel;
mod functions;
mod graph;
mod mappings;
mod mentions;
mod name;
mod own_call;
mod path;
mod reads;
mod static_type;
mod type_inference;
mod upstream;
mod usages;
mod versions;

pub use attributes::IsSet;
pub use callers::calls_above;
pub use early_reads::{doubt_about_early_read, looks_nothing_up};
pub use evaluation::always_evaluated;
pub use flow::*;
pub use fuel::Fuel;
pub use functions::Functions;
pub use graph::{CodeHash, Edges, Graph, ModuleGraph, NodeSet};
pub use mappings::is_needed_as_mapping;
pub use mentions::*;
pub use name::Name;
pub use own_call::OwnCall;
pub use reads::{Followed, Read, ReadForm, Reads};
pub use static_type::{Defaults, StaticType, TypeKind};
pub use upstream::Upstream;
pub use usages::*;
pub use versions::{
    is_guaranteed, lowest_provider_version, may_have_precondition, may_use, provider_constraint,
};
