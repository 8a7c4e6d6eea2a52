//! Gives static keys to a set of apply-time values, or to a map with one in its keys.

mod attribute_keys;
mod distinct;
mod elements;
mod filter;
mod for_each;
mod gathering;
mod helpers;
mod inputs;
mod key_lists;
mod literals;
mod loop_keys;
mod map_code;
mod maps;
mod names;
mod order;
mod positions;
mod product;
mod references;
mod rewriter;
mod shapes;
mod static_key;
mod survivors;
mod uniqueness;
mod whole_set;

use self::rewriter::{StaticKeyRewriter, Strategy};
use crate::codemod::definition::Codemod;
use crate::edit::FileChange;
use crate::eval::{Fault, Meta, Reason};
use crate::rewrite::{Attempt, Decline, KeyGroup, Proposal, Settings, any_proposal};
use crate::semantic::Fuel;

pub static CODEMOD: Codemod = Codemod {
    name: "static-keys",
    summary: "Key a for_each over apply-time values by static names",
    manual: include_str!("../../../codemods/static-keys/README.md"),
    opt_in: false,
    repair: Some(repair),
    inspection: None,
};

fn repair(fault: &Fault<'_>, settings: Settings) -> Attempt {
    if fault.meta != Meta::ForEach
        || fault.block.kind() == "import"
        || is_deferred_by_a_caller(fault)
    {
        return Err(Decline::NotApplicable);
    }
    let group = KeyGroup::of(fault.scope(), fault.block);
    let mut results = vec![
        StaticKeyRewriter::new(&group, Strategy::Natural, settings, &Fuel::default())
            .pass_existing_helper(fault),
    ];
    let mut first_with_positions = None;
    for strategy in Strategy::ALL {
        let fuel = Fuel::default();
        let mut rewriter = StaticKeyRewriter::new(&group, strategy, settings, &fuel);
        let (result, mut place) = (rewriter.rewrite_for_each(), results.len());
        // Keys that are positions in part are not worth more code than positions throughout.
        if let (Ok(proposal), 1..) = (&result, rewriter.positional_lists) {
            let first = *first_with_positions.get_or_insert(place);
            let is_longer = |other: &Result<Proposal, Decline>| {
                other.as_ref().is_ok_and(|it| !it.risks.is_empty() && growth(it) > growth(proposal))
            };
            place = results[first..].iter().position(is_longer).map_or(place, |it| first + it);
        }
        results.insert(place, result);
    }
    results.push(distinct::without_distinct(fault));
    any_proposal(results)
}

/// How many characters it adds.
fn growth(proposal: &Proposal) -> isize {
    let growth = |file: &FileChange| {
        let (removed, added) = file.splice();
        added.len() as isize - removed.len() as isize
    };
    proposal.changes.apply().map_or(isize::MAX, |files| files.iter().map(growth).sum())
}

/// Such keys are known to every caller without `depends_on`, and must stay as they are.
fn is_deferred_by_a_caller(fault: &Fault<'_>) -> bool {
    let deferral = fault.node.provenance(&fault.origin).source.and_then(|source| source.deferral());
    deferral.is_some_and(|deferral| {
        matches!(deferral.reason, Reason::ModuleDependsOn(..) | Reason::Hypothetical)
    })
}
