//! Finds a property by evaluating as if applied, where no rule derives it.
//!
//! Placeholders stand for the apply-time values. That shows what the real ones would give only if
//! nothing on the way looks inside them, which a [`SimulationCheck`] establishes.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use super::deriver::planned;
use super::property::{Property, PropertyTest};
use super::stated::StatedValue;
use crate::eval::{
    BoundExpr, Plan, Referent, Scope, Stage, World, is_repeated, is_synthetic_instance,
};
use crate::rewrite::code::{Code, code, make};
use crate::semantic::{Flow, Fuel, Functions, PathStep, Producer, is_sequence};
use crate::syntax::{BinaryOperator, Expr, ExprKind};
use crate::workspace::InstanceKey;

/// What a value is made from, as far up as one module's variables.
pub struct SimulationCheck<'a, 'p> {
    flow: Flow<'a, 'p>,
    seen: BTreeSet<(Vec<&'p str>, *const Expr, bool)>,
    is_sound: bool,
    /// Elements may be merged, so each apply-time one must differ from the others.
    counts: bool,
    reads_apply_time_input: bool,
    /// An input or a data source that the property may change with.
    varies_with: Option<BoundExpr<'p>>,
}

impl<'a, 'p> SimulationCheck<'a, 'p> {
    pub fn of(
        node: &BoundExpr<'p>,
        property: &Property,
        stop_at: Scope<'p>,
        fuel: &'a Fuel,
    ) -> Self {
        let mut check = Self {
            flow: Flow { stop_at, iteration: None, fuel },
            seen: BTreeSet::new(),
            is_sound: true,
            counts: *property == Property::Length,
            reads_apply_time_input: false,
            varies_with: None,
        };
        check.visit(node, false);
        check
    }

    /// Whether the property is for the module's own callers to give.
    pub fn needs_caller(&self) -> bool {
        let reference = self.varies_with.as_ref().and_then(BoundExpr::reference);
        let is_input = reference.is_some_and(|it| matches!(it.referent, Referent::Variable(_)));
        self.reads_apply_time_input || self.is_sound && is_input
    }

    pub fn is_sound(&self) -> bool {
        self.is_sound && !self.reads_apply_time_input
    }

    /// Within a string, a known part decides nothing that the apply-time parts beside it do not.
    fn visit(&mut self, node: &BoundExpr<'p>, in_string: bool) {
        if !self.seen.insert((node.scope.call_path(), node.expr, in_string)) {
            return;
        }
        let mut parts = Vec::new();
        let mut templates: Vec<&Expr> = Vec::new();
        node.expr.walk(&mut |expr, enclosing| {
            if matches!(expr.kind, ExprKind::Template(_)) {
                templates.push(expr);
            }
            parts.push((
                expr,
                enclosing.last().map(|&clause| std::ptr::from_ref(clause)),
                in_string || templates.iter().any(|text| text.span.contains(expr.span)),
            ));
            true
        });
        let mut by_clause = BTreeMap::<_, OnceCell<Vec<BoundExpr<'p>>>>::new();
        for (expr, clause, in_string) in parts {
            let known = &*by_clause.entry(clause).or_default();
            let iterations = || known.get_or_init(|| node.descend(expr));
            let is_apply_time = |inner: &'p Expr| {
                iterations().iter().any(|iteration| iteration.child(inner).holds_apply_time())
            };
            match (&expr.kind, expr.as_plain_call()) {
                _ if expr.as_reference().is_some() => {
                    self.follow(&iterations().last().unwrap_or(node).child(expr), in_string)
                }
                // A wildcard or a last dot cannot be in an identifier.
                (ExprKind::Call(_), Some((function, [_, pattern, ..])))
                    if Functions::Trim.include(function)
                        && matches!(pattern.as_str(), Some("*." | "*" | ".")) => {}
                (ExprKind::Call(call), _) if !Functions::IgnoreContents.include(&call.name) => {
                    self.is_sound &= !is_apply_time(expr)
                }
                (ExprKind::Call(_), Some(("length", [text]))) if is_apply_time(text) => {
                    self.is_sound &=
                        iterations().iter().all(|iteration| is_sequence(&iteration.child(text)));
                }
                (
                    ExprKind::Binary(BinaryOperator::Equal | BinaryOperator::NotEqual, operands),
                    _,
                ) if PropertyTest::presence(&node.child(expr)).is_none() => {
                    self.is_sound &= is_apply_time(&operands[0]) == is_apply_time(&operands[1]);
                }
                _ => {}
            }
        }
    }

