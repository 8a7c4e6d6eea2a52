//! What is deployed, from `terraform state pull` or `terraform show -json`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use smol_str::SmolStr;

use crate::problem::Problem;

pub struct State {
    /// Where it was read from, for messages.
    pub path: PathBuf,
    /// By address without the instance key: `module.net["a"].aws_subnet.private`, `data.x.y`.
    /// Keys within it are written as [`InstanceKey`] displays them.
    pub resources: BTreeMap<String, BTreeMap<InstanceKey, StateInstance>>,
    /// Every string in it that is marked sensitive, or held by an attribute that always is.
    pub secrets: Vec<String>,
}

pub struct StateInstance {
    /// Plain values in either form: the `{"value": ..., "type": ...}` of dynamic ones is unwrapped.
    pub attributes: serde_json::Map<String, serde_json::Value>,
}

impl State {
    pub fn parse(path: PathBuf, text: &str) -> Result<State, Problem> {
        todo!()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum InstanceKey {
    None,
    Index(usize),
    Name(SmolStr),
}

/// As it follows an address in HCL: nothing, `[0]` or `["a"]`.
impl std::fmt::Display for InstanceKey {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::None => Ok(()),
            Self::Index(index) => write!(out, "[{index}]"),
            Self::Name(name) => write!(out, "[{}]", crate::syntax::quote(name)),
        }
    }
}
