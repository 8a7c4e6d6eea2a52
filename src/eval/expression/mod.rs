//! Evaluates one expression, given what its references mean.

mod attempt;
mod conditional;
mod context;
mod invariant;
mod iteration;
mod operator;
mod template;
#[cfg(test)]
mod tests;
mod traversal;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use smol_str::SmolStr;

pub use context::Context;

pub use super::functions::call;
use super::value::{
    Assumption, Constraint, Entries, Kind, Marks, Origin, Result, Type, Value, invalid,
    made_up_key, unknown_from,
};
use crate::syntax::{Call, Expr, ExprKind, ForClause, ObjectItem, Step};

/// How many elements a sample has: enough for a set of them to have an unknown length.
pub const SAMPLE_LENGTH: usize = 2;

/// What the references of an expression mean.
pub trait Environment {
    /// The value of the start of a reference, and how many of `steps` that took.
    fn resolve(&self, root: &str, steps: &[Step]) -> Result<(Value, usize)>;

    /// The same for a collection whose elements need have `only` some of their attributes.
    fn resolve_elements(
        &self,
        root: &str,
        steps: &[Step],
        _only: &[SmolStr],
    ) -> Result<(Value, usize)> {
        self.resolve(root, steps)
    }

    fn context(&self) -> &Context;

    /// The result of a function that it has besides Terraform's.
    fn call(&self, _name: &str, _arguments: &[Value]) -> Option<Result<Value>> {
        None
    }
}

/// The names that enclosing `for` clauses and `dynamic` blocks bind. Cheap to clone.
#[derive(Clone, Default)]
pub struct Bindings(Option<Rc<Binding>>);

struct Binding {
    name: SmolStr,
    value: Value,
    /// One more than that of `outer`.
    depth: usize,
    outer: Bindings,
}

impl Bindings {
    pub fn with(&self, name: SmolStr, value: Value) -> Self {
        Self(Some(Rc::new(Binding { name, value, depth: self.depth() + 1, outer: self.clone() })))
    }

    fn depth(&self) -> usize {
        self.0.as_ref().map_or(0, |innermost| innermost.depth)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        Some(&self.find(name)?.value)
    }

    fn find(&self, name: &str) -> Option<&Binding> {
        let mut bindings = std::iter::successors(self.0.as_deref(), |it| it.outer.0.as_deref());
        bindings.find(|binding| binding.name == name)
    }
}

pub fn evaluate(expr: &Expr, environment: &dyn Environment, bindings: &Bindings) -> Result<Value> {
    Evaluator::new(environment).value(expr, bindings)
}

/// Evaluates an expression that can refer to nothing.
pub fn evaluate_constant(expr: &Expr, context: &Context) -> Result<Value> {
    evaluate_with(expr, &Value::object(Entries::new()), context)
}

/// Evaluates an expression whose names are the attributes of `variables`.
pub fn evaluate_with(expr: &Expr, variables: &Value, context: &Context) -> Result<Value> {
    struct Variables<'a>(&'a Value, &'a Context);

    impl Environment for Variables<'_> {
        fn resolve(&self, root: &str, _: &[Step]) -> Result<(Value, usize)> {
            Ok((self.0.attribute(root, self.1)?, 0))
        }

        fn context(&self) -> &Context {
            self.1
        }
    }

    evaluate(expr, &Variables(variables, context), &Bindings::default())
}

/// The bindings of each iteration of a `for`. Nothing if its collection is apply-time; the iterations of a
/// sample if it is known only to the plan.
pub fn iterations(
    clause: &ForClause,
    environment: &dyn Environment,
    bindings: &Bindings,
) -> Result<Option<Vec<Bindings>>> {
    let collection = evaluate(&clause.collection, environment, bindings)?.unmasked();
    if collection.is_apply_time() {
        return Ok(None);
    }
    Ok(Some(iteration::iterations_over(&collection, clause, bindings)?.0.collect()))
}

/// `value` itself if its shape is known; for a collection known only to the plan, one of its type
/// with two unknown elements, under made-up keys if it has keys.
pub fn sample(value: &Value) -> Value {
    value.clone().unmasked().sampled(SAMPLE_LENGTH)
}

struct Evaluator<'a> {
    environment: &'a dyn Environment,
    context: &'a Context,
    /// Something opaque that decides whether what was last evaluated fails in the real plan.
    risk: RefCell<Option<Rc<Origin>>>,
    /// The least depth of a binding that the call at hand has read.
    outermost_read: Cell<usize>,
    invariants: RefCell<Vec<invariant::Invariant>>,
}

impl<'a> Evaluator<'a> {
    fn new(environment: &'a dyn Environment) -> Self {
        let (risk, outermost_read, invariants) = Default::default();
        Self { environment, context: environment.context(), risk, outermost_read, invariants }
    }

