//! Finds the tests that keep a `count` or `for_each` unknown, wherever they are written.

use std::collections::BTreeSet;

use super::property::{Property, PropertyTest};
use super::stated::ExistingOverride;
use crate::eval::value::Type;
use crate::eval::{BoundExpr, Fault, Referent};
use crate::rewrite::code::Code;
use crate::semantic::{Flow, Fuel, Producer};
use crate::syntax::{Expr, ExprKind};

pub enum Candidate<'p> {
    Test(UnknownTest<'p>),
    /// The module lets its caller state the property, and the caller does not.
    Unstated(ExistingOverride<'p>),
}

/// Code that asks what the plan cannot tell.
pub struct UnknownTest<'p> {
    pub node: BoundExpr<'p>,
    pub test: PropertyTest<'p>,
    /// The second half of the test, further on in a chain of `&&` or `||`.
    pub other_half: Option<&'p Expr>,
    /// What takes the place of `node`, given the code for the property.
    pub replacement: fn(&Self, Code) -> Code,
}

impl<'p> UnknownTest<'p> {
    pub fn new(node: &BoundExpr<'p>, test: PropertyTest<'p>) -> Self {
        let replacement = |own: &Self, property| own.test.result(property);
        Self { node: node.clone(), test, other_half: None, replacement }
    }

    /// It is in a download, so the search goes on to the tests that feed it.
    pub fn is_read_only(&self) -> bool {
        self.node.scope.plan.tree.is_read_only(self.node.module())
    }
}

/// The tests that one codemod is for.
pub struct TestKind {
    /// Its properties are numbers, and not conditions.
    pub counts: bool,
    /// Where only the number of elements matters, the second argument is true.
    pub recognise: for<'p> fn(&BoundExpr<'p>, bool) -> Option<UnknownTest<'p>>,
}

pub fn find_candidates<'p>(fault: &Fault<'p>, kind: &TestKind, fuel: &Fuel) -> Vec<Candidate<'p>> {
    let flow = Flow { stop_at: fault.scope().plan.top(), iteration: None, fuel };
    let mut search = Search { kind, flow, seen: BTreeSet::new(), found: Vec::new() };
    search.visit(&fault.node, false);
    search.found
}

struct Search<'a, 'p> {
    kind: &'a TestKind,
    flow: Flow<'a, 'p>,
    seen: BTreeSet<(Vec<&'p str>, *const Expr)>,
    found: Vec<Candidate<'p>>,
}

impl<'p> Search<'_, 'p> {
    fn visit(&mut self, node: &BoundExpr<'p>, is_counted: bool) {
        let node = node.unwrapped();
        if !node.holds_apply_time() || !self.seen.insert((node.scope.call_path(), node.expr)) {
            return;
        }
        let fuel = self.flow.fuel;
        fuel.step(|| match ExistingOverride::of(&node) {
            Some(existing) => self.visit_override(existing, is_counted),
            None => match (self.kind.recognise)(&node, is_counted) {
                Some(found) => {
                    let halves = found.other_half.into_iter().chain([found.node.expr]);
                    self.seen.extend(halves.map(|half| (node.scope.call_path(), half as _)));
                    let is_read_only = found.is_read_only();
                    self.found.push(Candidate::Test(found));
                    if is_read_only {
                        self.visit_parts(&node, is_counted);
                    }
                }
                None => self.visit_parts(&node, is_counted),
            },
        });
    }

    fn visit_override(&mut self, existing: ExistingOverride<'p>, is_counted: bool) {
        let counts = existing.test.property == Property::Length
            || existing.test.property == Property::Itself
                && existing.test.subject.ty() == Type::Number;
        let is_unstated = existing.stated.value().is_ok_and(|stated| stated.is_null());
        if is_unstated && existing.variable().is_some() && counts == self.kind.counts {
            self.found.push(Candidate::Unstated(existing));
        } else {
            self.visit(&existing.stated, is_counted);
        }
    }

    fn visit_parts(&mut self, node: &BoundExpr<'p>, is_counted: bool) {
        let mut visit_all = |parts: &'p [Expr], is_counted| {
            parts.iter().for_each(|part| self.visit(&node.child(part), is_counted))
        };
        match &node.expr.kind {
            ExprKind::Conditional(parts) => {
                let condition = node.child(&parts[0]);
                let is_unknown_string = |result: &'p Expr| {
                    is_unknown(&node.child(result)) && node.child(result).ty() == Type::String
                };
                match condition.value().ok().and_then(|condition| condition.as_bool()) {
                    Some(true) => visit_all(&parts[1..2], is_counted),
                    Some(false) => visit_all(&parts[2..], is_counted),
                    None if !condition.holds_apply_time() => visit_all(&parts[1..], is_counted),
                    // Settling which of two strings it is leaves it unknown.
                    None if parts[1..].iter().any(is_unknown_string) => {}
                    None => visit_all(&parts[..1], is_counted),
                }
            }
            ExprKind::Tuple(items) => visit_all(items, is_counted),
            ExprKind::Binary(_, operands) => visit_all(&operands[..], is_counted),
            ExprKind::Unary(_, inner) => visit_all(std::slice::from_ref(inner), is_counted),
            ExprKind::Call(call) => visit_all(&call.arguments, is_counted || call.name == "length"),
            ExprKind::For(each) => {
                let collection = node.child(&each.clause.collection);
                if is_unknown(&collection) {
                    return self.visit(&collection, is_counted);
                }
                // The values of a map decide nothing, but those of a list may be flattened or merged.
                for part in each.condition.iter().chain([each.key.as_ref().unwrap_or(&each.value)])
                {
                    node.descend(part).iter().for_each(|it| self.visit(it, is_counted));
                }
            }
            _ => self.visit_producers(node, is_counted),
        }
    }

    fn visit_producers(&mut self, node: &BoundExpr<'p>, is_counted: bool) {
        let whole = node.reference().filter(|reference| {
            matches!(reference.referent, Referent::Local(_) | Referent::Variable(_))
        });
        let whole = whole.and_then(|reference| node.scope.definition(&reference, None));
        let whole =
            whole.filter(|whole| ExistingOverride::of(whole).is_some() || is_unknown(whole));
        if let Some(definition) = whole.or_else(|| node.definition()) {
            return self.visit(&definition, is_counted);
        }
        for producer in self.flow.behind(node, &[]).into_iter().flatten() {
            if let Producer::Written(written) = producer {
                self.visit(&written, is_counted);
            }
        }
    }
}

fn is_unknown(node: &BoundExpr<'_>) -> bool {
    node.value().is_ok_and(|value| value.as_unknown().is_some())
}
