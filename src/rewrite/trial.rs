//! Tries an edit on one fault, for the codemods that find a fix by evaluating.

use std::sync::Arc;

use crate::edit::ChangeSet;
use crate::eval::{Fault, Plan, Scope, Stage, World};
use crate::workspace::{BlockAddress, Declaration, Tree};

/// The configuration around a fault, with an edit or without. It is no verification.
pub struct Trial<'a, 'p> {
    fault: &'a Fault<'p>,
    tree: Arc<Tree>,
}

/// What an edit does to a fault.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    None,
    /// The block still fails, on another value.
    Partial,
    Repaired,
}

impl<'a, 'p> Trial<'a, 'p> {
    pub fn unedited(fault: &'a Fault<'p>) -> Self {
        Self { fault, tree: Arc::clone(&fault.scope().plan.tree) }
    }

    /// Nothing if the edits conflict, or their result does not parse.
    pub fn of(fault: &'a Fault<'p>, changes: &ChangeSet) -> Option<Self> {
        let files = changes.apply().ok()?;
        let files = Vec::from_iter(files.iter().map(|it| (it.path.clone(), it.after().into())));
        Some(Self { fault, tree: Arc::new(fault.scope().plan.tree.with_files(&files).ok()?) })
    }

    pub fn progress(&self) -> Progress {
        let plan = self.plan(self.fault.scope().plan.world.clone());
        let cause = |fault: &Fault<'_>| (fault.origin.owner.clone(), fault.origin.name.clone());
        let progress = |(scope, block): (Scope<'_>, _)| match scope.fault(block) {
            Some(fault) if cause(&fault) == cause(self.fault) => Progress::None,
            Some(_) => Progress::Partial,
            None if scope.expansion(block).invalid => Progress::None,
            None => Progress::Repaired,
        };
        let all = self.blocks(&plan, self.fault.block).into_iter().map(progress);
        all.min().unwrap_or(Progress::None)
    }

    /// Whether the fault gives way, and `block` then has the instances that the failing one had.
    pub fn makes_the_same(&self, block: &Declaration) -> bool {
        self.progress() > Progress::None
            && self.instances(block) == Self::unedited(self.fault).instances(self.fault.block)
    }

    /// Those of `block` in a simulated apply, by their arguments, and how many all resources have.
    fn instances(&self, block: &Declaration) -> (Vec<Option<u64>>, usize) {
        let (plan, mut own, mut total) = (self.simulation(), Vec::new(), 0);
        for (scope, block) in self.blocks(&plan, block) {
            let expansion = scope.expansion(block);
            own.extend(expansion.instances.iter().map(|it| scope.fingerprint(block, it)));
            scope.for_each_scope(&mut |inner| {
                let resources = inner.module().declarations_of("resource");
                total += resources.map(|it| inner.expansion(it).instances.len()).sum::<usize>();
            });
        }
        own.sort_unstable();
        (own, total)
    }

    /// The configuration as if it were applied.
    pub fn simulation(&self) -> Plan {
        self.plan(World::at(Stage::SimulatedApply { reversed: false }))
    }

    fn plan(&self, world: World) -> Plan {
        Plan::new(&self.tree, &self.fault.scope().plan.deployment, world)
    }

    /// `block`, of the failing module, in each instance that `plan` has of that.
    fn blocks<'q>(&self, plan: &'q Plan, block: &Declaration) -> Vec<(Scope<'q>, &'q Declaration)> {
        let scopes = plan.top().instances_at(&self.fault.scope().call_path()).into_iter();
        scopes.filter_map(|it| Some((it, BlockAddress::of(block).find_in(it.module())?))).collect()
    }
}
