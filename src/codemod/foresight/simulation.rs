//! Finds an answer by evaluating as if applied, where no rule derives it.
//!
//! Placeholders stand for the apply-time values. That shows what the real ones would give only if
//! nothing on the way looks inside them, which an [`Audit`] establishes.

use std::collections::{BTreeMap, BTreeSet};

use super::companion::Companion;
use super::derive::planned;
use super::question::{Query, Question, literal};
use super::term::Term;
use crate::eval::{
    BoundExpr, Plan, Referent, Scope, Stage, World, is_repeated, is_synthetic_instance,
};
use crate::semantic::{Flow, Fuel, PathStep, Producer};
use crate::syntax::{BinaryOperator, Expr, ExprKind, object_key};
use crate::workspace::InstanceKey;

/// They move text around, join it or compare it whole.
const BLIND: &[&str] = &[
    "coalesce",
    "coalescelist",
    "compact",
    "concat",
    "contains",
    "distinct",
    "element",
    "flatten",
    "format",
    "formatlist",
    "join",
    "keys",
    "length",
    "lookup",
    "lower",
    "max",
    "merge",
    "min",
    "nonsensitive",
    "one",
    "range",
    "sensitive",
    "setintersection",
    "setproduct",
    "setsubtract",
    "setunion",
    "sort",
    "tolist",
    "tomap",
    "toset",
    "tostring",
    "trimspace",
    "try",
    "values",
    "zipmap",
];
/// They look for a pattern, which cannot be in an identifier if it is a wildcard or a last dot.
const TRIMMING: &[&str] = &["replace", "trimprefix", "trimsuffix"];

/// What a value is made from, as far up as one module's variables.
pub struct Audit<'a, 'p> {
    flow: Flow<'a, 'p>,
    seen: BTreeSet<(Vec<&'p str>, *const Expr, bool)>,
    is_sound: bool,
    /// Elements may be merged, so each apply-time one must differ from the others.
    counts: bool,
    reads_apply_time_input: bool,
    /// An input or a data source that the answer may change with.
    varies_with: Option<String>,
}

impl<'a, 'p> Audit<'a, 'p> {
    pub fn of(
        node: &BoundExpr<'p>,
        question: &Question,
        stop_at: Scope<'p>,
        fuel: &'a Fuel,
    ) -> Self {
        let mut audit = Self {
            flow: Flow { stop_at, iteration: None, fuel },
            seen: BTreeSet::new(),
            is_sound: true,
            counts: *question == Question::Length,
            reads_apply_time_input: false,
            varies_with: None,
        };
        audit.visit(node, false);
        audit
    }

    /// Whether the answer is for the module's own callers to give.
    pub fn needs_caller(&self) -> bool {
        self.reads_apply_time_input
            || (self.is_sound
                && self.varies_with.as_ref().is_some_and(|name| name.starts_with("var.")))
    }

    /// Within text, a known part decides nothing that the apply-time parts beside it do not.
    fn visit(&mut self, node: &BoundExpr<'p>, in_text: bool) {
        if !self.seen.insert((node.scope.call_path(), node.expr, in_text)) {
            return;
        }
        let mut parts = Vec::new();
        let mut texts: Vec<&Expr> = Vec::new();
        node.expr.walk(&mut |expr, _| {
            if matches!(expr.kind, ExprKind::Template(_)) {
                texts.push(expr);
            }
            parts.push((expr, in_text || texts.iter().any(|text| text.span.contains(expr.span))));
            true
        });
        for (expr, in_text) in parts {
            let iterations = || node.descend(expr);
            let is_apply_time = |inner: &'p Expr| {
                iterations().iter().any(|iteration| iteration.child(inner).holds_apply_time())
            };
            match (&expr.kind, expr.as_plain_call()) {
                _ if expr.as_reference().is_some() => {
                    self.follow(&iterations().pop().unwrap_or_else(|| node.child(expr)), in_text)
                }
                (ExprKind::Call(_), Some((function, [_, pattern, ..])))
                    if TRIMMING.contains(&function)
                        && matches!(pattern.as_str(), Some("*." | "*" | ".")) => {}
                (ExprKind::Call(call), _) if !BLIND.contains(&call.name.as_str()) => {
                    self.is_sound &= !is_apply_time(expr)
                }
                (ExprKind::Call(_), Some(("length", [text]))) if is_apply_time(text) => {
                    self.is_sound &= iterations()
                        .iter()
                        .all(|iteration| crate::semantic::is_sequence(&iteration.child(text)));
                }
                (
                    ExprKind::Binary(BinaryOperator::Equal | BinaryOperator::NotEqual, operands),
                    _,
                ) if Query::presence(&node.child(expr)).is_none() => {
                    self.is_sound &= is_apply_time(&operands[0]) == is_apply_time(&operands[1]);
                }
                _ => {}
            }
        }
    }

