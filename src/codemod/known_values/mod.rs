//! Passes the same value in a form that a plan knows, so that no key changes.

mod data_sources;
mod parts;
mod prefix;
mod read;

use self::read::{Read, Replacement, editable_steps, traversals_in};
use crate::codemod::definition::Codemod;
use crate::eval::{BoundExpr, Fault, one_line};
use crate::rewrite::{
    Attempt, Decline, Effects, FixBuilder, Progress, Proposal, Settings, Trial, add_new,
    any_proposal,
};

pub static CODEMOD: Codemod = Codemod {
    name: "known-values",
    summary: "Pass the same value in a form that a plan knows",
    manual: include_str!("../../../codemods/known-values/README.md"),
    opt_in: false,
    repair: Some(repair),
    fallback: Some(fallback),
    inspection: None,
    rules: None,
};

/// With more than this, all are replaced without a trial of each.
const MOST_TRIED: usize = 24;

/// One way to write a value.
struct Rule {
    replace: for<'p> fn(&Read<'p>, Settings) -> Result<Replacement<'p>, Decline>,
    /// It is tried at the resource first, and else at the fault first.
    starts_at_source: bool,
}

/// A function on the way may lose a prefix, so that goes as late as it can.
const PREFIX: Rule = Rule { replace: prefix::restate, starts_at_source: false };
const PARTS: Rule = Rule { replace: parts::assemble, starts_at_source: true };

impl Rule {
    /// For each place behind `node`, best first.
    fn replacements<'p>(
        &self,
        node: &BoundExpr<'p>,
        settings: Settings,
    ) -> Vec<Result<Replacement<'p>, Decline>> {
        let mut reads = Read::all_behind(node);
        if self.starts_at_source {
            reads.reverse();
        }
        reads.iter().map(|read| (self.replace)(read, settings)).collect()
    }
}

fn repair(fault: &Fault<'_>, settings: Settings) -> Attempt {
    if !is_own(fault) {
        return in_any_form(fault, settings);
    }
    Read::at(&fault.node).and_then(|read| read.format.twin()).ok_or(Decline::NotApplicable)?;
    let swap = first_that_works(fault, &PARTS, settings).ok().filter(|it| it.is_preferred);
    Ok(vec![swap.ok_or(Decline::NotApplicable)?])
}

/// In the user's own modules, the other codemods come first and give the reasons that matter.
fn fallback(fault: &Fault<'_>, settings: Settings) -> Attempt {
    is_own(fault).then(|| in_any_form(fault, settings).ok()).flatten().ok_or(Decline::NotApplicable)
}

fn is_own(fault: &Fault<'_>) -> bool {
    !fault.scope().plan.tree.is_read_only(fault.scope().module())
}

fn in_any_form(fault: &Fault<'_>, settings: Settings) -> Attempt {
    any_proposal([PREFIX, PARTS].map(|rule| first_that_works(fault, &rule, settings)))
}

fn first_that_works(
    fault: &Fault<'_>,
    rule: &Rule,
    settings: Settings,
) -> Result<Proposal, Decline> {
    let mut decline = Decline::NotApplicable;
    for first in rule.replacements(&fault.node, settings) {
        match first.and_then(|first| propose(fault, first, rule, settings)) {
            Ok(proposal) => return Ok(proposal),
            Err(Decline::NotApplicable) => {}
            Err(because) => decline = because,
        }
    }
    Err(decline)
}

/// `first`, and those replacements of the values beside it that the fault needs too.
fn propose<'p>(
    fault: &Fault<'p>,
    first: Replacement<'p>,
    rule: &Rule,
    settings: Settings,
) -> Result<Proposal, Decline> {
    let progress_with = |replacements: &[Replacement<'_>]| {
        let trial = Trial::of(fault, builder(replacements).changes());
        trial.map_or(Progress::None, |trial| trial.progress())
    };
    let beside = Vec::from_iter(editable_steps(&fault.node).iter().flat_map(traversals_in));
    let is_same =
        |node: &BoundExpr<'_>| node.apply_time_origin().is_some_and(|it| it == fault.origin);
    // A trial parses the file again, and a lone swap needs none.
    let is_lone_swap = first.is_swap && beside.iter().all(is_same);
    let mut chosen = vec![first];
    let mut progress = if is_lone_swap { Progress::Repaired } else { progress_with(&chosen) };
    if progress != Progress::Repaired {
        for node in &beside {
            let other = rule.replacements(node, settings).into_iter().flatten().next();
            chosen.extend(
                other.filter(|other| !chosen.iter().any(|it| overlap(&it.node, &other.node))),
            );
        }
        progress = if chosen.len() > 1 { progress_with(&chosen) } else { progress };
    }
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
    let is_preferred = is_repaired && chosen.iter().all(|it| it.is_swap);
    Ok(Proposal { is_preferred, ..builder(&chosen).finish(summary, effects)? })
}

fn builder(replacements: &[Replacement<'_>]) -> FixBuilder {
    let mut fix = FixBuilder::default();
    replacements.iter().for_each(|it| fix.replace(&it.node, &it.code));
    fix
}

fn overlap(one: &BoundExpr<'_>, other: &BoundExpr<'_>) -> bool {
    let [span, others] = [one, other].map(|node| node.expr.span);
    one.file().path == other.file().path && (span.contains(others) || others.contains(span))
}
