//! What to `-target` so that a plan which no fix can repair goes through.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use super::proof::Graph;
use super::states::without_keys;
use super::survey::Site;
use crate::eval::value::{Cause, Origin};
use crate::eval::{Fault, Node, Plan, Reason, Stage, World, covers, is_stand_in};
use crate::workspace::{Root, Tree};

const MOST_TARGETS: usize = 100;
const MOST_APPLIES: usize = 5;

/// One list for each apply that must come first. Empty where no targets would do.
pub fn applies_before(site: &Site, tree: &Arc<Tree>, root: &Root) -> Vec<Vec<String>> {
    let planner = Planner { tree, root, graph: Graph::of(tree, root) };
    let mut applies = Vec::new();
    let at_site = |fault: &Fault<'_>| {
        fault.scope().module().id == site.module && fault.block.address() == site.address
    };
    planner
        .unblock(&at_site, &mut BTreeSet::new(), &mut applies, MOST_APPLIES)
        .map_or_else(Vec::new, |()| applies)
}

struct Planner<'a> {
    tree: &'a Arc<Tree>,
    root: &'a Root,
    graph: Graph,
}

impl Planner<'_> {
    fn unblock(
        &self,
        wanted: &dyn Fn(&Fault<'_>) -> bool,
        applied: &mut BTreeSet<String>,
        applies: &mut Vec<Vec<String>>,
        most_applies: usize,
    ) -> Option<()> {
        let failing = self
            .faults(applied, &|_| true, |fault| Some(fault.scope().static_address(fault.block)))?;
        let mut targets = BTreeSet::new();
        loop {
            let blockers = self.faults(&(&*applied | &targets), wanted, |fault| {
                blocker(&fault.node, &fault.origin, MOST_APPLIES)
            })?;
            if blockers.is_empty() {
                break;
            }
            if blockers.is_subset(&targets) || targets.len() > MOST_TARGETS {
                return None;
            }
            targets.extend(blockers);
        }
        // A targeted apply plans all that its targets wait for, which may fail in the same way.
        let awaited = |target: &String| {
            self.graph.awaited_among(&without_keys(target), failing.iter().map(String::as_str))
        };
        let in_the_way: BTreeSet<&str> = targets.iter().flat_map(awaited).collect();
        if !in_the_way.is_empty() {
            let is_in_the_way = |fault: &Fault<'_>| {
                in_the_way.contains(fault.scope().static_address(fault.block).as_str())
            };
            self.unblock(&is_in_the_way, applied, applies, most_applies.checked_sub(1)?)?;
        }
        let is_needed = |target: &&String| {
            !applied.contains(*target)
                && !targets.iter().any(|other| other != *target && covers(other, target))
        };
        let needed: Vec<String> = targets.iter().filter(is_needed).cloned().collect();
        applied.extend(needed.iter().cloned());
        applies.extend(Some(needed).filter(|needed| !needed.is_empty()));
        Some(())
    }

    fn faults(
        &self,
        applied: &BTreeSet<String>,
        wanted: &dyn Fn(&Fault<'_>) -> bool,
        describe: impl Fn(&Fault<'_>) -> Option<String>,
    ) -> Option<BTreeSet<String>> {
        let plan =
            Plan::new(self.tree, self.root, World::at(Stage::Planned { applied: applied.clone() }));
        let mut found = Vec::new();
        plan.top().for_each_scope(&mut |scope| {
            let faults =
                scope.module().declarations().iter().filter_map(|block| scope.fault(block));
            found.extend(faults.filter(|fault| wanted(fault)).map(|fault| describe(&fault)));
        });
        found.into_iter().collect()
    }
}

/// The resource or module that must exist for `origin` to be known.
fn blocker(node: &Node<'_>, origin: &Rc<Origin>, depth: usize) -> Option<String> {
    if origin.cause == Cause::Impure {
        return None;
    }
    let source = node.trail(origin).source;
    let address = match source.as_ref().map(|source| (source, source.deferral())) {
        Some((source, None)) => source.scope.address(source.block),
        Some((source, Some(deferral))) => match &deferral.reason {
            Reason::Reference(_, wait) | Reason::ModuleDependsOn(_, wait) => wait.address.clone(),
            Reason::Argument(name, origin) => {
                blocker(&source.argument_holding(name, origin)?, origin, depth.checked_sub(1)?)?
            }
            Reason::Supposed => return None,
        },
        None if origin.cause == Cause::Deferred => return None,
        None => origin.owner.as_ref()?.to_string(),
    };
    // Without an instance's real key, the whole of its call is the target.
    let unknown_key = address
        .match_indices('[')
        .map(|(at, _)| at)
        .rfind(|&at| is_stand_in(&address[at..]) && !is_stand_in(&address[..at]));
    Some(address[..unknown_key.unwrap_or(address.len())].to_owned())
}
