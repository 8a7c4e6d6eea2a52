//! Passes the same list in a form whose length a plan knows, and leaves the module alone.

use crate::eval::BoundExpr;
use crate::eval::facts::Size;
use crate::eval::value::Type;
use crate::rewrite::names::free_binding;
use crate::rewrite::plan_time::{Deriver, Property, Segment, passed_argument, replace_argument};
use crate::rewrite::{Code, Proposal, Settings, code, make};
use crate::semantic::{Fuel, Producer};
use crate::syntax::ExprKind;

pub struct AtCall {
    pub proposal: Proposal,
    /// It is shorter than an input, and cannot go stale.
    pub is_best: bool,
}

pub fn with_known_length(list: &BoundExpr<'_>, fuel: &Fuel, settings: Settings) -> Option<AtCall> {
    let mut deriver = Deriver::new(list, fuel, settings);
    deriver.flow.stop_at = list.scope.plan.top();
    let written = deriver.flow.resolved(list);
    // A function that does nothing but lose the length is best removed where it is written.
    let needless = written.expr.as_plain_call().and_then(|_| reshaped(&written, &deriver));
    let needless = needless.filter(|fix| fix.is_best);
    needless.or_else(|| reshaped(&passed_argument(list, &deriver.flow)?, &deriver))
}

fn reshaped<'p>(passed: &BoundExpr<'p>, deriver: &Deriver<'_, 'p>) -> Option<AtCall> {
    let (list, is_best) = sized(passed, &deriver.at(passed))?;
    // A tuple in the place of a list would show as a change of each output that holds it.
    let is_list = is_converted(passed) || list.arguments_of("tolist").is_some();
    let list = if is_list { list } else { make::call("tolist", [list]) };
    let needs = list.needs();
    let is_best = is_best && needs.inputs.is_empty() && needs.risks.is_empty();
    Some(AtCall { proposal: replace_argument(passed, &list).ok()?, is_best })
}

/// Whether `node` is all that is passed to a variable of a list or set type.
fn is_converted(node: &BoundExpr<'_>) -> bool {
    let call = node.declaration().filter(|block| {
        block.kind() == "module" && std::ptr::eq(node.argument.value().unwrapped(), node.expr)
    });
    let called = call.and_then(|call| node.scope.children(call).first().copied());
    called.is_some_and(|called| {
        let variable = called.module().declaration("variable", &[node.argument.name()]);
        variable.is_some_and(|variable| called.variable_type(variable).is_sequence())
    })
}

/// The same list with a known length, and whether that is the best fix there is.
fn sized<'p>(list: &BoundExpr<'p>, deriver: &Deriver<'_, 'p>) -> Option<(Code, bool)> {
    match list.expr.as_plain_call().map(|(name, arguments)| (name, arguments.first())) {
        Some(("compact", Some(inner))) => {
            let inner = list.child(inner);
            let passes = deriver.all_pass(&inner, &Property::NotNullOrEmpty);
            if let Some(passes) = passes.filter(|_| !matches!(inner.ty(), Type::Set(_))) {
                let holds_strings = inner.ty().parts().all(|part| *part == Type::String);
                return Some((Code::of(&inner).resting_on(&passes), holds_strings));
            }
            if let Some(compacted) = compacted_in_parts(&inner, deriver) {
                return Some((compacted, false));
            }
        }
        Some(("distinct", Some(inner))) if deriver.has_no_repeats(&list.child(inner)) => {
            return Some((Code::of(&list.child(inner)), true));
        }
        _ => {}
    }
    let length = deriver.derive_without_input(list, &Property::Length).ok();
    let length =
        length.filter(|_| !matches!(list.ty(), Type::Set(_) | Type::Map(_) | Type::String))?;
    let written = Code::of(list);
    let i = free_binding("i", &[&written, &length]);
    let indexed = code!("[for _i in range(_length) : _written[_i]]", i, length, written);
    Some(match deriver.flow.behind(list, &[]).as_deref() {
        Some([Producer::Computed(computed)]) => {
            let is_argument = |name| length == make::reference(computed.block).attribute(name);
            (indexed, matches!(computed.size(), Some(Size::Argument(name)) if is_argument(name)))
        }
        _ => {
            let risk = format!(
                "An element that is later added to `{}` would be left out unless the number is raised too.",
                list.argument.name()
            );
            (indexed.at_risk(risk), false)
        }
    })
}

/// `compact(list)`, with only the segments that a plan knows inside `compact`.
fn compacted_in_parts<'p>(list: &BoundExpr<'p>, deriver: &Deriver<'_, 'p>) -> Option<Code> {
    matches!(list.expr.unwrapped().kind, ExprKind::Tuple(_) | ExprKind::Call(_)).then_some(())?;
    let is_known = |segment: &Segment<'p>| !segment.node().holds_apply_time();
    let mut parts = Vec::new();
    for stretch in
        deriver.segments(list, false)?.chunk_by(|left, right| is_known(left) && is_known(right))
    {
        let part = deriver.list_of(stretch).ok()?;
        parts.push(match &stretch[0] {
            segment if is_known(segment) => make::call("compact", [part]),
            Segment::Element(element) => {
                let is_kept =
                    deriver.derive_without_input(element, &Property::NotNullOrEmpty).ok()?;
                is_kept.choose(&part, &make::tuple([]))
            }
            Segment::List(all) => {
                part.resting_on(&deriver.all_pass(all, &Property::NotNullOrEmpty)?)
            }
        });
    }
    Some(make::call("concat", parts))
}
