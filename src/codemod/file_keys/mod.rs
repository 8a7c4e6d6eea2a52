//! Instances made from rendered documents get keys, or a number, that the files alone decide.

mod by_file;
mod documents;
mod locals;
mod outline;
mod placeholders;
mod reading;
mod rewriter;
mod same_keys;
mod templates;

use self::documents::Documents;
use self::locals::Basis;
use self::reading::Reading;
use self::rewriter::rekey;
use crate::codemod::definition::{Codemod, Diagnostic, Inspection, Level};
use crate::eval::{Fault, Meta, Reason, Scope};
use crate::rewrite::{Attempt, Decline, OldKeys, Settings, any_proposal};
use crate::workspace::Declaration;

pub static CODEMOD: Codemod = Codemod {
    name: "file-keys",
    summary: "Key rendered documents by their file, not by their text",
    manual: include_str!("../../../codemods/file-keys/README.md"),
    opt_in: false,
    repair: Some(repair),
    fallback: None,
    inspection: Some(Inspection { detect, propose }),
    rules: None,
};

fn repair(fault: &Fault<'_>, _: Settings) -> Attempt {
    let provenance = fault.node.provenance(&fault.origin);
    let reading =
        Reading::at_end_of(&provenance, &fault.origin).filter(|it| !locals::is_in_own_local(it));
    let deferral = provenance.source.as_ref().and_then(|source| source.deferral());
    let waits_for_call = deferral
        .is_some_and(|it| matches!(it.reason, Reason::ModuleDependsOn(..) | Reason::Hypothetical));
    if reading.as_ref().is_some_and(|reading| waits_for_call && !reading.has_apply_time_argument())
    {
        return Err(Decline::NotApplicable);
    }
    let documents = Documents::of(&fault.node).filter(|_| fault.meta == Meta::ForEach);
    let mut results = Vec::new();
    if let Some(reading) = &reading
        && !documents.as_ref().is_some_and(Documents::is_keyed_by_text)
    {
        results
            .extend(Basis::ALL.map(|basis| same_keys::propose(fault, &provenance, reading, basis)));
    }
    if let Some(documents) = &documents {
        // A caller that plans today is keyed by text too, and then moves with the others.
        let has_other_callers = fault.scope().caller().is_some();
        for old_keys in [Some(OldKeys::ApplyTime), has_other_callers.then_some(OldKeys::Rendered)]
            .into_iter()
            .flatten()
        {
            results.extend(
                Basis::ALL
                    .map(|basis| rekey(fault.scope(), fault.block, documents, basis, old_keys)),
            );
        }
    }
    any_proposal(results)
}

fn detect<'p>(scope: Scope<'p>, block: &'p Declaration) -> Option<Diagnostic> {
    let (_, for_each) = scope.repetition(block).filter(|(meta, _)| *meta == Meta::ForEach)?;
    Documents::of(&for_each).filter(Documents::is_keyed_by_text)?;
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
    let documents = scope.repetition(block).and_then(|(_, for_each)| Documents::of(&for_each));
    let documents = documents.ok_or(Decline::NotApplicable)?;
    any_proposal(Basis::ALL.map(|basis| rekey(scope, block, &documents, basis, OldKeys::Rendered)))
}
