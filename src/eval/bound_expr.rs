//! An expression in its place: what codemods and traces follow from use to definition.

use std::sync::Arc;

use super::expression::{self, Bindings};
use super::reference::{Reference, Referent, is_repeated};
use super::value::{Cause, Error, Origin, Result, Type, Value};
use super::{Instance, Meta, Scope, reuse};
use crate::syntax::{
    Attribute, Dialect, Expr, ExprKind, ForClause, Location, SourceFile, StepKind,
};
use crate::workspace::{Argument, Declaration, InstanceKey, Module};

#[derive(Clone)]
pub struct BoundExpr<'p> {
    pub scope: Scope<'p>,
    /// The attribute that `expr` is the value of, or part of it.
    pub argument: Argument<'p>,
    pub expr: &'p Expr,
    pub bindings: Bindings,
}

impl<'p> BoundExpr<'p> {
    pub fn new(scope: Scope<'p>, argument: Argument<'p>, bindings: Bindings) -> Self {
        Self { scope, argument, expr: argument.value(), bindings }
    }

    pub fn file(&self) -> &'p Arc<SourceFile> {
        self.argument.file
    }

    pub fn module(&self) -> &'p Module {
        self.scope.module()
    }

    pub fn text(&self) -> &'p str {
        self.file().slice(self.expr.span)
    }

    pub fn location(&self) -> Location {
        Location::new(self.file(), self.expr.span)
    }

    /// The top-level block that it is written in.
    pub fn declaration(&self) -> Option<&'p Declaration> {
        self.module().declaration_at(self.file(), self.expr.span)
    }

    pub fn value(&self) -> Result<Value> {
        if !self.bindings.is_empty() || !self.is_worth_reusing() {
            return expression::evaluate(self.expr, &self.scope, &self.bindings);
        }
        let evaluate = || reuse::evaluate_once(self.expr, self.text(), &self.scope);
        let known =
            self.as_whole().and_then(|it| self.scope.frame().arguments.get_or(it, evaluate));
        known.unwrap_or_else(evaluate)
    }

    /// The attribute that it is the whole value of, if it has one value in its module instance.
    pub(super) fn as_whole(&self) -> Option<*const Attribute> {
        let is_whole = self.bindings.is_empty() && std::ptr::eq(self.expr, self.argument.value());
        is_whole.then_some(self.argument.attribute)
    }

    /// Only native code means the same wherever its text is the same.
    fn is_worth_reusing(&self) -> bool {
        use ExprKind::{Call, Conditional, For, Object, Tuple};
        matches!(
            self.expr.unwrapped().kind,
            Call(_) | Conditional(_) | For(_) | Object(_) | Tuple(_)
        ) && self.file().dialect == Dialect::Native
    }

    /// The value, where an error is one that tffix cannot read. Terraform would stop at the error
    /// itself, and a later `try` must not be taken to catch it.
    pub fn value_or_opaque(&self) -> Value {
        self.value().unwrap_or_else(|error| {
            match error {
                Error::Limit(limit) => self.scope.plan.note_limit(|| self.location(), limit),
                Error::Invalid(_) => self.scope.plan.note_failure(self.argument),
            }
            Value::unknown(
                Type::Any,
                &Origin::at(Cause::Unread, self.argument.name(), self.location()),
            )
        })
    }

    /// The type of its value, as far as the plan knows it.
    pub fn ty(&self) -> Type {
        self.value().map_or(Type::Any, |value| value.ty())
    }

    /// Whether the value is unknown as a whole, and not only in a part.
    pub fn is_apply_time(&self) -> bool {
        self.value().is_ok_and(|value| value.is_apply_time())
    }

    pub fn holds_apply_time(&self) -> bool {
        self.value().is_ok_and(|value| value.holds_apply_time())
    }

    /// Another expression of the same attribute that the same names are bound in.
    pub fn child(&self, expr: &'p Expr) -> Self {
        Self { expr, ..self.clone() }
    }

    pub fn unwrapped(&self) -> Self {
        self.child(self.expr.unwrapped())
    }

    /// An expression anywhere inside this one, once for each iteration of the `for`s between them.
    pub fn descend(&self, inner: &'p Expr) -> Vec<Self> {
        let mut iterations = vec![self.bindings.clone()];
        for clause in clauses_around(self.expr, inner) {
            let each = |bindings: &Bindings| {
                expression::iterations(clause, &self.scope, bindings).ok().flatten()
            };
            iterations = iterations.iter().filter_map(each).flatten().collect();
        }
        iterations
            .into_iter()
            .map(|bindings| Self { expr: inner, bindings, ..self.clone() })
            .collect()
    }

    /// `inner` in the first iteration of the `for`s around it in which it holds an apply-time
    /// value, or else in the first of all.
    pub fn first_unknown_iteration(&self, inner: &'p Expr) -> Option<Self> {
        let iterations = self.descend(inner);
        iterations.iter().find(|it| it.holds_apply_time()).or(iterations.first()).cloned()
    }

    /// The innermost enclosing `for` that binds `name`.
    pub fn binder(&self, name: &str) -> Option<&'p ForClause> {
        clauses_around(self.argument.value(), self.expr)
            .into_iter()
            .rfind(|clause| clause.binds(name))
    }

    /// This expression as a reference to something that the module declares, or to a built-in.
    pub fn reference(&self) -> Option<Reference<'p>> {
        let expr = self.expr.unwrapped();
        let (root, _) = expr.as_reference()?;
        let bound = !matches!(root, "each" | "count") && self.bindings.get(root).is_some();
        if bound { None } else { Reference::parse(self.module(), expr) }
    }

    /// Where the value that this reference reads is written: a local's definition, a caller's
    /// argument, a module's output or a resource's argument, and from there as far into object and
    /// tuple literals as its steps go. Nothing if it is not a reference, or if steps are left over.
    pub fn definition(&self) -> Option<Self> {
        let reference = self.reference()?;
        let (mut node, mut steps) = match reference.referent {
            Referent::Block(block) => {
                let taken = usize::from(is_repeated(block));
                let instance = self.instance_named(block, &reference)?;
                (
                    self.scope.definition(&reference, Some(&instance))?,
                    reference.rest.get(taken + 1..)?,
                )
            }
            _ => (self.scope.definition(&reference, None)?, reference.rest),
        };
        while let [step, later @ ..] = steps {
            node = node.resolved().element(&self.step_key(&step.kind)?)?;
            steps = later;
        }
        Some(node)
    }

    /// The end of the chain of [`BoundExpr::definition`]s that starts here.
    pub fn resolved(&self) -> Self {
        let next =
            |node: &Self| self.scope.plan.context.deeper(|| Ok(node.definition())).ok().flatten();
        let chain = std::iter::successors(Some(self.clone()), next).take(LONGEST_CHAIN);
        chain.last().unwrap_or_else(|| self.clone()).unwrapped()
    }

    /// The instance of `block` that a reference to it picks.
    pub fn instance_named(
        &self,
        block: &'p Declaration,
        reference: &Reference<'p>,
    ) -> Option<Instance> {
        let expansion = self.scope.expansion(block);
        if !is_repeated(block) {
            return expansion.instances.first().cloned();
        }
        let key = self.step_key(&reference.rest.first()?.kind)?;
        let key = match (expansion.meta, key.parse()) {
            (Some(Meta::Count), Ok(index)) => InstanceKey::Index(index),
            _ => InstanceKey::Name(key.into()),
        };
        let place = expansion.place_of(&key).or((!expansion.is_exact()).then_some(0))?;
        expansion.instances.get(place).cloned()
    }

    fn step_key(&self, step: &'p StepKind) -> Option<String> {
        match step {
            StepKind::Attribute(name) => Some(name.to_string()),
            StepKind::LegacyIndex(index) => Some(index.to_string()),
            StepKind::Index(index) => self.child(index).known_text(),
            StepKind::Splat | StepKind::LegacySplat => None,
        }
    }

    /// The value as a string, if tffix knows it.
    pub fn known_text(&self) -> Option<String> {
        let text = self.value().ok()?.convert(&Type::String, &self.scope.plan.context).ok()?;
        text.as_str().map(str::to_owned)
    }

    /// The item of an object or tuple literal that has this key.
    pub fn element(&self, key: &str) -> Option<Self> {
        match &self.expr.unwrapped().kind {
            ExprKind::Tuple(items) => Some(self.child(items.get(key.parse::<usize>().ok()?)?)),
            ExprKind::Object(items) => {
                let item = items
                    .iter()
                    .rfind(|item| self.child(&item.key).known_text().as_deref() == Some(key))?;
                Some(self.child(&item.value))
            }
            _ => None,
        }
    }
}