    fn value(&self, expr: &Expr, bindings: &Bindings) -> Result<Value> {
        self.context.nested(|| match &expr.kind {
            ExprKind::Null => Ok(Value::null()),
            ExprKind::Bool(value) => Ok(Value::bool(*value)),
            ExprKind::Number(number) => Ok(Value::number(*number)),
            ExprKind::String(text) => Ok(Value::string(text.clone())),
            ExprKind::Template(parts) => self.template(parts, bindings),
            ExprKind::Wrapped(inner) => self.value(inner, bindings),
            ExprKind::Tuple(items) => self.values(items, bindings).map(Value::tuple),
            ExprKind::Object(items) => self.object(items, bindings),
            ExprKind::Name(name) => self.reference(name, &[], bindings),
            ExprKind::Traversal(base, steps) => self.traversal(base, steps, bindings),
            ExprKind::Call(call) => {
                self.once_if_invariant(expr, bindings, || self.call(call, bindings))
            }
            ExprKind::Unary(operator, operand) => self.unary(*operator, operand, bindings),
            ExprKind::Binary(operator, operands) => self.binary(*operator, operands, bindings),
            ExprKind::Conditional(parts) => self.conditional(parts, bindings),
            ExprKind::For(each) => {
                self.once_if_invariant(expr, bindings, || self.for_expression(each, bindings))
            }
        })
    }

    fn values(&self, exprs: &[Expr], bindings: &Bindings) -> Result<Vec<Value>> {
        let mut values = Vec::with_capacity(exprs.len());
        for expr in exprs {
            values.push(self.value(expr, bindings)?);
        }
        Ok(values)
    }

    fn object(&self, items: &[ObjectItem], bindings: &Bindings) -> Result<Value> {
        let mut shape = Shape::default();
        let mut entries = Vec::with_capacity(items.len());
        for item in items {
            let key = match &item.key.kind {
                ExprKind::String(name) => self.context.spend(1).map(|()| Some(name.clone()))?,
                _ => shape.key(&self.value(&item.key, bindings)?, self.context)?,
            };
            let value = self.value(&item.value, bindings)?;
            entries.extend(key.map(|key| (key, value)));
        }
        Ok(shape.finish(Value::object(entries.into_iter().collect())))
    }

    fn call(&self, function: &Call, bindings: &Bindings) -> Result<Value> {
        let name = function.name.strip_prefix("core::").unwrap_or(&function.name);
        match (name, &*function.arguments) {
            ("try", attempts) if !function.expands => return self.first_valid(attempts, bindings),
            ("can", [attempt]) => return self.is_valid(attempt, bindings),
            ("convert", [value, ty]) => {
                let constraint = Constraint::from_expr(ty, self.context)?;
                return constraint.admit(self.value(value, bindings)?, self.context);
            }
            _ => {}
        }
        let arguments = self.values(&function.arguments, bindings)?;
        let result = match function.expands {
            true => super::functions::call_expanding(name, arguments, self.context)?,
            false => match self.environment.call(name, &arguments) {
                Some(result) => result?,
                None => call(name, arguments, self.context)?,
            },
        };
        self.note_risk(&result);
        Ok(result)
    }

    /// Notes that an operation on `value`, or one that gave it, may fail in the real plan.
    fn note_risk(&self, value: &Value) {
        if let Some(origin) = value.opaque_origin() {
            self.risk.replace(Some(Rc::clone(origin)));
        }
    }
}

/// What the keys and conditions met so far make of a collection that is being built.
#[derive(Default)]
pub struct Shape {
    marks: Marks,
    /// Apply-time keys and conditions, any of which makes the whole unknown.
    apply_time: Vec<Value>,
    keys_made_up: usize,
}

impl Shape {
    /// The key to put an element under. Nothing if it is apply-time.
    pub fn key(&mut self, key: &Value, context: &Context) -> Result<Option<SmolStr>> {
        let key = key.convert(&Type::String, context)?;
        self.marks.add(&key.marks.without_assumption());
        if let Some(origin) = key.opaque_origin() {
            self.marks.assume(&Assumption::new(origin, false));
            self.keys_made_up += 1;
            return Ok(Some(made_up_key(self.keys_made_up - 1)));
        }
        if key.is_apply_time() {
            self.apply_time.push(key);
            return Ok(None);
        }
        match key.kind {
            Kind::String(name) => Ok(Some(name)),
            _ => Err(invalid("a key must be a string")),
        }
    }

    pub fn finish(self, collection: Value) -> Value {
        match unknown_from(&self.apply_time, Type::Any) {
            Some(unknown) => unknown.marked(&self.marks.without_assumption()),
            None => collection.marked(&self.marks),
        }
    }
}
