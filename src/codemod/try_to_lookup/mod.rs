//! `try` and `can` are unknown if any part of their result is, though its shape may be known.

mod candidates;
mod key_tests;
mod lookups;
mod rewriter;
mod traversal;

use self::candidates::find_candidates;
use self::rewriter::{Rewriter, Style};
use crate::codemod::definition::Codemod;
use crate::eval::{BoundExpr, Fault, one_line};
use crate::rewrite::{Attempt, Code, Decline, Effects, FixBuilder, Settings, any_proposal};

pub static CODEMOD: Codemod = Codemod {
    name: "try-to-lookup",
    summary: "Replace a `try` or `can` that hides a known shape with a lookup or a key test",
    manual: include_str!("../../../codemods/try-to-lookup/README.md"),
    opt_in: false,
    repair: Some(repair),
    fallback: None,
    inspection: None,
    rules: None,
};

fn repair(fault: &Fault<'_>, _: Settings) -> Attempt {
    let mut candidates = find_candidates(fault);
    // With none to edit, the engine says which file is in the way.
    let is_editable = |call: &BoundExpr<'_>| !call.scope.plan.tree.is_read_only(call.module());
    if candidates.iter().any(is_editable) {
        candidates.retain(is_editable);
    }
    let Some(first) = candidates.first() else { return Err(Decline::NotApplicable) };
    let in_style = |style| -> Option<Vec<Code>> {
        candidates.iter().map(|call| Rewriter::new(call, style).rewrite()).collect()
    };
    let mut rewrites: Vec<_> =
        [Style::Idiomatic, Style::General].into_iter().filter_map(in_style).collect();
    rewrites.dedup();
    if rewrites.is_empty() {
        let why = match Rewriter::new(first, Style::General).is_before_1_6 {
            true => "before Terraform 1.6 nothing else catches the same errors",
            false => "its long rewrite is worth making only once a caller fails",
        };
        let call = one_line(first.text());
        return Err(Decline::Because(format!("`{call}` hides a known shape, and {why}.")));
    }
    let summary = match &candidates[..] {
        [only] => format!("replace `{}`, which hides a known shape", one_line(only.text())),
        all => format!("replace {} uses of `try` or `can` that hide a known shape", all.len()),
    };
    any_proposal(rewrites.iter().map(|codes| {
        let mut fix = FixBuilder::default();
        candidates.iter().zip(codes).for_each(|(call, code)| fix.replace(call, code));
        fix.finish(summary.clone(), Effects::default())
    }))
}