/// Definitions that refer to each other have no end.
pub const LONGEST_CHAIN: usize = 200;

impl<'p> Scope<'p> {
    /// Where the referent of `reference` gets its value; for a block, the attribute that is read
    /// from `instance`.
    pub fn definition(
        self,
        reference: &Reference<'p>,
        instance: Option<&Instance>,
    ) -> Option<BoundExpr<'p>> {
        match reference.referent {
            Referent::Local(name) => Some(self.node(self.module().local(name)?)),
            Referent::Variable(name) => self.passed(name),
            Referent::Block(call) if call.kind() == "module" => {
                let child = self.child(call, self.expansion(call).place_of(&instance?.key)?)?;
                let output = child.module().declaration("output", &[reference.attribute()?])?;
                Some(child.node(output.argument("value")?))
            }
            Referent::Block(block) => Some(BoundExpr::new(
                self,
                block.argument(reference.attribute()?)?,
                instance?.bindings.clone(),
            )),
            Referent::Builtin(..) | Referent::Undeclared => None,
        }
    }

    /// What the caller passes for the variable `name`.
    pub fn passed(self, name: &str) -> Option<BoundExpr<'p>> {
        let caller = self.caller()?;
        Some(BoundExpr::new(caller.scope, caller.call.argument(name)?, caller.instance.bindings))
    }
}

fn clauses_around<'a>(outer: &'a Expr, inner: &Expr) -> Vec<&'a ForClause> {
    let mut found = Vec::new();
    outer.walk(&mut |expr, enclosing| {
        if std::ptr::eq(expr, inner) {
            found = enclosing.to_vec();
        }
        outer.span == expr.span || expr.span.contains(inner.span)
    });
    found
}
