//! Questions about a configuration, each with one answer. Nothing here changes anything.

mod attributes;
mod callers;
mod flow;
mod fuel;
mod functions;
mod graph;
mod path;
mod static_type;
mod type_inference;
mod upstream;
mod usages;
mod versions;

pub use attributes::IsSet;
pub use callers::calls_reaching;
pub use flow::*;
pub use fuel::Fuel;
pub use functions::Functions;
pub use graph::Graph;
pub use static_type::{Defaults, StaticType, TypeKind};
pub use upstream::Upstream;
pub use usages::*;
pub use versions::{every_caller_may_use, is_guaranteed, may_have_precondition, may_use};
