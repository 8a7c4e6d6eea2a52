//! Follows what a `count` or `for_each` needs to know back to each `try` or `can` that loses it.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use crate::eval::value::Value;
use crate::eval::{BoundExpr, Fault, Scope, is_repeated};
use crate::rewrite::Code;
use crate::semantic::{Fuel, Upstream};
use crate::syntax::{BinaryOperator, Call, Expr, ExprKind, For, Step, StepKind};
use crate::workspace::{Declaration, InstanceKey};

/// The calls that keep the plan from knowing the keys. None is inside another.
pub fn find_candidates<'p>(fault: &Fault<'p>) -> Vec<BoundExpr<'p>> {
    let is_set = fault.node.value().is_ok_and(|value| value.is_set());
    let mut search = Search { found: Vec::new(), seen: Default::default(), fuel: &Fuel::default() };
    search.visit(&fault.node, if is_set { &[Part::AnyElement] } else { &[] });
    let covers = |outer: &BoundExpr<'_>, inner: &BoundExpr<'_>| {
        Arc::ptr_eq(outer.file(), inner.file()) && outer.expr.span.contains(inner.expr.span)
    };
    let mut outermost: Vec<BoundExpr<'p>> = Vec::new();
    for call in search.found {
        if !outermost.iter().any(|kept| covers(kept, &call)) {
            outermost.retain(|kept| !covers(&call, kept));
            outermost.push(call);
        }
    }
    outermost
}

/// A step towards the part of a value that must not be unknown as a whole.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Part {
    Key(SmolStr),
    AnyElement,
    /// All that is below.
    Everything,
    /// Only whether it is null.
    Nullness,
    /// Only that it is there.
    Existence,
}

struct Search<'a, 'p> {
    found: Vec<BoundExpr<'p>>,
    /// Many ways lead to the same local or output.
    seen: FxHashSet<(Scope<'p>, *const Expr, Vec<Part>)>,
    fuel: &'a Fuel,
}

impl<'p> Search<'_, 'p> {
    fn visit(&mut self, node: &BoundExpr<'p>, needed: &[Part]) {
        if node.bindings.is_empty() && !self.seen.insert((node.scope, node.expr, needed.to_vec())) {
            return;
        }
        self.fuel.step(|| {
            if let Some(value) = node.value().ok().filter(|value| lacks(node, value, needed)) {
                self.look_into(&node.unwrapped(), value.is_apply_time(), needed);
            }
        });
    }

    fn visit_all(
        &mut self,
        node: &BoundExpr<'p>,
        exprs: impl IntoIterator<Item = &'p Expr>,
        needed: &[Part],
    ) {
        exprs.into_iter().for_each(|expr| self.visit(&node.child(expr), needed));
    }

    /// `wholly` says that the value of `node` itself is unknown, and not only a part of it.
    fn look_into(&mut self, node: &BoundExpr<'p>, wholly: bool, needed: &[Part]) {
        match &node.expr.kind {
            ExprKind::Name(_) | ExprKind::Traversal(..) => self.traversal(node, needed),
            ExprKind::Call(call) if matches!(&*call.name, "try" | "can") => {
                self.attempts(node, call, needed)
            }
            ExprKind::Call(call) => self.call(node, call, wholly, needed),
            ExprKind::For(each) => self.for_expression(node, each, wholly, needed),
            ExprKind::Object(items) if wholly => {
                self.visit_all(node, items.iter().map(|item| &item.key), &[])
            }
            ExprKind::Object(_) | ExprKind::Tuple(_)
                if let [Part::Key(key), rest @ ..] = needed =>
            {
                node.element(key).inspect(|element| self.visit(element, rest));
            }
            ExprKind::Object(items) => {
                self.visit_all(node, items.iter().map(|item| &item.value), below(needed))
            }
            ExprKind::Tuple(items) => self.visit_all(node, items, below(needed)),
            ExprKind::Conditional(parts) => {
                let condition = node.child(&parts[0]);
                self.visit(&condition, &[]);
                match condition.value().ok().and_then(|value| value.as_bool()) {
                    Some(truth) => {
                        self.visit(&node.child(&parts[if truth { 1 } else { 2 }]), needed)
                    }
                    None => self.visit_all(node, &parts[1..], needed),
                }
            }
            ExprKind::Binary(BinaryOperator::Equal | BinaryOperator::NotEqual, operands)
                if operands
                    .iter()
                    .any(|operand| matches!(operand.unwrapped().kind, ExprKind::Null)) =>
            {
                self.visit_all(node, operands.iter(), &[Part::Nullness]);
            }
            _ => node.expr.walk(&mut |expr, _| {
                let is_top = std::ptr::eq(expr, node.expr);
                if !is_top {
                    node.descend(expr).iter().for_each(|operand| self.visit(operand, &[]));
                }
                is_top
            }),
        }
    }

