//! Keys the instances of `count = length(xs)` by the elements of `xs`.
//!
//! `counted` finds the blocks that go in step, `keys` what tells the elements apart, and `callers`
//! whether tffix sees every list that they are deployed with. `rewrite` then changes each use of an
//! index, in the code that `forms` gives.

mod callers;
mod counted;
mod forms;
mod keys;
mod rewrite;

use super::refactor::{check_version, listed, note, why_pinned};
use crate::codemod::definition::{Codemod, Diagnostic, Inspection};
use crate::eval::{Scope, one_line};
use crate::rewrite::{Attempt, Decline, Effects, OldKeys, Proposal, Rekey};
use crate::workspace::{BlockId, Declaration};
use counted::Family;

pub static CODEMOD: Codemod = Codemod {
    name: "count-to-for-each",
    summary: "Key the instances of `count = length(xs)` by the members of the list",
    manual: include_str!("../../../codemods/count-to-for-each/README.md"),
    opt_in: true,
    repair: None,
    inspection: Some(Inspection { detect, propose }),
};

fn detect<'p>(scope: Scope<'p>, block: &'p Declaration) -> Option<Diagnostic> {
    let family = Family::led_by(scope, block)?;
    let message = format!(
        "the instances of {} are numbered by their place in `{}`",
        listed(family.blocks()),
        one_line(family.list.text())
    );
    Some(note(block.argument("count")?.location(), message))
}

fn propose<'p>(scope: Scope<'p>, block: &'p Declaration) -> Attempt {
    Ok(vec![convert(&Family::led_by(scope, block).ok_or(Decline::NotApplicable)?)?])
}

fn convert(family: &Family<'_>) -> Result<Proposal, String> {
    let (scope, module) = (family.list.scope, family.list.module());
    if let Some(why) = family.blocks().find_map(|it| why_pinned(&scope.plan.tree, module, it)) {
        return Err(why);
    }
    callers::check_not_showcase(family)?;
    let key = keys::choose(family, scope.plan)?;
    callers::check_not_published(family)?;
    let risks = check_version(scope.plan.top())?.into_iter().collect();
    let in_order = forms::keys_in_order(family, &key);
    let rekey = |block| Rekey {
        block: BlockId::of(module, block),
        old_keys: OldKeys::Static,
        new_keys: Some(in_order.clone()),
    };
    Ok(Proposal {
        summary: format!("key {} by {}", listed(family.blocks()), key.describe(family)),
        changes: rewrite::changes(family, &key)?,
        risks,
        effects: Effects::rekeying(family.blocks().map(rekey).collect()),
    })
}
