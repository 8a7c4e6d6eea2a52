//! Finds the questions that keep a `count` or `for_each` unknown, wherever they are written.

use std::collections::BTreeSet;

use super::Kind;
use super::hardened::Hardened;
use super::question::{Query, Question, called};
use super::sources::{Budget, Search, Source, type_of};
use crate::eval::value::Type;
use crate::eval::{Fault, Node, Referent};
use crate::syntax::{Expr, ExprKind, For};

pub enum Culprit<'p> {
    /// This code asks what the plan cannot answer.
    Asked(Node<'p>, Query<'p>),
    /// The module lets its caller state the answer, and the caller does not.
    Unstated(Hardened<'p>),
    /// `{ for index, member in list : index => ... }`, whose keys need only the list's length.
    Indexed(Node<'p>, &'p For),
}

pub fn culprits<'p>(fault: &Fault<'p>, kind: Kind, budget: &Budget) -> Vec<Culprit<'p>> {
    let search = Search { home: fault.scope().plan.top(), turn: None, budget };
    let mut hunt = Hunt { kind, search, seen: BTreeSet::new(), found: Vec::new() };
    hunt.visit(&fault.node, false);
    hunt.found
}

struct Hunt<'a, 'p> {
    kind: Kind,
    search: Search<'a, 'p>,
    seen: BTreeSet<(Vec<&'p str>, *const Expr)>,
    found: Vec<Culprit<'p>>,
}

impl<'p> Hunt<'_, 'p> {
    /// Where only the number of members matters, it is `counted`.
    fn visit(&mut self, node: &Node<'p>, counted: bool) {
        let node = node.unwrapped();
        if node.holds_apply_time() && self.seen.insert((node.scope.call_path(), node.expr)) {
            let budget = self.search.budget;
            budget.step(|| match self.culprit(&node, counted) {
                Some(culprit) => self.found.push(culprit),
                None => self.visit_parts(&node, counted),
            });
        }
    }

    fn culprit(&self, node: &Node<'p>, counted: bool) -> Option<Culprit<'p>> {
        if let Some(hardened) = Hardened::of(node).filter(|hardened| hardened.variable().is_some())
            && hardened.stated.value().is_ok_and(|stated| stated.is_null())
            && let Some(companion) = hardened.companion(self.search.budget)
        {
            let counts = companion.question == Question::Length || type_of(node) == Type::Number;
            return (counts == (self.kind == Kind::Count)).then_some(Culprit::Unstated(hardened));
        }
        let query = match (self.kind, &node.expr.kind) {
            (Kind::Count, ExprKind::For(each)) => {
                return is_indexed(node, each).then(|| Culprit::Indexed(node.clone(), each));
            }
            (Kind::Count, _) => {
                Query::length(node).filter(|query| type_of(&query.subject) != Type::String)
            }
            // One number says more simply how many members of a list of text are set.
            (Kind::Presence, _) => Query::presence(node)
                .filter(|query| !counted || !matches!(query.subject.expr.kind, ExprKind::Name(_))),
        };
        Some(Culprit::Asked(node.clone(), query?))
    }

    fn visit_parts(&mut self, node: &Node<'p>, counted: bool) {
        let is_unknown =
            |node: &Node<'p>| node.value().is_ok_and(|value| value.as_unknown().is_some());
        let mut visit_all = |parts: &'p [Expr], counted| {
            parts.iter().for_each(|part| self.visit(&node.child(part), counted))
        };
        match &node.expr.kind {
            _ if Hardened::of(node)
                .is_some_and(|hardened| hardened.companion(&Budget::default()).is_some()) =>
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
                    is_unknown(&node.child(result)) && type_of(&node.child(result)) == Type::String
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
                counted || matches!(called(node.expr), Some(("length", _))),
            ),
            ExprKind::For(each) => {
                let collection = node.child(&each.iteration.collection);
                if is_unknown(&collection) {
                    return self.visit(&collection, counted);
                }
                // The values of a map decide nothing, but those of a list may be flattened or merged.
                let deciding =
                    each.condition.iter().chain([each.key.as_ref().unwrap_or(&each.value)]);
                for part in deciding {
                    node.descend(part).iter().for_each(|turn| self.visit(turn, counted));
                }
            }
            _ => self.visit_sources(node, counted),
        }
    }

    fn visit_sources(&mut self, node: &Node<'p>, counted: bool) {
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
        for source in self.search.behind(node, &[]).into_iter().flatten() {
            if let Source::Written(written) = source {
                self.visit(&written, counted);
            }
        }
    }
}

fn is_indexed(node: &Node<'_>, each: &For) -> bool {
    let mut decided_by_member = false;
    for part in each.key.iter().chain(&each.condition) {
        part.free_references(&mut |_, root, _| {
            decided_by_member |= root == each.iteration.value_name
        });
    }
    let collection =
        crate::eval::expression::evaluate(&each.iteration.collection, &node.scope, &node.bindings);
    let is_unknown_list = collection.is_ok_and(|list| {
        list.is_apply_time() && !matches!(list.ty(), Type::Set(_) | Type::Map(_) | Type::Object(_))
    });
    each.key.is_some() && each.iteration.key_name.is_some() && !decided_by_member && is_unknown_list
}
