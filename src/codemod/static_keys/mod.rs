//! Gives static keys to a set of apply-time values, or to a map with one in its keys.

mod distinct;
mod elements;
mod inputs;
mod keyer;
mod lists;
mod literals;
mod map_code;
mod maps;
mod names;
mod product;
mod references;
mod stability;
mod stand_ins;
mod turns;

use self::keyer::{Keyer, Refusal, Strategy};
use super::code::free_local;
use super::rekey::{Family, OldKeyCode};
use super::wrap::{wrapped, wrapped_if_grown};
use crate::codemod::definition::Codemod;
use crate::edit::LocalPlace;
use crate::eval::{Fault, Meta, Reason};
use crate::rewrite::{Attempt, Decline, Proposal, Settings};
use crate::syntax::parse_expression;

pub static CODEMOD: Codemod = Codemod {
    name: "static-keys",
    summary: "Key a for_each over apply-time values by static names",
    manual: include_str!("../../../codemods/static-keys/README.md"),
    opt_in: false,
    repair: Some(repair),
    inspection: None,
};

fn repair(fault: &Fault<'_>, _: Settings) -> Attempt {
    if fault.meta != Meta::ForEach
        || fault.block.kind() == "import"
        || is_deferred_by_a_caller(fault)
    {
        return Err(Decline::NotApplicable);
    }
    let family = Family::of(fault.scope(), fault.block);
    let mut attempts = vec![pass_existing_input(fault, &family)];
    attempts.extend(Strategy::ALL.map(|strategy| restate(fault, &family, strategy)));
    attempts.push(distinct::without_distinct(fault));
    let (mut proposals, mut reason) = (Vec::new(), None);
    for attempt in attempts {
        match attempt {
            Ok(proposal) => proposals.push(proposal),
            Err(Refusal::Because(why)) => reason = reason.or(Some(why)),
            Err(Refusal::NoRule) => {}
        }
    }
    if proposals.is_empty() {
        Err(reason.map_or(Decline::NotApplicable, Decline::Because))
    } else {
        Ok(proposals)
    }
}

/// Such keys are known to every caller without `depends_on`, and must stay as they are.
fn is_deferred_by_a_caller(fault: &Fault<'_>) -> bool {
    let deferral = fault.node.provenance(&fault.origin).source.and_then(|source| source.deferral());
    deferral.is_some_and(|deferral| {
        matches!(deferral.reason, Reason::ModuleDependsOn(..) | Reason::Hypothetical)
    })
}

/// The module already takes static keys, and this call does not pass them.
fn pass_existing_input<'p>(fault: &Fault<'p>, family: &Family<'p>) -> Result<Proposal, Refusal> {
    let mut keyer = Keyer::new(family, Strategy::Natural);
    keyer.pass_existing(fault)?;
    let summary = format!("pass static keys for `{}`", fault.block.address());
    Ok(keyer.into_proposal(summary))
}

fn restate<'p>(
    fault: &Fault<'p>,
    family: &Family<'p>,
    strategy: Strategy,
) -> Result<Proposal, Refusal> {
    let (module, first) = (family.module(), *family.siblings.first().ok_or(Refusal::NoRule)?);
    let node = fault.scope().node(first.argument("for_each").ok_or(Refusal::NoRule)?);
    let mut keyer = Keyer::new(family, strategy);
    let noun = names::noun(&node);
    let name = free_local(module, &names::collection(first, &noun));
    let mut for_each = match strategy {
        Strategy::Indirect => keyer.through_old_keys(&node, &format!("local.{name}"))?,
        _ => keyer.restated(&node)?,
    };
    for_each = wrapped_if_grown(&for_each, node.text());
    let is_reference = parse_expression(&for_each)
        .is_ok_and(|expr| expr.as_reference().is_some_and(|(_, steps)| steps.len() == 1));
    let values_are_old_keys = keyer.old_key_in_instance() == Some("each.value");

    let map = if values_are_old_keys && is_reference {
        for_each.clone()
    } else {
        format!("local.{name}")
    };
    let in_instance = keyer.old_key_in_instance().map(str::to_owned);
    let old = OldKeyCode { map, in_instance, noun, elements: keyer.written_elements.clone() };
    let uses_map = family.rewrite_uses(&old, &mut keyer.changes).map_err(Refusal::Because)?;

    if strategy == Strategy::Indirect || (uses_map && !values_are_old_keys) {
        let old_keys = wrapped(&keyer.old_keys(&node)?);
        keyer.changes.add_local(module, LocalPlace::Above(first), &name, &old_keys, None);
    } else if !is_reference && (uses_map || family.siblings.len() > 1) {
        keyer.changes.add_local(module, LocalPlace::Above(first), &name, &for_each, None);
        for_each = format!("local.{name}");
    }
    if for_each != node.text() {
        for argument in family.for_each_arguments() {
            keyer.changes.replace(argument.file, argument.value().span, &for_each);
        }
    }
    let summary = format!("give `{}` static keys", first.address());
    Ok(keyer.into_proposal(summary))
}
