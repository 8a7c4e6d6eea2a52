//! Passes the same value in a form that a plan knows, so that no key changes.

mod data_sources;
mod parts;
mod prefix;
mod read;

use self::read::{Read, Replacement, traversals_in};
use crate::codemod::definition::Codemod;
use crate::eval::{BoundExpr, Fault, one_line};
use crate::rewrite::{
    Attempt, Decline, Effects, FixBuilder, Preference, Progress, Proposal, Settings, Trial,
    add_new, any_proposal,
};

pub static CODEMOD: Codemod = Codemod {
    name: "known-values",
    summary: "Pass the same value in a form that a plan knows",
    manual: include_str!("../../../codemods/known-values/README.md"),
    opt_in: false,
    repair: Some(repair),
    inspection: None,
};

/// With more in one argument, all are replaced without a trial of each.
const MOST_TRIED: usize = 24;

type Rule = for<'p> fn(&Read<'p>, Settings) -> Result<Replacement<'p>, Decline>;

fn repair(fault: &Fault<'_>, settings: Settings) -> Attempt {
    let reads = Read::all_behind(fault);
    let is_own = !fault.scope().plan.tree.is_read_only(fault.scope().module());
    // A prefix goes as late as it can, since a function on the way may lose it.
    let by_prefix = propose(fault, reads.iter(), prefix::restate, settings);
    let by_parts = propose(fault, reads.iter().rev(), parts::assemble, settings);
    let rank = |(proposal, is_swap): (Proposal, bool)| {
        let preference = match (is_swap, is_own) {
            (true, _) => Preference::First,
            (false, true) => Preference::Last,
            (false, false) => Preference::InOrder,
        };
        Proposal { preference, ..proposal }
    };
    // In the user's own modules, the other codemods give the reasons that matter.
    any_proposal([by_prefix, by_parts].map(|result| result.map(rank)))
        .map_err(|decline| if is_own { Decline::NotApplicable } else { decline })
}

/// Applies `rule` to the first of `reads` that it can, and to those beside it that the fault needs.
/// It also says whether swapping words is all of the repair.
fn propose<'a, 'p: 'a>(
    fault: &Fault<'p>,
    reads: impl Iterator<Item = &'a Read<'p>>,
    rule: Rule,
    settings: Settings,
) -> Result<(Proposal, bool), Decline> {
    let results = Vec::from_iter(reads.map(|read| rule(read, settings)));
    let first = results.iter().find(|it| it.is_ok());
    let first = first.or_else(|| results.iter().find(|it| matches!(it, Err(Decline::Because(_)))));
    let mut chosen = vec![first.cloned().unwrap_or(Err(Decline::NotApplicable))?];
    for node in traversals_in(&chosen[0].node) {
        if !chosen.iter().any(|it| overlap(&it.node, &node)) {
            chosen.extend(Read::at(&node).and_then(|read| rule(&read, settings).ok()));
        }
    }
    let progress_with = |replacements: &[Replacement<'_>]| {
        let trial = Trial::of(fault, builder(replacements).changes());
        trial.map_or(Progress::None, |trial| trial.progress())
    };
    let progress = progress_with(&chosen);
    if progress == Progress::None {
        return Err(Decline::NotApplicable);
    }
    let is_repaired = progress == Progress::Repaired;
    if is_repaired && chosen.len() <= MOST_TRIED {
        for place in (1..chosen.len()).rev() {
            let others = [&chosen[..place], &chosen[place + 1..]].concat();
            if progress_with(&others) == progress {
                chosen = others;
            }
        }
    }
    let mut effects = Effects::default();
    chosen
        .iter()
        .for_each(|it| add_new(&mut effects.formatted, std::slice::from_ref(&it.attribute)));
    let more = if chosen.len() > 1 { " and its like" } else { "" };
    let value = one_line(chosen[0].node.text());
    let summary = format!("write `{value}`{more} in a form that a plan knows");
    let is_swap = is_repaired && chosen.iter().all(|it| it.is_swap);
    Ok((builder(&chosen).finish(summary, effects)?, is_swap))
}

fn builder(replacements: &[Replacement<'_>]) -> FixBuilder {
    let mut fix = FixBuilder::default();
    replacements.iter().for_each(|it| fix.replace(&it.node, &it.code));
    fix
}

fn overlap(one: &BoundExpr<'_>, other: &BoundExpr<'_>) -> bool {
    one.expr.span.contains(other.expr.span) || other.expr.span.contains(one.expr.span)
}
