//! What to `-target` so that a plan which no fix can repair goes through.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use super::detect::FindingKey;
use crate::eval::value::{Cause, Origin};
use crate::eval::{
    BoundExpr, Fault, Plan, Reason, Scope, Stage, World, covers, is_synthetic_instance,
};
use crate::semantic::Graph;
use crate::workspace::{Address, Deployment, ModuleId, Tree};

/// Rounds of finding further targets for one apply.
const MOST_ROUNDS: usize = 100;
const MOST_APPLIES: usize = 5;

/// Finds the targets for every finding of one deployment.
pub struct TargetPlanner<'a> {
    tree: &'a Arc<Tree>,
    deployment: &'a Deployment,
    graph: Graph,
    /// The blocks that fail from empty state, by address without keys.
    failing: BTreeMap<String, BlockPath>,
    by_block: BTreeMap<(ModuleId, String), Vec<String>>,
}

/// The calls that lead to a block, and the block, each by its index in its module.
type BlockPath = Vec<usize>;

impl<'a> TargetPlanner<'a> {
    pub fn new(tree: &'a Arc<Tree>, deployment: &'a Deployment) -> Self {
        let (mut failing, mut by_block) = (BTreeMap::new(), BTreeMap::<_, Vec<String>>::new());
        let plan = Plan::new(tree, deployment, World::default());
        plan.top().for_each_scope(&mut |scope| {
            for block in scope.module().declarations() {
                plan.context.renew_allowance();
                if scope.fault(block).is_some()
                    && failing
                        .insert(scope.static_address(block), path_of(scope, block.index))
                        .is_none()
                {
                    by_block
                        .entry((scope.module().id, block.address()))
                        .or_default()
                        .push(scope.static_address(block));
                }
            }
        });
        Self { tree, deployment, graph: Graph::of(tree, &deployment.root), failing, by_block }
    }

    /// One list for each apply that must come first. Empty where no targets would do.
    pub fn applies_before(&self, key: &FindingKey) -> Vec<Vec<String>> {
        let blocks = self.by_block.get(&(key.module, key.address.clone())).into_iter().flatten();
        let mut applies = Vec::new();
        let found = self.unblock(
            &blocks.map(String::as_str).collect(),
            &mut BTreeSet::new(),
            &mut applies,
            MOST_APPLIES,
        );
        found.map_or_else(Vec::new, |()| applies)
    }

    fn unblock(
        &self,
        blocks: &BTreeSet<&str>,
        applied: &mut BTreeSet<String>,
        applies: &mut Vec<Vec<String>>,
        most_applies: usize,
    ) -> Option<()> {
        let targets = self.targets(blocks, applied)?;
        // A targeted apply plans all that its targets wait for, which may fail in the same way.
        let awaited = self.graph.awaited_by(targets.iter().map(|target| without_keys(target)));
        let in_the_way: BTreeSet<&str> =
            awaited.into_iter().filter(|address| self.failing.contains_key(*address)).collect();
        if !in_the_way.is_empty() {
            self.unblock(&in_the_way, applied, applies, most_applies.checked_sub(1)?)?;
        }
        let mut needed: Vec<String> = targets.difference(applied).cloned().collect();
        needed.dedup_by(|inner, outer| covers(outer, inner));
        applied.extend(needed.iter().cloned());
        applies.extend(Some(needed).filter(|needed| !needed.is_empty()));
        Some(())
    }

    /// What must exist, besides `applied`, for `blocks` to plan.
    fn targets(
        &self,
        blocks: &BTreeSet<&str>,
        applied: &BTreeSet<String>,
    ) -> Option<BTreeSet<String>> {
        let mut targets = BTreeSet::new();
        for _ in 0..MOST_ROUNDS {
            let plan = Plan::new(
                self.tree,
                self.deployment,
                World::at(Stage::Planned { applied: applied | &targets }),
            );
            let faults = blocks
                .iter()
                .filter_map(|block| self.failing.get(*block))
                .flat_map(|path| faults_at(plan.top(), path));
            let blockers = faults.map(|fault| blocker(&fault.node, &fault.origin, MOST_APPLIES));
            let blockers: BTreeSet<String> = blockers.collect::<Option<_>>()?;
            if blockers.is_subset(&targets) {
                return blockers.is_empty().then_some(targets);
            }
            targets.extend(blockers);
        }
        None
    }
}

fn path_of(scope: Scope<'_>, index: usize) -> BlockPath {
    let mut path =
        scope.caller().map_or_else(Vec::new, |caller| path_of(caller.scope, caller.call.index));
    path.push(index);
    path
}

fn faults_at<'p>(scope: Scope<'p>, path: &[usize]) -> Vec<Fault<'p>> {
    let block = |index: &usize| &scope.module().declarations()[*index];
    scope.plan.context.renew_allowance();
    match path {
        [] => Vec::new(),
        [last] => scope.fault(block(last)).into_iter().collect(),
        [call, rest @ ..] => scope
            .children(block(call))
            .into_iter()
            .flat_map(|child| faults_at(child, rest))
            .collect(),
    }
}

/// The resource or module that must exist for `origin` to be known.
fn blocker(node: &BoundExpr<'_>, origin: &Rc<Origin>, depth: usize) -> Option<String> {
    if origin.cause == Cause::Impure {
        return None;
    }
    let source = node.provenance(origin).source;
    let address = match source.as_ref().map(|source| (source, source.deferral())) {
        Some((source, None)) => source.scope.address(source.block),
        Some((source, Some(deferral))) => match &deferral.reason {
            Reason::Reference(_, wait) | Reason::ModuleDependsOn(_, wait) => wait.address.clone(),
            Reason::Argument(name, origin) => {
                blocker(&source.argument_holding(name, origin)?, origin, depth.checked_sub(1)?)?
            }
            Reason::Hypothetical => return None,
        },
        None if origin.cause == Cause::Deferred => return None,
        None => origin.owner.as_ref()?.to_string(),
    };
    // Without an instance's real key, the whole of its call is the target.
    let unknown_key = address.match_indices('[').map(|(at, _)| at).rfind(|&at| {
        is_synthetic_instance(&address[at..]) && !is_synthetic_instance(&address[..at])
    });
    Some(address[..unknown_key.unwrap_or(address.len())].to_owned())
}

/// `module.a["x"].aws_vpc.b[0]` as `module.a.aws_vpc.b`.
fn without_keys(address: &str) -> String {
    Address::parse(address).map_or_else(|| address.to_owned(), |it| it.without_keys().to_string())
}
