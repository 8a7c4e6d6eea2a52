//! References, attributes, indexes and splats.

use super::{Bindings, Evaluator};
use crate::eval::value::{Assumption, Kind, Result, SequenceKind, Type, Value, invalid};
use crate::syntax::{Expr, ExprKind, Step, StepKind};

impl Evaluator<'_> {
    pub(super) fn traversal(
        &self,
        base: &Expr,
        steps: &[Step],
        bindings: &Bindings,
    ) -> Result<Value> {
        match &base.kind {
            ExprKind::Name(root) => self.reference(root, steps, bindings),
            _ => self.follow(&self.value(base, bindings)?, steps, bindings),
        }
    }

    pub(super) fn reference(
        &self,
        root: &str,
        steps: &[Step],
        bindings: &Bindings,
    ) -> Result<Value> {
        if let Some(binding) = bindings.find(root) {
            self.outermost_read.update(|depth| depth.min(binding.depth));
            return self.follow(&binding.value, steps, bindings);
        }
        let (start, taken) = self.environment.resolve(root, steps)?;
        if steps.iter().take(taken).any(|step| step.attribute().is_none()) {
            self.note_risk(&start);
        }
        match steps.get(taken..).unwrap_or_default() {
            [] => Ok(start),
            rest => self.follow(&start, rest, bindings),
        }
    }

    fn follow(&self, mut start: &Value, mut steps: &[Step], bindings: &Bindings) -> Result<Value> {
        while let [step, later @ ..] = steps
            && let Some(inner) = step.attribute().and_then(|name| start.plain_attribute(name))
        {
            (start, steps) = (inner, later);
        }
        let mut value = start.clone();
        while let [step, later @ ..] = steps {
            steps = later;
            self.note_risk(&value);
            let was_assumed = value.marks.assumed.is_some();
            value = match &step.kind {
                StepKind::Attribute(name) => value.attribute(name, self.context)?,
                StepKind::LegacyIndex(at) => {
                    value.index(&Value::number((*at).into()), self.context)?
                }
                StepKind::Index(key) => {
                    let key = self.value(key, bindings)?;
                    self.note_risk(&key);
                    value.index(&key, self.context)?
                }
                StepKind::Splat => return self.splat(value, later, bindings),
                StepKind::LegacySplat => {
                    let is_covered = |step: &&Step| {
                        matches!(step.kind, StepKind::Attribute(_) | StepKind::LegacyIndex(_))
                    };
                    let covered;
                    (covered, steps) = later.split_at(later.iter().take_while(is_covered).count());
                    self.splat(value, covered, bindings)?
                }
            };
            if was_assumed {
                self.note_risk(&value);
            }
        }
        Ok(value)
    }

    fn splat(&self, source: Value, steps: &[Step], bindings: &Bindings) -> Result<Value> {
        let source = source.unmasked();
        let each = |item: &Value| self.follow(item, steps, bindings);
        let mut marks = source.marks.clone();
        let result = match &source.kind {
            Kind::Null(ty) if ty.is_sequence() => Err(invalid("a null list cannot be splatted")),
            Kind::Null(_) => Ok(Value::tuple(Vec::new())),
            Kind::Unknown(_) => self.splat_unknown(&source, each),
            Kind::Sequence(sequence) => {
                self.context.spend(sequence.items.len())?;
                if let Some(assumption) = order_assumed(&source) {
                    marks.assume(&assumption);
                }
                let is_tuple = sequence.kind == SequenceKind::Tuple;
                let items = sequence.items.iter().map(each).collect::<Result<_>>();
                items.map(if is_tuple { Value::tuple } else { Value::list })
            }
            _ => each(&source).map(|only| Value::tuple(vec![only])),
        };
        marks.carry(result)
    }

    fn splat_unknown(
        &self,
        source: &Value,
        each: impl Fn(&Value) -> Result<Value>,
    ) -> Result<Value> {
        let each_type = |ty: &Type| Ok(each(&source.retyped(ty.clone()))?.ty());
        match source.ty() {
            Type::List(element) | Type::Set(element) => {
                let list = source.retyped(Type::list(each_type(&element)?));
                Ok(list.within(source.length_range(self.context), self.context))
            }
            Type::Tuple(types) => {
                let types = types.iter().map(each_type).collect::<Result<_>>()?;
                Ok(source.retyped(Type::Tuple(types)).not_null())
            }
            ty if ty != Type::Any && source.is_never_null(self.context) => {
                Ok(Value::tuple(vec![each(source)?]))
            }
            _ => Ok(source.retyped(Type::Any)),
        }
    }
}

/// For a set with opaque elements: only the plan knows their order, and which of them are equal.
pub(super) fn order_assumed(collection: &Value) -> Option<std::rc::Rc<Assumption>> {
    let elements = collection.items().filter(|_| collection.is_partial_set())?;
    let opaque = elements.iter().find(|it| !it.is_wholly_known() && !it.holds_apply_time())?;
    Some(Assumption::new(opaque.unknown_part()?.opaque_origin()?, false))
}