    fn attempts(&mut self, node: &BoundExpr<'p>, call: &'p Call, needed: &[Part]) {
        let mut attempts = call.arguments.iter().map(|expr| node.child(expr));
        let winner = attempts.find_map(|attempt| Some((attempt.value().ok()?, attempt)));
        let Some((value, winner)) = winner.filter(|_| !call.expands) else {
            // Before 1.6, even an attempt that fails is unknown if it refers to an unknown.
            return self.found.extend((call.name == "can" && !call.expands).then(|| node.clone()));
        };
        let is_lost = match &*call.name {
            "can" => value.is_apply_time() && !is_read_from_known(&winner),
            _ => lacks(node, &value, needed),
        };
        // What is lost further back may leave this call harmless. If not, it is the next step.
        let winner = winner.unwrapped();
        match &winner.expr.kind {
            _ if !is_lost => self.found.push(node.clone()),
            ExprKind::Traversal(..) if call.name == "can" => {
                self.traversal(&winner, &[Part::Existence])
            }
            _ => self.visit(&winner, needed),
        }
    }

    fn call(&mut self, node: &BoundExpr<'p>, call: &'p Call, wholly: bool, needed: &[Part]) {
        let in_elements = [&[Part::AnyElement], below(needed)].concat();
        match (&*call.name, &call.arguments[..]) {
            ("lookup" | "element", [collection, key, default @ ..]) => {
                let known = node.child(key).known_text().filter(|_| call.name == "lookup");
                let key_part = known.map_or(Part::AnyElement, |key| Part::Key(key.into()));
                self.visit(&node.child(key), &[]);
                self.visit(&node.child(collection), &[&[key_part], needed].concat());
                self.visit_all(node, default, needed);
            }
            ("one", arguments) => {
                self.visit_all(node, arguments, &[&[Part::AnyElement], needed].concat())
            }
            ("length" | "keys", arguments) => self.visit_all(node, arguments, &[]),
            ("coalesce" | "coalescelist" | "nonsensitive" | "sensitive", arguments) => {
                self.visit_all(node, arguments, needed);
            }
            ("merge" | "tomap", arguments) if !call.expands => {
                self.visit_all(node, arguments, needed)
            }
            ("merge" | "concat", arguments) if wholly && call.expands => {
                self.visit_all(node, arguments, &[Part::AnyElement])
            }
            ("flatten", arguments) if wholly => {
                for depth in 1..=3 {
                    self.visit_all(node, arguments, &vec![Part::AnyElement; depth]);
                }
            }
            (_, arguments) if wholly => {
                let is_unknown =
                    |expr| node.child(expr).value().is_ok_and(|value| value.is_apply_time());
                let needed: &[Part] =
                    if arguments.iter().any(is_unknown) { &[] } else { &[Part::Everything] };
                self.visit_all(node, arguments, needed);
            }
            (
                "concat" | "values" | "tolist" | "toset" | "slice" | "reverse" | "zipmap",
                arguments,
            ) if !call.expands => {
                self.visit_all(node, arguments, &in_elements);
            }
            ("merge" | "concat" | "flatten", arguments) => {
                self.visit_all(node, arguments, &[&[Part::AnyElement], &in_elements[..]].concat());
            }
            (_, arguments) => self.visit_all(node, arguments, &[Part::Everything]),
        }
    }

    fn for_expression(
        &mut self,
        node: &BoundExpr<'p>,
        each: &'p For,
        wholly: bool,
        needed: &[Part],
    ) {
        if !wholly {
            let grouped = if each.groups { below(below(needed)) } else { below(needed) };
            return node
                .descend(&each.value)
                .iter()
                .for_each(|iteration| self.visit(iteration, grouped));
        }
        self.visit(&node.child(&each.clause.collection), &[]);
        for decider in each.condition.iter().chain(&each.key) {
            node.descend(decider).iter().for_each(|iteration| self.visit(iteration, &[]));
        }
    }

