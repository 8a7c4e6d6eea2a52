//! Compares only the code that an edit has touched. Where that gives the very values that it gave,
//! so does all that is made from them, which then need not be evaluated.

use super::Edit;
use super::changed_nodes::ChangedNodes;
use super::comparison::{Purpose, same_named};
use super::impact::Impact;
use crate::eval::value::{Result, Value};
use crate::eval::{BoundExpr, Instance, Plan, Scope};
use crate::rewrite::Effects;
use crate::workspace::{Declaration, Target};

/// The plan of the new tree, if it is plainly the same as `before`. Nothing also where it takes a
/// full comparison to tell.
pub fn plan_if_same(
    before: &Plan,
    edit: &Edit<'_>,
    impact: &Impact,
    purpose: Purpose,
) -> Option<Plan> {
    let Effects { rekeys, renames, transfers, .. } = edit.effects;
    let edited = impact
        .edited()
        .filter(|_| rekeys.is_empty() && renames.is_empty() && transfers.is_empty())?;
    let after = Plan::new(edit.after, &before.deployment, before.world.clone());
    let outputs = edited.declarations_in(after.top()).into_iter();
    let mut outputs = outputs.filter(|it| it.kind() == "output");
    let has_new_output = purpose == Purpose::CurrentInputs
        && outputs.any(|it| same_named(before.top(), it).is_none());
    drop(outputs);
    (!has_new_output && gives_same_values(before.top(), after.top(), edited)).then_some(after)
}

fn gives_same_values(before: Scope<'_>, after: Scope<'_>, edited: &ChangedNodes) -> bool {
    let prefix = before.static_prefix();
    let is_edited = |address: &str| edited.include(&[&prefix, address].concat());
    let is_kept = |block: &Declaration| {
        before.plan.context.renew_allowance();
        after.plan.context.renew_allowance();
        match (block.kind(), same_named(after, block)) {
            ("locals", _) => block.block().body.attributes.iter().all(|local| {
                !is_edited(&["local.", &local.name].concat())
                    || after.module().local(&local.name).is_none()
                    || same(before.local(&local.name), after.local(&local.name))
            }),
            ("provider" | "import", _) => has_twin(block, after),
            _ if !is_edited(&block.address()) => true,
            ("variable", Some(_)) => {
                same(before.variable(&block.name().into()), after.variable(&block.name().into()))
            }
            ("output", Some(new)) => same(before.output(block), after.output(new)),
            ("resource" | "data" | "ephemeral" | "module", Some(new)) => {
                same_instances((before, block), (after, new), edited)
            }
            _ => false,
        }
    };
    // A new output shows in each reference to the module as a whole.
    let is_new = |block: &Declaration| {
        let shows = matches!(block.kind(), "resource" | "module")
            || block.kind() == "output" && after.caller().is_some();
        shows && same_named(before, block).is_none()
    };
    !edited.declarations_in(after).into_iter().any(is_new)
        && edited.declarations_in(before).into_iter().all(is_kept)
}

fn same(before: Result<Value>, after: Result<Value>) -> bool {
    before.is_ok_and(|before| after.is_ok_and(|after| before.is_identical(&after)))
}

fn has_twin(block: &Declaration, after: Scope<'_>) -> bool {
    let code = |it: &'_ Declaration| it.file.slice(it.block().span).to_owned();
    after.module().declarations_of(block.kind()).any(|other| code(other) == code(block))
}

fn same_instances<'a, 'b>(
    (before, old): (Scope<'a>, &'a Declaration),
    (after, new): (Scope<'b>, &'b Declaration),
    edited: &ChangedNodes,
) -> bool {
    let (was, is) = (before.expansion(old), after.expansion(new));
    let pairs = || was.instances.iter().zip(&is.instances);
    let is_same_instance = |(a, b): (&Instance, &Instance)| {
        a.key == b.key && a.each_value().zip(b.each_value()).is_none_or(|(a, b)| a.is_identical(b))
    };
    let shapes = [&was, &is].map(|it| (it.meta, it.is_exact(), it.invalid, it.instances.len()));
    if shapes[0] != shapes[1] || !pairs().all(is_same_instance) {
        return false;
    }
    if old.kind() == "module" && matches!(before.target(old), Target::Module(_)) {
        let (olds, news) = (before.children(old), after.children(new));
        return olds.len() == news.len()
            && olds.into_iter().zip(news).all(|(old, new)| gives_same_values(old, new, edited));
    }
    let nested = |block: &'_ Declaration| {
        let blocks = block.nested_blocks().into_iter().filter(|(_, it)| it.kind != "lifecycle");
        Vec::from_iter(blocks.map(|(file, it)| file.slice(it.span).to_owned()))
    };
    let [olds, news] = [old, new].map(|block| {
        let mut arguments = block.arguments();
        arguments.retain(|it| !matches!(it.name(), "count" | "for_each" | "depends_on"));
        arguments
    });
    nested(old) == nested(new)
        && olds.iter().map(|it| it.name()).eq(news.iter().map(|it| it.name()))
        && olds.into_iter().zip(news).all(|(a, b)| {
            a.file.slice(a.value().span) == b.file.slice(b.value().span)
                || pairs().all(|(one, other)| {
                    let value = BoundExpr::new(before, a, one.bindings.clone()).value();
                    same(value, BoundExpr::new(after, b, other.bindings.clone()).value())
                })
        })
}
