//! Instances made from rendered documents get keys, or a number, that the files alone decide.

mod by_file;
mod elements;
mod outline;
mod reading;
mod same_keys;
mod templates;
mod writer;

use self::elements::Members;
use self::reading::Reading;
use self::writer::{Basis, Writer};
use super::rekey::{Family, OldKeyCode};
use crate::codemod::definition::{Codemod, Diagnostic, Inspection, Level};
use crate::edit::LocalPlace;
use crate::eval::{Fault, Meta, Reason, Scope};
use crate::rewrite::{Attempt, Decline, OldKeys, Proposal, Settings};
use crate::workspace::Declaration;

pub static CODEMOD: Codemod = Codemod {
    name: "file-keys",
    summary: "Key rendered documents by their file, not by their text",
    manual: include_str!("../../../codemods/file-keys/README.md"),
    opt_in: false,
    repair: Some(repair),
    inspection: Some(Inspection { detect, propose }),
};

fn repair(fault: &Fault<'_>, _: Settings) -> Attempt {
    let provenance = fault.node.provenance(&fault.origin);
    let reading =
        Reading::at_end_of(&provenance, &fault.origin).filter(|it| !writer::has_written(it));
    let deferral = provenance.source.as_ref().and_then(|source| source.deferral());
    let waits_for_call = deferral
        .is_some_and(|it| matches!(it.reason, Reason::ModuleDependsOn(..) | Reason::Hypothetical));
    if reading.as_ref().is_some_and(|reading| waits_for_call && !reading.has_apply_time_argument())
    {
        return Err(Decline::NotApplicable);
    }
    let elements = Members::of(&fault.node).filter(|_| fault.meta == Meta::ForEach);
    let mut results = Vec::new();
    if let Some(reading) = &reading
        && !elements.as_ref().is_some_and(Members::is_keyed_by_text)
    {
        results
            .extend(Basis::ALL.map(|basis| same_keys::propose(fault, &provenance, reading, basis)));
    }
    if let Some(elements) = &elements {
        // A caller that plans today is keyed by text too, and then moves with the others.
        let has_other_callers = fault.scope().caller().is_some();
        for old_keys in [Some(OldKeys::ApplyTime), has_other_callers.then_some(OldKeys::Rendered)]
            .into_iter()
            .flatten()
        {
            results.extend(
                Basis::ALL
                    .map(|basis| rekey(fault.scope(), fault.block, elements, basis, old_keys)),
            );
        }
    }
    attempt_of(results)
}

fn detect<'p>(scope: Scope<'p>, block: &'p Declaration) -> Option<Diagnostic> {
    let (_, for_each) = scope.repetition(block).filter(|(meta, _)| *meta == Meta::ForEach)?;
    Members::of(&for_each).filter(Members::is_keyed_by_text)?;
    (matches!(block.kind(), "resource" | "module") && scope.fault(block).is_none()).then(|| Diagnostic {
        level: Level::Latent,
        location: for_each.location(),
        message: "`for_each` is keyed by the text of documents".to_owned(),
        trace: Vec::new(),
        notes: vec![
            "Editing a document replaces its instance, and the plan fails once one holds an apply-time value.".to_owned(),
        ],
    })
}

fn propose<'p>(scope: Scope<'p>, block: &'p Declaration) -> Attempt {
    let elements = scope.repetition(block).and_then(|(_, for_each)| Members::of(&for_each));
    let Some(elements) = elements else { return Err(Decline::NotApplicable) };
    attempt_of(
        Basis::ALL.map(|basis| rekey(scope, block, &elements, basis, OldKeys::Rendered)).into(),
    )
}

/// Nothing where its basis does not apply. An error is a sentence for the user.
type Outcome = Result<Option<Proposal>, String>;

fn attempt_of(outcomes: Vec<Outcome>) -> Attempt {
    let refusal = outcomes.iter().find_map(|outcome| outcome.as_ref().err()).cloned();
    let proposals: Vec<Proposal> = outcomes.into_iter().flatten().flatten().collect();
    match refusal {
        _ if !proposals.is_empty() => Ok(proposals),
        Some(why) => Err(Decline::Because(why)),
        None => Err(Decline::NotApplicable),
    }
}

fn rekey<'p>(
    scope: Scope<'p>,
    block: &'p Declaration,
    elements: &Members<'p>,
    basis: Basis,
    old_keys: OldKeys,
) -> Outcome {
    let family = Family::of(scope, block);
    let mut writer = Writer::new(basis);
    let Some(keyed) = elements.keyed(&family, &mut writer)? else { return Ok(None) };
    let noun = if basis == Basis::Files { "file" } else { "kind and name" };
    let summary = format!("key `{}` by {noun}", block.address());
    with_new_keys(&family, writer, keyed, summary, old_keys).map(Some)
}

/// The code of a `for_each` with new keys.
struct Keyed {
    for_each: String,
    /// A map from each new key to the old one, unless `for_each` is that.
    old_keys: Option<String>,
}

/// Gives the family its new `for_each`, and each use of an old key what it had.
fn with_new_keys(
    family: &Family<'_>,
    mut writer: Writer,
    keyed: Keyed,
    summary: String,
    old_keys: OldKeys,
) -> Result<Proposal, String> {
    let Keyed { mut for_each, old_keys: own_map } = keyed;
    let (module, first) = (family.module(), family.siblings[0]);
    let map_code = own_map.clone().unwrap_or_else(|| for_each.clone());
    let is_named = map_code.strip_prefix("local.").is_some_and(crate::syntax::is_identifier);
    let ending = if own_map.is_some() { "old_keys" } else { "by_file" };
    let name = super::code::free_local(module, &format!("{}_{ending}", writer::stem(first)));
    let old = OldKeyCode {
        map: if is_named { map_code.clone() } else { format!("local.{name}") },
        in_instance: own_map.is_none().then(|| "each.value".to_owned()),
        noun: "document".to_owned(),
        elements: Vec::new(),
    };
    if family.rewrite_uses(&old, &mut writer.changes)? && !is_named {
        writer.changes.add_local(module, LocalPlace::Above(first), &name, &map_code, None);
        if own_map.is_none() {
            for_each = old.map;
        }
    }
    for argument in
        family.for_each_arguments().filter(|argument| argument.location().text() != for_each)
    {
        writer.changes.replace(argument.file, argument.value().span, &for_each);
    }
    Ok(Proposal {
        summary,
        changes: writer.changes,
        effects: family.effects(old_keys),
        ..Proposal::default()
    })
}
