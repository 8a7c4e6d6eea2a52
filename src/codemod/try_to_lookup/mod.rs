//! `try` and `can` are unknown if any part of their result is, though its shape may be known.

mod culprits;
mod form;
mod rewrite;

use self::rewrite::{Rewriter, Style};
use super::code;
use crate::codemod::definition::Codemod;
use crate::eval::{BoundExpr, Fault, one_line};
use crate::rewrite::{Attempt, Decline, Proposal, Risk, Settings};
use crate::syntax::{BinaryOperator, ExprKind, parse_expression};

pub static CODEMOD: Codemod = Codemod {
    name: "try-to-lookup",
    summary: "Replace a `try` or `can` that hides a known shape with a lookup or a key test",
    manual: include_str!("../../../codemods/try-to-lookup/README.md"),
    opt_in: false,
    repair: Some(repair),
    inspection: None,
};

fn repair(fault: &Fault<'_>, _: Settings) -> Attempt {
    let culprits = culprits::of(fault);
    let Some(first) = culprits.first() else { return Err(Decline::NotApplicable) };
    let mut rewrites: Vec<_> = [Style::Idiomatic, Style::General]
        .into_iter()
        .filter_map(|style| {
            culprits.iter().map(|call| Rewriter::rewrite(call, style)).collect::<Option<Vec<_>>>()
        })
        .collect();
    rewrites.dedup();
    if rewrites.is_empty() {
        return Err(Decline::Because(format!(
            "`{}` hides a known shape, and before Terraform 1.6 nothing else catches the same errors.",
            one_line(first.text())
        )));
    }
    let summary = match &culprits[..] {
        [only] => format!("replace `{}`, which hides a known shape", one_line(only.text())),
        all => format!("replace {} uses of `try` or `can` that hide a known shape", all.len()),
    };
    let propose = |rewrites: Vec<rewrite::Rewrite>| {
        let mut proposal = Proposal { summary: summary.clone(), ..Proposal::default() };
        for (call, rewrite) in culprits.iter().zip(rewrites) {
            proposal.changes.replace(call.file(), call.expr.span, fitted(call, &rewrite.code));
            proposal.risks.extend(rewrite.risks.into_iter().map(Risk::new));
        }
        proposal
    };
    Ok(rewrites.into_iter().map(propose).collect())
}

/// `code`, in parentheses if it needs them in the place of `call`.
fn fitted(call: &BoundExpr<'_>, code: &str) -> String {
    let parent = call.argument.value().parent_of(call.expr);
    let kind = parse_expression(code).map(|expr| expr.kind);
    let mut wrapped = false;
    call.argument.value().walk(&mut |expr, _| {
        wrapped |= matches!(&expr.kind, ExprKind::Wrapped(inner) if inner.span == call.expr.span);
        true
    });
    match (parent.map(|parent| &parent.kind), kind) {
        _ if wrapped => code.to_owned(),
        (
            Some(ExprKind::Binary(BinaryOperator::And | BinaryOperator::Or, _)),
            Ok(ExprKind::Binary(BinaryOperator::Greater | BinaryOperator::NotEqual, _)),
        ) => code.to_owned(),
        (Some(ExprKind::Traversal(..) | ExprKind::Unary(..) | ExprKind::Binary(..)), _) => {
            code::operand(code)
        }
        (Some(ExprKind::Conditional(_) | ExprKind::For(_)), _) | (_, Err(_)) => code::branch(code),
        _ => code.to_owned(),
    }
}
