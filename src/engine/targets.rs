//! What to `-target` so that a plan which no fix can repair goes through: one sequence for a root.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::blockers::Blockers;
use super::detect::FindingKey;
use crate::eval::{Fault, Plan, Stage, World, covers, is_covered};
use crate::semantic::Graph;
use crate::workspace::{Address, BlockAddress, Deployment, ModuleId, Tree};

/// Rounds of finding further targets for one apply.
const MOST_ROUNDS: usize = 100;
const MOST_APPLIES: usize = 6;
/// With more in one apply, whole module calls are named where they can be.
const FEW_TARGETS: usize = 4;

type Targets = BTreeSet<String>;

/// The applies that must come before a plain one.
#[derive(Default)]
pub struct TargetSequence {
    applies: Arc<Vec<Vec<String>>>,
    /// The blocks that plan after them, and did not before.
    unblocked: BTreeSet<(ModuleId, String)>,
}

struct Planner<'a> {
    tree: &'a Arc<Tree>,
    deployment: &'a Deployment,
    graph: Graph,
    /// The blocks that fail from empty state. An apply makes no other fail.
    suspects: BTreeSet<(Vec<String>, BlockAddress)>,
    /// With all that they wait for.
    applied: Targets,
}

impl TargetSequence {
    pub fn of(tree: &Arc<Tree>, deployment: &Deployment) -> Self {
        let graph = Graph::of(tree, &deployment.root);
        let suspects = suspects(&Plan::new(tree, deployment, World::default()));
        let mut planner = Planner { tree, deployment, graph, suspects, applied: Targets::new() };
        let (mut applies, mut wanted) = (Vec::new(), Targets::new());
        let mut failing = planner.failing();
        let mut unblocked = BTreeSet::from_iter(failing.values().cloned());
        while applies.len() < MOST_APPLIES && !(failing.is_empty() && wanted.is_empty()) {
            wanted.append(&mut planner.wanted());
            // A targeted apply plans all that its targets wait for, which may fail in the same way.
            let ready =
                Targets::from_iter(wanted.extract_if(.., |it| planner.can_apply(it, &failing)));
            if ready.is_empty() {
                break;
            }
            let targets = planner.shortened(ready, &failing);
            planner.apply(&targets);
            wanted.retain(|target| !is_covered(target, &planner.applied));
            applies.push(targets);
            failing = planner.failing();
        }
        // What is still wanted may be what a data source that is now read should have found.
        let failing = BTreeSet::from_iter(failing.into_values());
        unblocked.retain(|block| wanted.is_empty() && !failing.contains(block));
        Self { applies: applies.into(), unblocked }
    }

    /// One list for each apply. Empty where they would not get the plan past this finding.
    pub fn applies_before(&self, key: &FindingKey) -> Arc<Vec<Vec<String>>> {
        let is_unblocked = self.unblocked.contains(&(key.module, key.address.clone()));
        if is_unblocked { Arc::clone(&self.applies) } else { Arc::default() }
    }
}

/// Each failing block by its address without keys, and as its module has it.
type Failing = BTreeMap<String, (ModuleId, String)>;

impl Planner<'_> {
    fn for_each_fault(&self, applied: Targets, visit: &mut impl FnMut(&Fault<'_>)) {
        let plan = Plan::new(self.tree, self.deployment, World::at(Stage::Planned { applied }));
        for (calls, block) in &self.suspects {
            for scope in plan.top().instances_at(calls) {
                plan.context.renew_allowance();
                block
                    .find_in(scope.module())
                    .and_then(|it| scope.fault(it))
                    .iter()
                    .for_each(&mut *visit);
            }
        }
    }

    fn failing(&self) -> Failing {
        let mut failing = Failing::new();
        self.for_each_fault(self.applied.clone(), &mut |fault| {
            let own = (fault.scope().module().id, fault.block.address());
            failing.insert(fault.scope().static_address(fault.block), own);
        });
        failing
    }

    /// What must exist, besides what is applied, for the failing blocks to plan.
    fn wanted(&self) -> Targets {
        let mut targets = Targets::new();
        for _ in 0..MOST_ROUNDS {
            let mut blockers = Blockers::new(&self.graph);
            self.for_each_fault(&self.applied | &targets, &mut |fault| blockers.add(fault));
            let before = targets.len();
            targets.extend(blockers.addresses.difference(&self.applied).cloned());
            if targets.len() == before {
                break;
            }
        }
        targets
    }

    fn can_apply(&self, target: &str, failing: &Failing) -> bool {
        let awaited = self.graph.awaited_by([without_keys(target)].iter());
        !awaited.addresses().any(|address| failing.contains_key(&address))
    }

    fn apply(&mut self, targets: &[String]) {
        let named = Targets::from_iter(targets.iter().map(|target| without_keys(target)));
        let awaited = self.graph.awaited_by(named.iter());
        let awaited = self.graph.managed.iter().filter(|it| awaited.nodes.contains(it));
        let awaited = awaited.map(|&node| self.graph.address(node));
        self.applied
            .extend(awaited.filter(|it| !named.contains(it)).chain(targets.iter().cloned()));
    }

    /// As few targets as apply all of `targets`.
    fn shortened(&self, mut targets: Targets, failing: &Failing) -> Vec<String> {
        let named = Targets::from_iter(targets.iter().map(|target| without_keys(target)));
        let implied = self.graph.awaited_by_others(named.iter());
        targets.retain(|target| !implied.contains(&without_keys(target)));
        if targets.len() > FEW_TARGETS {
            let mut inside = BTreeMap::<String, usize>::new();
            targets
                .iter()
                .filter_map(|it| outermost_call(it))
                .for_each(|it| *inside.entry(it).or_default() += 1);
            let shared = inside.into_iter().filter(|(_, count)| *count > 1).map(|(call, _)| call);
            let calls = Targets::from_iter(shared.filter(|call| self.can_apply(call, failing)));
            targets.retain(|it| outermost_call(it).is_none_or(|call| !calls.contains(&call)));
            targets.extend(calls);
        }
        let mut targets = Vec::from_iter(targets);
        targets.dedup_by(|inner, outer| covers(outer, inner));
        targets
    }
}

/// Each with the names of the calls that lead to it.
fn suspects(plan: &Plan) -> BTreeSet<(Vec<String>, BlockAddress)> {
    let mut suspects = BTreeSet::new();
    plan.top().for_each_scope(&mut |scope| {
        for block in scope.module().declarations() {
            plan.context.renew_allowance();
            if scope.fault(block).is_some() {
                let calls = scope.call_path().into_iter().map(str::to_owned).collect();
                suspects.insert((calls, BlockAddress::of(block)));
            }
        }
    });
    suspects
}

fn outermost_call(target: &str) -> Option<String> {
    let address = Address::parse(target).filter(|it| it.0.len() > 1)?;
    Some(address.0.first()?.0.to_string())
}

/// `module.a["x"].aws_vpc.b[0]` as `module.a.aws_vpc.b`.
fn without_keys(address: &str) -> String {
    Address::parse(address).map_or_else(|| address.to_owned(), |it| it.without_keys().to_string())
}
