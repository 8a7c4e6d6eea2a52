//! Keys the instances of `count = length(xs)` by the elements of `xs`.
//!
//! `counted` finds the blocks that go in step, and `keys` what tells the elements apart. `rewrite`
//! then changes each use of an index, in the code that `forms` gives.

mod counted;
mod forms;
mod keys;
mod rewrite;

use crate::codemod::definition::{Codemod, Diagnostic, Inspection, Level};
use crate::eval::{Inputs, Plan, Scope, World, one_line};
use crate::rewrite::address_change::{check_moved_blocks, listed, why_pinned};
use crate::rewrite::{Attempt, Decline, Effects, KeyList, OldKeys, Proposal, Rekey};
use crate::workspace::{BlockId, Declaration};
use counted::CountGroup;
use forms::Forms;

pub static CODEMOD: Codemod = Codemod {
    name: "count-to-for-each",
    summary: "Key the instances of `count = length(xs)` by the elements of the list",
    manual: include_str!("../../../codemods/count-to-for-each/README.md"),
    opt_in: true,
    repair: None,
    fallback: None,
    inspection: Some(Inspection { detect, propose }),
    rules: None,
};

/// `moved` blocks name keys, so a caller with another list would get none.
const FOR_OTHERS: &str = "The module looks like a library, and callers that tffix cannot see would get other addresses with no `moved` blocks.";

fn detect<'p>(scope: Scope<'p>, block: &'p Declaration) -> Option<Diagnostic> {
    let group = CountGroup::led_by(scope, block)?;
    let message = format!(
        "the instances of {} are numbered by their place in `{}`",
        listed(group.blocks()),
        one_line(group.list.text())
    );
    Some(Diagnostic::new(Level::Note, block.argument("count")?.location(), message))
}

fn propose<'p>(scope: Scope<'p>, block: &'p Declaration) -> Attempt {
    Ok(vec![convert(&CountGroup::led_by(scope, block).ok_or(Decline::NotApplicable)?)?])
}

fn convert(group: &CountGroup<'_>) -> Result<Proposal, Decline> {
    let (plan, module) = (group.list.scope.plan, group.list.module());
    if let Some(why) = group.blocks().find_map(|it| why_pinned(&plan.tree, module, it)) {
        return Err(why.into());
    }
    if module.is_shown_by(&plan.deployment.root) {
        return Err(FOR_OTHERS.to_owned().into());
    }
    let key = keys::choose(group, plan)?;
    if plan.deployment.may_be_published(&plan.tree) && rests_on_default(group, plan) {
        return Err(FOR_OTHERS.to_owned().into());
    }
    let risk = check_moved_blocks(plan.top())?;
    let forms = Forms::of(group, &key);
    let mut fix = rewrite::rewrite(group, &forms)?;
    risk.into_iter().for_each(|risk| fix.risk(risk));
    let rekey = |block| Rekey {
        block: BlockId::of(module, block),
        old_keys: OldKeys::Static,
        new_keys: Some(KeyList {
            list: group.list.location(),
            attribute: key.attribute().cloned(),
        }),
    };
    fix.finish(
        format!("key {} by {}", listed(group.blocks()), key.describe(group)),
        Effects::rekeying(group.blocks().map(rekey).collect()),
    )
}

fn rests_on_default(group: &CountGroup<'_>, plan: &Plan) -> bool {
    let open = Plan::new(&plan.tree, &plan.deployment, World::with_inputs(Inputs::Overridable));
    keys::choose(group, &open).is_err()
}
