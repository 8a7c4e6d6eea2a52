//! The circumstances that a configuration is evaluated in.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::TypeAttribute;
use super::value::Value;
use crate::workspace::{ModuleId, State};

#[derive(Clone, Default)]
pub struct World {
    pub stage: Stage,
    pub inputs: Inputs,
    /// For an instance that has moved, or an input that has been renamed, by its address now: the old one.
    pub deployed_at: Arc<FxHashMap<String, String>>,
    /// The top module is called with a `depends_on` that waits.
    pub defers_all: bool,
    /// Data sources, by module and index, that only an apply-time argument defers.
    pub undeferred: Arc<FxHashSet<(ModuleId, usize)>>,
    /// Inputs of the top module that beat all others.
    pub overrides: Rc<BTreeMap<SmolStr, Value>>,
    pub results: Results,
    /// It is compared with another version of the code, where a data source may have any name. So
    /// one's results follow from its arguments, and each instance remembers those that were read.
    pub spans_versions: bool,
    /// Once applied, these are taken to be made as their formats say.
    pub formatted: Arc<[TypeAttribute]>,
}

/// What a simulated apply takes the computed attributes to be, where nothing certain is known of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Results {
    #[default]
    Distinct,
    /// The same for every object.
    Repeated,
    Empty,
}

#[derive(Clone)]
pub enum Stage {
    /// A plan from a state that holds only these resources and modules.
    Planned { applied: BTreeSet<String> },
    /// As if applied: each computed attribute is a placeholder.
    SimulatedApply { reversed: bool },
    /// As it was applied.
    Deployed(Arc<State>),
}

impl Default for Stage {
    fn default() -> Self {
        Self::Planned { applied: BTreeSet::new() }
    }
}

/// Where the top module's inputs come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inputs {
    /// Value files and defaults.
    #[default]
    Given,
    /// Value files only: whoever runs the plan may override a default.
    Overridable,
    /// A future caller, who may pass apply-time values and add `depends_on`.
    Hypothetical,
}

impl World {
    pub fn at(stage: Stage) -> Self {
        Self { stage, ..Self::default() }
    }

    pub fn with_inputs(inputs: Inputs) -> Self {
        Self { inputs, ..Self::default() }
    }

    /// Whether the resource or module at `address` is yet to be created.
    pub fn is_pending(&self, address: &str) -> bool {
        match &self.stage {
            Stage::Planned { applied } => !is_covered(address, applied),
            Stage::SimulatedApply { .. } | Stage::Deployed(_) => false,
        }
    }

    pub fn simulation(&self) -> Option<bool> {
        match self.stage {
            Stage::SimulatedApply { reversed } => Some(reversed),
            _ => None,
        }
    }
}

/// Whether `address` is `outer`, an instance of it, or something inside it.
pub fn covers(outer: &str, address: &str) -> bool {
    address.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// Whether one of `targets` [`covers`] it.
pub fn is_covered(address: &str, targets: &BTreeSet<String>) -> bool {
    let ends = address.match_indices(['.', '[']).map(|(end, _)| end).chain([address.len()]);
    !targets.is_empty() && ends.into_iter().any(|end| targets.contains(&address[..end]))
}
