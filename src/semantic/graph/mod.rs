//! Terraform's graph of what waits for what, without instances.

mod build;
mod nodes;
mod one_module;
#[cfg(test)]
mod tests;

pub use nodes::Graph;
pub use one_module::ModuleGraph;
