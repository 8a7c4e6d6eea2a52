//! What two versions of a root's graph say of mistakes, cycles and what waits for what.

use std::collections::BTreeSet;

use super::closure::Closure;
use crate::semantic::Graph;
use crate::workspace::{Address, Moves, Root, Tree};

pub struct Ordering {
    before: Closure,
    after: Closure,
    /// The node that each managed resource of the old graph has in the new.
    successors: Vec<Option<usize>>,
}

impl Ordering {
    pub fn of([before, after]: &[Graph; 2], successor: impl Fn(&usize) -> Option<usize>) -> Self {
        let successors = Vec::from_iter(before.managed.iter().map(successor));
        Self {
            before: Closure::of(before, before.managed.iter().copied().map(Some)),
            after: Closure::of(after, successors.iter().copied()),
            successors,
        }
    }

    /// For a root before and after an edit whose only changes of address are `moves`. An error is as
    /// from [`Self::check`].
    pub fn lost_across(
        versions: [(&Tree, &Root); 2],
        moves: &Moves<'_>,
    ) -> Result<Option<String>, String> {
        let graphs = versions.map(|(tree, root)| Graph::of(tree, root));
        let successor = |&node: &usize| {
            let address = graphs[0].address(node);
            let moved = || graphs[1].place(&moves.follow(&Address::parse(&address)?).0.to_string());
            graphs[1].place(&address).or_else(moved)
        };
        let ordering = Self::of(&graphs, successor);
        ordering.check(&graphs).map(|()| ordering.lost(&graphs))
    }

    /// Checks that the graph has gained no mistake and no cycle.
    pub fn check(&self, [before, after]: &[Graph; 2]) -> Result<(), String> {
        if let Some(mistake) = after.mistakes.difference(&before.mistakes).next() {
            return Err(mistake.clone());
        }
        if let (None, Some(node)) = (self.before.in_cycle, self.after.in_cycle) {
            let start = || std::iter::once(after.address(node));
            let (awaited, waiting) = (after.awaited_by(start()), after.waiting_for(start()));
            let members = after
                .managed
                .iter()
                .filter(|it| awaited.nodes.contains(it) && waiting.nodes.contains(it));
            let members = Vec::from_iter(members.map(|&it| after.address(it)));
            let members = some_of(&if members.is_empty() { start().collect() } else { members });
            return Err(format!("it would make a dependency cycle through {members}"));
        }
        Ok(())
    }

    /// Which resources no longer wait for which, as a clause. Nothing if no ordering is lost.
    pub fn lost(&self, [graph, _]: &[Graph; 2]) -> Option<String> {
        let (before, after) = (&self.before, &self.after);
        let (mut resources, mut awaited) = (Vec::new(), BTreeSet::new());
        for (&resource, successor) in
            graph.managed.iter().zip(&self.successors).filter(|_| before.in_cycle.is_none())
        {
            let (Some(was), Some(is)) =
                (before.upstream(resource), successor.and_then(|it| after.upstream(it)))
            else {
                continue;
            };
            let kept = |word: &usize| {
                is.binary_search_by_key(word, |(word, _)| *word).map_or(0, |at| is[at].1)
            };
            let lost = was.iter().map(|(word, bits)| (word, bits & !kept(word)));
            let mut lost = lost.filter(|(_, bits)| *bits != 0).peekable();
            resources.extend(lost.peek().map(|_| graph.address(resource)));
            for (word, bits) in lost {
                let places = (0..64).filter(|bit| bits >> bit & 1 == 1);
                awaited.extend(places.map(|bit| graph.managed[word * 64 + bit]));
            }
        }
        let awaited = BTreeSet::from_iter(awaited.into_iter().map(|it| graph.address(it)));
        let [resources, awaited] = [resources, Vec::from_iter(awaited)].map(|it| some_of(&it));
        (!resources.is_empty()).then(|| format!("{resources} would no longer wait for {awaited}"))
    }
}

fn some_of(addresses: &[String]) -> String {
    const NAMED: usize = 4;
    let named = Vec::from_iter(addresses.iter().take(NAMED).map(|it| format!("`{it}`"))).join(", ");
    match addresses.len().saturating_sub(NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
