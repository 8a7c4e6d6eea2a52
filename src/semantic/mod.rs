//! Questions about a configuration, each with one answer. Nothing here changes anything.

mod flow;
mod fuel;
mod graph;
mod usages;

pub use flow::*;
pub use fuel::Fuel;
pub use graph::Graph;
pub use usages::*;
