//! Tries each strategy, and puts the proposals in order.

use super::rewriter::{StaticKeyRewriter, Strategy};
use crate::edit::FileChange;
use crate::rewrite::{Decline, KeyGroup, Proposal, Settings};
use crate::semantic::Fuel;

struct Tried {
    result: Result<Proposal, Decline>,
    positional_lists: usize,
}

/// Best first.
pub fn proposals(group: &KeyGroup<'_>, settings: Settings) -> Vec<Result<Proposal, Decline>> {
    let mut all: Vec<Tried> = Vec::new();
    for strategy in Strategy::ALL {
        let fuel = Fuel::default();
        let mut rewriter = StaticKeyRewriter::new(group, strategy, settings, &fuel);
        let result = rewriter.rewrite_for_each();
        let tried = Tried { result, positional_lists: rewriter.positional_lists };
        all.insert(all.iter().position(|it| tried.is_plainer_than(it)).unwrap_or(all.len()), tried);
    }
    all.into_iter().map(|tried| tried.result).collect()
}

impl Tried {
    /// Where keys shift either way, one position reads better than several.
    fn is_plainer_than(&self, other: &Self) -> bool {
        let (Ok(own), Ok(others)) = (&self.result, &other.result) else { return false };
        self.positional_lists < other.positional_lists
            && !others.risks.is_empty()
            && growth(own) < growth(others)
    }
}

/// How many characters it adds.
fn growth(proposal: &Proposal) -> isize {
    let growth = |file: &FileChange| {
        let (removed, added) = file.splice();
        added.len() as isize - removed.len() as isize
    };
    proposal.changes.apply().map_or(isize::MAX, |files| files.iter().map(growth).sum())
}
