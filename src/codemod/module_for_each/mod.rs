//! Folds copy-pasted calls of one module into one call with `for_each`.
//!
//! `grouping` decides which calls belong together, by `likeness`, `obstacles` and `dependencies`. `written`
//! takes their text apart, `merged` puts it together again, and `references` follows the new `names`.

mod dependencies;
mod grouping;
mod likeness;
mod merged;
mod names;
mod obstacles;
mod references;
mod written;

use crate::codemod::definition::{Codemod, Diagnostic, Inspection, Level};
use crate::edit::{LocalPlace, before_item};
use crate::eval::Scope;
use crate::rewrite::address_change::{check_moved_blocks, listed};
use crate::rewrite::{Attempt, Decline, Effects, FixBuilder, NewBlock, Proposal, Rename, make};
use crate::syntax::Span;
use crate::workspace::{BlockAddress, BlockId, Declaration, InstanceKey};
use grouping::{Verdict, verdict};
use names::Names;
use written::Written;

pub static CODEMOD: Codemod = Codemod {
    name: "module-for-each",
    summary: "Fold copy-pasted calls of one module into one call with `for_each`",
    manual: include_str!("../../../codemods/module-for-each/README.md"),
    opt_in: true,
    repair: None,
    fallback: None,
    inspection: Some(Inspection { detect, propose }),
    rules: None,
};

fn detect<'p>(scope: Scope<'p>, call: &'p Declaration) -> Option<Diagnostic> {
    let calls = match verdict(scope, call)? {
        Verdict::Leads(calls) => calls,
        Verdict::Apart { from, .. } => vec![call.index.min(from), call.index.max(from)],
    };
    let calls = listed(calls.iter().map(|&index| &scope.module().declarations()[index]));
    Some(Diagnostic::new(
        Level::Note,
        call.location(),
        format!("{calls} are near copies of one call"),
    ))
}

fn propose<'p>(scope: Scope<'p>, call: &'p Declaration) -> Attempt {
    match verdict(scope, call) {
        None => Err(Decline::NotApplicable),
        Some(Verdict::Apart { why, .. }) => Err(Decline::Because(why)),
        Some(Verdict::Leads(calls)) => {
            let calls: Vec<_> =
                calls.iter().map(|&it| &scope.module().declarations()[it]).collect();
            Ok(vec![merge(scope, &calls)?])
        }
    }
}

/// The merged call takes the place of the first of `calls`.
fn merge<'p>(scope: Scope<'p>, calls: &[&'p Declaration]) -> Result<Proposal, Decline> {
    let (module, host) = (scope.module(), calls[0]);
    let mut fix = FixBuilder::default();
    let hidden_providers = obstacles::check_providers(scope, host)?;
    check_moved_blocks(scope)?.into_iter().chain(hidden_providers).for_each(|risk| fix.risk(risk));
    let names = Names::of(module, calls);
    let written = Written::all(calls);
    let merged = merged::merged(scope, &written, &names);

    fix.ensure_local(module, LocalPlace::Above(host), &names.local, &merged.map, None);
    // The map goes between the first call and any heading that it has given up.
    let Span { start, end } = written[0].span;
    let seam = before_item(&host.file, None, host.block().span.start);
    let heading = host.file.slice(Span::new(start, seam)).trim_end();
    if !heading.is_empty() {
        fix.changes().remove_item(&host.file, Span::new(start, start + heading.len() as u32));
    }
    fix.replace_with_block(&host.file, Span::new(seam, end), &merged.call);
    let mut moves = Vec::new();
    for (place, (call, text)) in calls.iter().zip(&written).enumerate() {
        let moved = NewBlock::new("moved", &[])
            .argument("from", &make::reference(call))
            .argument("to", &names.instance(place));
        let leaving = calls.iter().filter(|other| other.file.path == call.file.path).count();
        // A file that holds nothing else says where its calls went, rather than stay empty.
        if call.file.path != host.file.path && leaving == call.file.body.blocks.len() {
            fix.replace_with_block(&call.file, text.span, &moved);
            continue;
        }
        if place > 0 {
            fix.changes().remove_item(&call.file, text.span);
        }
        moves.push(moved);
    }
    fix.add_moved_blocks(module, &moves);
    references::rewrite(module, calls, &names, &mut fix)?;

    let rename = |(call, key): (&&Declaration, &String)| Rename {
        from: BlockId::of(module, call),
        to: BlockAddress::Module(names.call.as_str().into()),
        key: InstanceKey::Name(key.into()),
    };
    let renames = calls.iter().zip(&names.keys).map(rename).collect();
    fix.finish(
        format!("fold {} calls into `module.{}` with `for_each`", calls.len(), names.call),
        Effects { renames, ..Effects::default() },
    )
}