    fn traversal(&mut self, node: &BoundExpr<'p>, needed: &[Part]) {
        let Some((upstream, steps)) = Upstream::of(node) else { return };
        let needed = self.through(node, steps, needed);
        match upstream {
            Upstream::Base(written) | Upstream::Local(_, written) => self.visit(&written, &needed),
            Upstream::Variable(name) => {
                node.scope.passed(name).inspect(|passed| self.visit(passed, &needed));
            }
            // The keys of a set are its elements.
            Upstream::Element(collection) | Upstream::Key(collection) => {
                self.visit(&collection, &[&[Part::AnyElement], &needed[..]].concat());
            }
            Upstream::Block(block) => self.block(node, block, &needed),
            Upstream::Builtin(_) => {}
        }
    }

    /// What is needed of the value that `steps` start from.
    fn through(
        &mut self,
        node: &BoundExpr<'p>,
        steps: &'p [Step],
        mut needed: &[Part],
    ) -> Vec<Part> {
        let mut parts = Vec::new();
        for step in steps {
            parts.push(match &step.kind {
                StepKind::Attribute(name) => Part::Key(name.clone()),
                StepKind::LegacyIndex(index) => Part::Key(index.to_string().into()),
                StepKind::Index(index) => {
                    self.visit(&node.child(index), &[]);
                    node.child(index)
                        .known_text()
                        .map_or(Part::AnyElement, |key| Part::Key(key.into()))
                }
                StepKind::Splat | StepKind::LegacySplat if needed.is_empty() => return parts,
                StepKind::Splat | StepKind::LegacySplat => {
                    needed = below(needed);
                    Part::AnyElement
                }
            });
        }
        [&parts, needed].concat()
    }

    /// Goes on in the outputs of a module call, or the arguments of a resource.
    fn block(&mut self, node: &BoundExpr<'p>, block: &'p Declaration, needed: &[Part]) {
        let (of_instances, of_attributes) =
            if is_repeated(block) { (needed, below(needed)) } else { (&[][..], needed) };
        for (place, instance) in node.scope.expansion(block).instances.iter().enumerate() {
            let is_picked = match (first_key(of_instances), &instance.key) {
                (Some(key), InstanceKey::Index(index)) => index.to_string() == key,
                (Some(key), InstanceKey::Name(name)) => name == key,
                _ => true,
            };
            if is_picked {
                Upstream::attributes(node.scope, block, place, first_key(of_attributes))
                    .iter()
                    .for_each(|written| self.visit(written, below(of_attributes)));
            }
        }
    }
}

fn first_key(needed: &[Part]) -> Option<&str> {
    match needed.first()? {
        Part::Key(key) => Some(key),
        _ => None,
    }
}

/// What is needed of the elements of a value.
fn below(needed: &[Part]) -> &[Part] {
    match needed {
        [] | [Part::Everything, ..] => needed,
        [_, rest @ ..] => rest,
    }
}

/// Whether the plan does not know what is `needed` of `value`.
fn lacks(node: &BoundExpr<'_>, value: &Value, needed: &[Part]) -> bool {
    let context = &node.scope.plan.context;
    match needed {
        [Part::Existence] => false,
        [Part::Nullness] => value.is_apply_time() && !value.is_never_null(context),
        _ if value.is_apply_time() => true,
        [] => false,
        _ if !value.holds_apply_time() => false,
        [Part::Key(key), rest @ ..] => value
            .index(&Value::string(key.clone()), context)
            .is_ok_and(|element| lacks(node, &element, rest)),
        [Part::AnyElement, rest @ ..] => value.parts().any(|element| lacks(node, element, rest)),
        _ => true,
    }
}

/// Whether `attempt` takes an element out of something whose keys the plan knows.
fn is_read_from_known(attempt: &BoundExpr<'_>) -> bool {
    let attempt = attempt.unwrapped();
    let ExprKind::Traversal(_, steps) = &attempt.expr.kind else { return false };
    let Some(last) = steps.last() else { return false };
    if matches!(&last.kind, StepKind::Index(key) if attempt.child(key).holds_apply_time()) {
        return false;
    }
    Code::before_step(&attempt, last).value_at(&attempt).is_some_and(|value| !value.is_apply_time())
}