    fn follow(&mut self, node: &BoundExpr<'p>, in_text: bool) {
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
            && let Some((_, instances)) = node.scope.repetition(block).filter(|_| !in_text)
        {
            self.deeper(&instances, false);
        }
        let sources =
            self.flow.behind(node, &[]).or_else(|| self.flow.behind(node, &[PathStep::AnyElement]));
        let Some(sources) = sources else {
            match (node.binder(root), node.holds_apply_time()) {
                (Some(_), _) => {}
                (None, true) => self.is_sound = false,
                (None, false) => self.varies(node, in_text),
            }
            return;
        };
        for source in sources {
            match source {
                Producer::Written(written) => self.deeper(&written, in_text),
                Producer::Computed(outcome) if !outcome.reader.holds_apply_time() => {
                    self.varies(&outcome.reader, in_text || outcome.block.kind() == "resource")
                }
                Producer::Computed(outcome) => {
                    self.is_sound &= outcome.is_always_set()
                        && (!self.counts || outcome.path.is_empty() || outcome.is_unique())
                }
                Producer::Input(input) if input.holds_apply_time() => {
                    self.reads_apply_time_input = true
                }
                Producer::Input(input) => self.varies(&input, in_text),
                Producer::Absent => {}
            }
        }
    }

    fn deeper(&mut self, node: &BoundExpr<'p>, in_text: bool) {
        let fuel = self.flow.fuel;
        let finished = fuel.step(|| self.visit(node, in_text)).is_some();
        self.is_sound &= finished;
    }

    fn varies(&mut self, node: &BoundExpr<'p>, in_text: bool) {
        if !in_text {
            self.varies_with.get_or_insert_with(|| node.text().to_owned());
        }
    }
}

impl<'p> Companion<'_, 'p> {
    /// The answer as a literal, for each instance of the call of `called`; or with the subject's own
    /// scope and no call, for that.
    pub fn simulated(&self, audit: &Audit<'_, 'p>, called: Scope<'p>) -> Option<Term> {
        if !audit.is_sound || self.elements.is_some() {
            return None;
        }
        let plan = self.subject.scope.plan;
        let simulation = Plan::new(
            &plan.tree,
            &plan.deployment,
            World::at(Stage::SimulatedApply { reversed: false }),
        );
        let depth = called.call_path().len();
        let answers = self.answers(&simulation, depth)?;
        let codes: BTreeSet<&String> =
            answers.values().map(Option::as_ref).collect::<Option<_>>()?;
        let term = match codes.first()? {
            only if codes.len() == 1 => Term::new(only),
            _ if audit.flow.stop_at == called => return None,
            // The instances that a plan can answer for are left to do so.
            _ => {
                let unplanned =
                    self.answers(plan, depth)?.into_iter().filter(|(_, answer)| answer.is_none());
                let (mut entries, mut index) = (Vec::new(), "each.key");
                for (key, _) in unplanned {
                    let name = match &key {
                        InstanceKey::Name(name) if !is_synthetic_instance(name) => name.to_string(),
                        InstanceKey::Index(place) => {
                            index = "count.index";
                            place.to_string()
                        }
                        _ => return None,
                    };
                    entries.push(format!(
                        "{} = {}",
                        object_key(&name),
                        answers.get(&key)?.as_ref()?
                    ));
                }
                Term::new(format!("lookup({{ {} }}, {index}, null)", entries.join(", ")))
            }
        };
        Some(match &audit.varies_with {
            Some(name) => term.at_risk(format!("What it states holds for the value that `{name}` has now. Its guard stops a run for which it does not.")),
            None => term,
        })
    }

    /// By the instance of the call at `depth` on the way to the subject; nothing if one has two.
    fn answers(&self, plan: &Plan, depth: usize) -> Option<BTreeMap<InstanceKey, Option<String>>> {
        let mut scopes = vec![(plan.top(), InstanceKey::None)];
        for (level, name) in (1..).zip(self.subject.scope.call_path()) {
            let mut inner = Vec::new();
            for (scope, key) in scopes {
                let children = scope.children(scope.module().declaration("module", &[name])?);
                let step_of = |child: Scope<'_>| {
                    child
                        .caller()
                        .filter(|_| level == depth)
                        .map_or(key.clone(), |caller| caller.instance.key)
                };
                inner.extend(children.into_iter().map(|child| (child, step_of(child))));
            }
            scopes = inner;
        }
        let mut answers = BTreeMap::new();
        for (scope, key) in scopes {
            let subject = scope.node(self.subject.argument).child(self.subject.expr);
            // The length of a placeholder says nothing about that of the text it stands for.
            if self.question == Question::Length
                && subject.value().is_ok_and(|value| value.as_str().is_some())
            {
                return None;
            }
            let answer =
                planned(&subject, &self.question).as_ref().and_then(literal).map(|term| term.code);
            if *answers.entry(key).or_insert_with(|| answer.clone()) != answer {
                return None;
            }
        }
        Some(answers)
    }
}