    fn follow(&mut self, node: &BoundExpr<'p>, in_string: bool) {
        let root = node.expr.as_reference().map_or("", |(root, _)| root);
        let is_key = node.binder(root).is_some_and(|clause| clause.value_name != root);
        let referent = node
            .reference()
            .filter(|_| node.binder(root).is_none())
            .map(|reference| reference.referent);
        if is_key
            || matches!(referent, Some(Referent::Builtin(root, name)) if root != "terraform" && (root, name) != ("each", "value"))
        {
            return;
        }
        if let Some(Referent::Block(block)) = referent
            && is_repeated(block)
            && let Some((_, instances)) = node.scope.repetition(block).filter(|_| !in_string)
        {
            self.deeper(&instances, false);
        }
        let producers =
            self.flow.behind(node, &[]).or_else(|| self.flow.behind(node, &[PathStep::AnyElement]));
        let Some(producers) = producers else {
            match (node.binder(root), node.holds_apply_time()) {
                (Some(_), _) => {}
                (None, true) => self.is_sound = false,
                (None, false) => self.varies(node, in_string),
            }
            return;
        };
        for producer in producers {
            match producer {
                Producer::Written(written) => self.deeper(&written, in_string),
                Producer::Computed(computed) if !computed.reader.holds_apply_time() => {
                    self.varies(&computed.reader, in_string || computed.block.kind() == "resource")
                }
                Producer::Computed(computed) => {
                    self.is_sound &= computed.is_always_set()
                        && (!self.counts || computed.path.is_empty() || computed.is_unique())
                }
                Producer::Input(input) if input.holds_apply_time() => {
                    self.reads_apply_time_input = true
                }
                Producer::Input(input) => self.varies(&input, in_string),
                Producer::Absent => {}
            }
        }
    }

    fn deeper(&mut self, node: &BoundExpr<'p>, in_string: bool) {
        let fuel = self.flow.fuel;
        let finished = fuel.step(|| self.visit(node, in_string)).is_some();
        self.is_sound &= finished;
    }

    fn varies(&mut self, node: &BoundExpr<'p>, in_string: bool) {
        if !in_string {
            self.varies_with.get_or_insert_with(|| node.clone());
        }
    }
}

impl<'p> StatedValue<'_, 'p> {
    /// The property as a literal, for each instance of the call of `called`; or with the subject's
    /// own scope and no call, for that.
    pub fn simulated(&self, check: &SimulationCheck<'_, 'p>, called: Scope<'p>) -> Option<Code> {
        if !check.is_sound || self.is_per_element() {
            return None;
        }
        let (plan, depth) = (self.subject.scope.plan, called.call_path().len());
        let world = World::at(Stage::SimulatedApply { reversed: false });
        let literals = self.literals(&Plan::new(&plan.tree, &plan.deployment, world), depth)?;
        let first = literals.values().next()?.clone()?;
        let code = match literals.values().all(|literal| literal.as_ref() == Some(&first)) {
            true => first,
            false if check.flow.stop_at == called => return None,
            // The instances that a plan can tell it for are left to do so.
            false => {
                let unplanned = self.literals(plan, depth)?.into_iter().filter(|it| it.1.is_none());
                let (mut entries, mut index) = (Vec::new(), code!("each.key"));
                for (key, _) in unplanned {
                    let name = match &key {
                        InstanceKey::Name(name) if !is_synthetic_instance(name) => name.to_string(),
                        InstanceKey::Index(place) => {
                            index = code!("count.index");
                            place.to_string()
                        }
                        _ => return None,
                    };
                    entries.push((make::string(&name), literals.get(&key)?.clone()?));
                }
                code!("lookup(_literals, _index, null)", literals = make::object(entries), index)
            }
        };
        Some(match check.varies_with.as_ref().map(BoundExpr::text) {
            Some(name) => code
                .at_risk(format!("What it states holds only for the value that `{name}` has now.")),
            None => code,
        })
    }

    /// By the instance of the call at `depth` on the way to the subject; nothing if one has two.
    fn literals(&self, plan: &Plan, depth: usize) -> Option<BTreeMap<InstanceKey, Option<Code>>> {
        let (path, mut literals) = (self.subject.scope.call_path(), BTreeMap::new());
        for called in plan.top().instances_at(&path[..depth]) {
            let key = called.caller().map_or(InstanceKey::None, |caller| caller.instance.key);
            for scope in called.instances_at(&path[depth..]) {
                let subject = scope.node(self.subject.argument).child(self.subject.expr);
                // The length of a placeholder says nothing about that of the string it stands for.
                let is_string = subject.value().is_ok_and(|value| value.as_str().is_some());
                let literal = planned(&subject, &self.property).as_ref().and_then(make::literal);
                if is_string && self.property == Property::Length
                    || *literals.entry(key.clone()).or_insert_with(|| literal.clone()) != literal
                {
                    return None;
                }
            }
        }
        Some(literals)
    }
}
