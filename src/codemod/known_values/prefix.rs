//! Restates how a value starts, from which a plan can tell that it is not empty.

use super::read::{Read, Replacement};
use crate::eval::value::Type;
use crate::eval::{BoundExpr, Format};
use crate::rewrite::Decline::{self, NotApplicable};
use crate::rewrite::plan_time::{Deriver, Property};
use crate::rewrite::{Code, FixBuilder, Settings, code, make};
use crate::semantic::{Flow, Fuel, PathStep, Producer};
use crate::syntax::{Expr, ExprKind};

const COMMENT: &str = "With its prefix restated, a plan can tell that the value is not empty.";

pub fn restate<'p>(read: &Read<'p>, settings: Settings) -> Result<Replacement<'p>, Decline> {
    let (node, fuel) = (&read.node, Fuel::default());
    let prefix = read.format.prefix().ok_or(NotApplicable)?;
    let deriver = Deriver::new(node, &fuel, settings);
    let is_text = node.is_apply_time() && matches!(node.ty(), Type::String | Type::Any);
    if !is_text || !is_empty_or_starts_with(node, prefix, &deriver.flow) {
        return Err(NotApplicable);
    }
    let (value, prefix) = (Code::of(node), make::string(prefix));
    let rest = code!("trimprefix(_value, _prefix)", value, prefix);
    let restated = make::template([prefix, rest]);
    let is_set = match deriver.flow.behind(node, &[]).as_deref() {
        Some([Producer::Computed(it)]) if it.reader.expr.span == node.expr.span => make::bool(true),
        _ => {
            deriver.derive_without_input(node, &Property::NotNullOrEmpty).or(Err(NotApplicable))?
        }
    };
    let mut fix = FixBuilder::default();
    fix.comment_above(node.argument, COMMENT);
    Ok(read.replaced_by(fix.attached_to(&is_set.choose(&restated, &value)), false))
}

/// Whether that holds whichever way the conditions on the way fall, and for any inputs.
fn is_empty_or_starts_with<'p>(node: &BoundExpr<'p>, prefix: &str, flow: &Flow<'_, 'p>) -> bool {
    let node = node.unwrapped();
    let holds = |node: &BoundExpr<'p>| is_empty_or_starts_with(node, prefix, flow);
    let all_hold = |parts: &'p [Expr]| parts.iter().all(|part| holds(&node.child(part)));
    let all_produce = |producers: Option<Vec<Producer<'p>>>| {
        producers.is_some_and(|producers| {
            producers.iter().all(|producer| match producer {
                Producer::Written(written) => holds(written),
                Producer::Computed(computed) => matches!(&computed.path[..], [PathStep::Key(name)]
                    if Format::of(computed.block, name).and_then(|it| it.prefix()) == Some(prefix)),
                Producer::Absent => true,
                Producer::Input(_) => false,
            })
        })
    };
    let check = || match (&node.expr.kind, node.expr.as_plain_call()) {
        (ExprKind::Null, _) => true,
        (ExprKind::String(text), _) => text.is_empty() || text.starts_with(prefix),
        (ExprKind::Conditional(parts), _) => all_hold(&parts[1..]),
        (_, Some(("try" | "coalesce", arguments))) => all_hold(arguments),
        (_, Some(("join", [separator, list]))) if separator.as_str() == Some("") => {
            all_produce(flow.within(&node.child(list), &[PathStep::AnyElement]))
        }
        _ => all_produce(flow.behind(&node, &[])),
    };
    flow.fuel.step(check) == Some(true)
}
