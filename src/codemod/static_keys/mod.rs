//! Gives static keys to a set of apply-time values, or to a map with one in its keys.

mod at_call;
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
mod strategies;
mod survivors;
mod uniqueness;
mod whole_set;

use self::rewriter::{StaticKeyRewriter, Strategy};
use crate::codemod::definition::Codemod;
use crate::eval::{Fault, Meta, Reason};
use crate::rewrite::{Attempt, Decline, KeyGroup, Settings, any_proposal};
use crate::semantic::Fuel;

pub static CODEMOD: Codemod = Codemod {
    name: "static-keys",
    summary: "Key a for_each over apply-time values by static names",
    manual: include_str!("../../../codemods/static-keys/README.md"),
    opt_in: false,
    repair: Some(repair),
    fallback: None,
    inspection: None,
    rules: None,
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
    results.extend(strategies::proposals(&group, settings));
    results.extend(at_call::proposals(fault, &group, settings).into_iter().map(Ok));
    results.push(distinct::without_distinct(fault));
    any_proposal(results)
}

/// Such keys are known to every caller without `depends_on`, and must stay as they are.
fn is_deferred_by_a_caller(fault: &Fault<'_>) -> bool {
    let deferral = fault.node.provenance(&fault.origin).source.and_then(|source| source.deferral());
    deferral.is_some_and(|deferral| {
        matches!(deferral.reason, Reason::ModuleDependsOn(..) | Reason::Hypothetical)
    })
}
