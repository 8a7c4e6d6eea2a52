//! Bounds the work of following values, as definitions may be cyclic, deep or doubled at each step.

use std::cell::Cell;

/// One is shared by all that a codemod does for one proposal.
pub struct Fuel {
    steps: Cell<usize>,
    depth: Cell<usize>,
}

impl Default for Fuel {
    fn default() -> Self {
        Self { steps: Cell::new(20_000), depth: Cell::new(120) }
    }
}

impl Fuel {
    /// Runs `inner` one level deeper. Nothing once the steps or the depth are used up.
    pub fn step<T>(&self, inner: impl FnOnce() -> T) -> Option<T> {
        self.steps.set(self.steps.get().checked_sub(1)?);
        self.depth.set(self.depth.get().checked_sub(1)?);
        let result = inner();
        self.depth.set(self.depth.get() + 1);
        Some(result)
    }
}
