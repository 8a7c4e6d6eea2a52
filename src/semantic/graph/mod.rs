//! Terraform's graph of what waits for what, without instances.

mod build;
mod edges;
mod module_nodes;
mod nodes;
mod one_module;
#[cfg(test)]
mod tests;

pub use edges::Edges;
pub use module_nodes::CodeHash;
pub use nodes::{Graph, NodeSet};
pub use one_module::ModuleGraph;
