//! What must exist for a `count` or `for_each` to be known, and to be what it will stay.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::eval::value::{Cause, Origin};
use crate::eval::{BoundExpr, Fault, Reason, Source, is_synthetic_instance};
use crate::rewrite::names::singular;
use crate::semantic::{Graph, looks_nothing_up};
use crate::workspace::{Address, Target};

const MOST_DATA_SOURCES: usize = 5;

pub struct Blockers<'a> {
    graph: &'a Graph,
    /// As `-target` takes them.
    pub addresses: BTreeSet<String>,
    /// The data sources whose results have been provided for.
    lookups: BTreeSet<String>,
}

impl<'a> Blockers<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, addresses: BTreeSet::new(), lookups: BTreeSet::new() }
    }

    pub fn add(&mut self, fault: &Fault<'_>) {
        let blocker = self.blocker(&fault.node, &fault.origin, MOST_DATA_SOURCES);
        self.addresses.extend(blocker.map(|address| as_target(&address)));
    }

    /// The resource or module that must exist for `origin` to be known.
    fn blocker(
        &mut self,
        node: &BoundExpr<'_>,
        origin: &Rc<Origin>,
        depth: usize,
    ) -> Option<String> {
        let source = node.provenance(origin).source.or_else(|| node.scope.plan.source_of(origin));
        let source = source.filter(|_| origin.cause != Cause::Impure)?;
        let Some(deferral) = source.deferral() else {
            return Some(source.scope.address(source.block));
        };
        let blocker = match &deferral.reason {
            Reason::ModuleDependsOn(_, wait) => return Some(wait.address.clone()),
            Reason::Reference(_, wait) => wait.address.clone(),
            Reason::Argument(name, origin) => self.blocker(
                &source.argument_holding(name, origin)?,
                origin,
                depth.checked_sub(1)?,
            )?,
            Reason::Hypothetical => return None,
        };
        // A `depends_on` says itself what the read must come after.
        if !looks_nothing_up(source.block)
            && source.block.argument("depends_on").is_none()
            && self.lookups.insert(source.scope.address(source.block))
        {
            self.add_what_may_be_found(&source, &blocker);
        }
        Some(blocker)
    }

    /// Once `blocker` exists, `source` is read while planning, and misses what is created later.
    /// That is the resources of its own type or, where there are none, whatever follows `blocker`.
    fn add_what_may_be_found(&mut self, source: &Source<'_>, blocker: &str) {
        let blocker = Address::parse(blocker).map(|it| it.without_keys().to_string());
        let after_blocker = self.graph.waiting_for(blocker.iter());
        let after_source =
            self.graph.waiting_for([source.scope.static_address(source.block)].iter());
        let wanted =
            singular(source.block.type_name().unwrap_or_default().trim_end_matches("_ids"));
        let (mut of_type, mut following) = (Vec::new(), Vec::new());
        source.scope.plan.top().for_each_scope(&mut |scope| {
            for block in scope.module().declarations() {
                let is_unseen = block.kind() == "module" && scope.target(block) == Target::Remote;
                if block.kind() != "resource" && !is_unseen {
                    continue;
                }
                let (address, is_of_type) =
                    (scope.static_address(block), block.type_name() == Some(&wanted));
                if after_source.contains(&address)
                    || !is_of_type && !after_blocker.contains(&address)
                    || scope.expansion(block).instances.is_empty()
                {
                    continue;
                }
                let target = as_target(&scope.address(block));
                if is_of_type { of_type.push(target) } else { following.push((target, is_unseen)) }
            }
        });
        following.retain(|(_, is_unseen)| *is_unseen || of_type.is_empty());
        self.addresses.extend(of_type.into_iter().chain(following.into_iter().map(|it| it.0)));
    }
}

/// Without an instance's real key, the whole of its call is the target.
fn as_target(address: &str) -> String {
    let unknown_key = address.match_indices('[').map(|(at, _)| at).rfind(|&at| {
        is_synthetic_instance(&address[at..]) && !is_synthetic_instance(&address[..at])
    });
    address[..unknown_key.unwrap_or(address.len())].to_owned()
}
