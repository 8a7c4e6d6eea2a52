//! Elements that a filter may drop.

use super::filter::Filter;
use super::names::{instance_variable, noun};
use super::rewriter::{Mode, Rewritten, StaticKeyRewriter};
use super::shapes::may_be_apply_time;
use crate::eval::{BoundExpr, Reference, Referent, one_line};
use crate::rewrite::names::label;
use crate::rewrite::{Code, Risk, code, make};
use crate::semantic::{Flow, IsSet, PathStep, Producer};
use crate::syntax::{ExprKind, TemplatePart};

impl<'p> StaticKeyRewriter<'_, 'p> {
    /// Whether any filter keeps `element` whatever the inputs are. The fix takes on what that assumes.
    pub fn is_always_set(&mut self, element: &BoundExpr<'p>) -> bool {
        let flow = Flow { stop_at: element.scope, iteration: None, fuel: self.fuel };
        self.assume(risks_of_being_set(&flow, &Producer::Written(element.clone())))
    }

    /// The same for the elements that `list` has for this caller.
    pub fn are_all_set(&mut self, list: &BoundExpr<'p>) -> bool {
        let flow = Flow { stop_at: list.scope.plan.top(), iteration: None, fuel: self.fuel };
        self.assume(risks_of_all(&flow, flow.within(list, &[PathStep::AnyElement])))
    }

    fn assume(&mut self, risks: Option<Vec<Risk>>) -> bool {
        risks.map(|risks| risks.into_iter().for_each(|risk| self.fix.risk(risk))).is_some()
    }

    /// The map of those of `elements` that `filter` keeps.
    pub fn keyed_survivors(&mut self, elements: Vec<BoundExpr<'p>>, filter: Filter) -> Rewritten {
        let (sure, optional): (Vec<_>, Vec<_>) =
            elements.into_iter().partition(|element| self.is_always_set(element));
        let (unknown, known): (Vec<_>, Vec<_>) =
            optional.into_iter().partition(|element| may_be_apply_time(element, self.fuel));
        let mut maps = vec![self.keyed_elements(&sure)?, known_survivors(&known, filter)];
        for element in &unknown {
            maps.push(self.if_present(element, filter)?);
        }
        Ok(make::merge(maps))
    }

    /// The map for an apply-time string that is empty or null in other circumstances.
    fn if_present(&mut self, element: &BoundExpr<'p>, filter: Filter) -> Rewritten {
        if let Some(key) = self.key_input(element)? {
            let (value, known) =
                (Code::of(element), known_survivors(std::slice::from_ref(element), filter));
            return Ok(code!("_key != null ? { (_key) = _value } : _known", key, value, known));
        }
        let element = element.unwrapped();
        if let ExprKind::Conditional(parts) = &element.expr.kind {
            return self.each_branch(&element, parts, |this, result| {
                match filter.drops(result.expr) {
                    true => Ok(make::object([])),
                    false => this.keyed_string(result, Mode::COPY.filtered(Some(filter))),
                }
            });
        }
        if let Some(definition) = element.definition().filter(|it| it.scope == element.scope) {
            return self.deeper(|this| this.if_present(&definition, filter));
        }
        if let Some(map) = of_optional_instance(&element, filter) {
            return Ok(map);
        }
        let is_kept = self.at_plan_time(&element, filter.property()).ok_or_else(|| {
            format!("A filter may drop `{}`, and tffix cannot tell when.", one_line(element.text()))
        })?;
        Ok(is_kept.choose(&self.keyed_string(&element, Mode::COPY)?, &make::object([])))
    }
}

/// For `one(x[*].id)` and the like: a map over the instances of `x`, which has one or none.
fn of_optional_instance(element: &BoundExpr<'_>, filter: Filter) -> Option<Code> {
    let read = match element.expr.as_plain_call()? {
        ("one", [all]) => all,
        ("join", [_, all]) if filter == Filter::NullOrEmpty => all,
        ("try", [first, fallback]) if filter.drops(fallback) => first,
        _ => return None,
    };
    let Reference { referent: Referent::Block(block), rest: [_, steps @ ..], .. } =
        element.child(read).reference()?
    else {
        return None;
    };
    block.argument("count")?;
    let (label, instances) = (label(block), make::reference(block));
    let each = instance_variable(&label, &[&Code::of(element)]);
    let (key, value) = (make::string(&label), each.then_steps(element, steps));
    Some(code!("{ for _each in _instances : _key => _value }", each, instances, key, value))
}

/// What is assumed in taking a value to be neither null nor empty. Nothing if it may well be.
fn risks_of_being_set<'p>(flow: &Flow<'_, 'p>, producer: &Producer<'p>) -> Option<Vec<Risk>> {
    match producer {
        Producer::Written(node) => match &node.expr.unwrapped().kind {
            ExprKind::String(string) => (!string.is_empty()).then(Vec::new),
            ExprKind::Template(parts) => {
                parts.iter().any(|part| matches!(part, TemplatePart::Literal(_))).then(Vec::new)
            }
            ExprKind::Name(_) | ExprKind::Traversal(..) => {
                flow.fuel.step(|| risks_of_all(flow, flow.behind(node, &[])))?
            }
            _ => None,
        },
        Producer::Computed(computed) => match computed.is_set() {
            IsSet::Certain => Some(Vec::new()),
            IsSet::Assumed(reason) if computed.reader.holds_apply_time() => {
                Some(vec![Risk::new(reason)])
            }
            IsSet::Assumed(_) | IsSet::Unknown => None,
        },
        Producer::Input(_) | Producer::Absent => None,
    }
}

fn risks_of_all<'p>(
    flow: &Flow<'_, 'p>,
    producers: Option<Vec<Producer<'p>>>,
) -> Option<Vec<Risk>> {
    let each = producers?.into_iter().map(|producer| risks_of_being_set(flow, &producer));
    Some(each.collect::<Option<Vec<_>>>()?.concat())
}

/// Known elements, each under itself unless `filter` drops it.
fn known_survivors(elements: &[BoundExpr<'_>], filter: Filter) -> Code {
    let Some(first) = elements.first() else { return make::object([]) };
    let list = make::tuple(elements.iter().map(Code::of));
    filter.own_keys(&noun(first), &list)
}
