//! Finds the questions that keep a `count` or `for_each` unknown, wherever they are written.

use std::collections::BTreeSet;

use super::Kind;
use super::hardened::Hardened;
use super::question::{Query, Question};
use crate::eval::value::Type;
use crate::eval::{BoundExpr, Fault, Referent};
use crate::semantic::{Flow, Fuel, Producer};
use crate::syntax::{Expr, ExprKind, For};

pub enum Culprit<'p> {
    /// This code asks what the plan cannot answer.
    Asked(BoundExpr<'p>, Query<'p>),
    /// The module lets its caller state the answer, and the caller does not.
    Unstated(Hardened<'p>),
    /// `{ for index, element in list : index => ... }`, whose keys need only the list's length.
    Indexed(BoundExpr<'p>, &'p For),
}

pub fn culprits<'p>(fault: &Fault<'p>, kind: Kind, fuel: &Fuel) -> Vec<Culprit<'p>> {
    let flow = Flow { stop_at: fault.scope().plan.top(), iteration: None, fuel };
    let mut hunt = Hunt { kind, flow, seen: BTreeSet::new(), found: Vec::new() };
    hunt.visit(&fault.node, false);
    hunt.found
}

struct Hunt<'a, 'p> {
    kind: Kind,
    flow: Flow<'a, 'p>,
    seen: BTreeSet<(Vec<&'p str>, *const Expr)>,
    found: Vec<Culprit<'p>>,
}

impl<'p> Hunt<'_, 'p> {
    /// Where only the number of elements matters, it is `counted`.
    fn visit(&mut self, node: &BoundExpr<'p>, counted: bool) {
        let node = node.unwrapped();
        if node.holds_apply_time() && self.seen.insert((node.scope.call_path(), node.expr)) {
            let fuel = self.flow.fuel;
            fuel.step(|| match self.culprit(&node, counted) {
                Some(culprit) => self.found.push(culprit),
                None => self.visit_parts(&node, counted),
            });
        }
    }

    fn culprit(&self, node: &BoundExpr<'p>, counted: bool) -> Option<Culprit<'p>> {
        if let Some(hardened) = Hardened::of(node).filter(|hardened| hardened.variable().is_some())
            && hardened.stated.value().is_ok_and(|stated| stated.is_null())
            && let Some(companion) = hardened.companion(self.flow.fuel)
        {
            let counts = companion.question == Question::Length || node.ty() == Type::Number;
            return (counts == (self.kind == Kind::Count)).then_some(Culprit::Unstated(hardened));
        }
        let query = match (self.kind, &node.expr.kind) {
            (Kind::Count, ExprKind::For(each)) => {
                return is_indexed(node, each).then(|| Culprit::Indexed(node.clone(), each));
            }
            (Kind::Count, _) => {
                Query::length(node).filter(|query| query.subject.ty() != Type::String)
            }
            // One number says more simply how many elements of a list of text are set.
            (Kind::Presence, _) => Query::presence(node)
                .filter(|query| !counted || !matches!(query.subject.expr.kind, ExprKind::Name(_))),
        };
        Some(Culprit::Asked(node.clone(), query?))
    }

    fn visit_parts(&mut self, node: &BoundExpr<'p>, counted: bool) {
        let is_unknown =
            |node: &BoundExpr<'p>| node.value().is_ok_and(|value| value.as_unknown().is_some());
        let mut visit_all = |parts: &'p [Expr], counted| {
            parts.iter().for_each(|part| self.visit(&node.child(part), counted))
        };
        match &node.expr.kind {
            _ if Hardened::of(node)
                .is_some_and(|hardened| hardened.companion(&Fuel::default()).is_some()) =>
            {
                if let Some(hardened) =
                    Hardened::of(node).filter(|hardened| hardened.stated.holds_apply_time())
                {
                    self.visit(&hardened.stated, counted);
                }
            }
            ExprKind::Conditional(parts) => {
                let condition = node.child(&parts[0]);
                let is_text = |result: &'p Expr| {
                    is_unknown(&node.child(result)) && node.child(result).ty() == Type::String
                };
                match condition.value().ok().and_then(|condition| condition.as_bool()) {
                    Some(holds) => {
                        visit_all(std::slice::from_ref(&parts[if holds { 1 } else { 2 }]), counted)
                    }
                    None if !condition.holds_apply_time() => visit_all(&parts[1..], counted),
                    // Settling which of two texts it is leaves it unknown.
                    None if parts[1..].iter().any(is_text) => {}
                    None => visit_all(&parts[..1], counted),
                }
            }
            ExprKind::Tuple(items) => visit_all(items, counted),
            ExprKind::Binary(_, operands) => visit_all(&operands[..], counted),
            ExprKind::Unary(_, inner) => visit_all(std::slice::from_ref(inner), counted),
            ExprKind::Call(call) => visit_all(
                &call.arguments,
                counted || matches!(node.expr.as_plain_call(), Some(("length", _))),
            ),
            ExprKind::For(each) => {
                let collection = node.child(&each.clause.collection);
                if is_unknown(&collection) {
                    return self.visit(&collection, counted);
                }
                // The values of a map decide nothing, but those of a list may be flattened or merged.
                let deciding =
                    each.condition.iter().chain([each.key.as_ref().unwrap_or(&each.value)]);
                for part in deciding {
                    node.descend(part).iter().for_each(|iteration| self.visit(iteration, counted));
                }
            }
            _ => self.visit_sources(node, counted),
        }
    }

    fn visit_sources(&mut self, node: &BoundExpr<'p>, counted: bool) {
        let whole = node.reference().filter(|reference| {
            matches!(reference.referent, Referent::Local(_) | Referent::Variable(_))
        });
        let whole = whole.and_then(|reference| node.scope.definition(&reference, None));
        if let Some(whole) = whole.filter(|whole| {
            Hardened::of(whole).is_some()
                || whole.value().is_ok_and(|value| value.as_unknown().is_some())
        }) {
            return self.visit(&whole, counted);
        }
        if let Some(definition) = node.definition() {
            return self.visit(&definition, counted);
        }
        for source in self.flow.behind(node, &[]).into_iter().flatten() {
            if let Producer::Written(written) = source {
                self.visit(&written, counted);
            }
        }
    }
}

fn is_indexed(node: &BoundExpr<'_>, each: &For) -> bool {
    let mut decided_by_element = false;
    for part in each.key.iter().chain(&each.condition) {
        part.free_references(&mut |_, root, _| {
            decided_by_element |= root == each.clause.value_name
        });
    }
    let collection =
        crate::eval::expression::evaluate(&each.clause.collection, &node.scope, &node.bindings);
    let is_unknown_list = collection.is_ok_and(|list| {
        list.is_apply_time() && !matches!(list.ty(), Type::Set(_) | Type::Map(_) | Type::Object(_))
    });
    each.key.is_some() && each.clause.key_name.is_some() && !decided_by_element && is_unknown_list
}
