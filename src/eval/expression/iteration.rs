//! `for` expressions.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::traversal::order_assumed;
use super::{Bindings, Evaluator, SAMPLE_LENGTH, Shape};
use crate::eval::value::{Assumption, Error, Marks, Result, Type, Value, invalid, is_made_up};
use crate::syntax::{Expr, For, ForClause, Step};

impl Evaluator<'_> {
    pub(super) fn for_expression(&self, each: &For, bindings: &Bindings) -> Result<Value> {
        let mut items = Vec::new();
        let mut entries = FxHashMap::<SmolStr, Value>::default();
        let mut groups = FxHashMap::<SmolStr, Vec<Value>>::default();
        let condition = each.condition.as_ref();
        let collection = self.collection(each, bindings)?;
        let shape =
            self.iterate(&each.clause, collection, condition, bindings, |shape, bindings| {
                let Some(key) = &each.key else {
                    items.push(self.value(&each.value, bindings)?);
                    return Ok(());
                };
                if let Some(key) = shape.key(&self.value(key, bindings)?, self.context)? {
                    let value = self.value(&each.value, bindings)?;
                    if each.groups {
                        groups.entry(key).or_default().push(value);
                    } else if let Entry::Vacant(entry) = entries.entry(key) {
                        entry.insert(value);
                    } else {
                        return Err(invalid("two elements have the same key"));
                    }
                }
                Ok(())
            })?;
        let groups = groups.into_iter().map(|(key, group)| (key, Value::tuple(group)));
        Ok(shape.finish(match each.key {
            Some(_) => Value::object(entries.into_iter().chain(groups).collect()),
            None => Value::tuple(items),
        }))
    }

    /// Of the instances of a block, it evaluates only the attributes that `each` reads.
    fn collection(&self, each: &For, bindings: &Bindings) -> Result<Value> {
        let collection = &each.clause.collection;
        let is_block = |(root, steps): &(&str, &[Step])| {
            !matches!(*root, "var" | "local")
                && steps.len() == 1 + usize::from(*root == "data")
                && steps.iter().all(|step| step.attribute().is_some())
                && bindings.get(root).is_none()
        };
        match collection.as_reference().filter(is_block) {
            Some((root, steps)) if let Some(only) = attributes_read(each) => {
                self.context.nested(|| Ok(self.environment.resolve_elements(root, steps, &only)?.0))
            }
            _ => self.value(collection, bindings),
        }
    }

    /// Runs `body` for each iteration that `condition` may let through.
    pub(super) fn iterate(
        &self,
        clause: &ForClause,
        collection: Value,
        condition: Option<&Expr>,
        bindings: &Bindings,
        mut body: impl FnMut(&mut Shape, &Bindings) -> Result<()>,
    ) -> Result<Shape> {
        let collection = collection.unmasked();
        if collection.is_apply_time() && !collection.ty().is_primitive() {
            return Ok(Shape { apply_time: vec![collection], ..Shape::default() });
        }
        self.note_risk(&collection);
        let (iterations, marks) = iterations_over(&collection, clause, bindings)?;
        let mut shape = Shape { marks: marks.clone(), ..Shape::default() };
        for bindings in iterations {
            let earlier = shape.apply_time.len();
            // What decides whether this iteration is taken at all.
            let mut guard = marks.assumed.clone();
            let kept = self.keeps(condition, &bindings, &mut shape, &mut guard);
            match (
                kept.and_then(|kept| if kept { body(&mut shape, &bindings) } else { Ok(()) }),
                &guard,
            ) {
                (Err(Error::Invalid(_)), Some(guard)) => {
                    _ = self.risk.replace(Some(guard.origin.clone()))
                }
                (outcome, _) => outcome?,
            }
            let guard = Marks { assumed: guard, ..Marks::default() };
            shape.apply_time[earlier..].iter_mut().for_each(|it| it.marks.add(&guard));
        }
        Ok(shape)
    }

    fn keeps(
        &self,
        condition: Option<&Expr>,
        bindings: &Bindings,
        shape: &mut Shape,
        guard: &mut Option<std::rc::Rc<Assumption>>,
    ) -> Result<bool> {
        let Some(condition) = condition else { return Ok(true) };
        let truth = self.truth(self.value(condition, bindings)?)?;
        shape.marks.add(&truth.marks.without_assumption());
        if let Some(origin) = truth.opaque_origin() {
            shape.marks.assume(guard.insert(Assumption::new(origin, true)));
            return Ok(true);
        }
        Ok(truth.as_bool().unwrap_or_else(|| {
            shape.apply_time.push(truth);
            false
        }))
    }
}

/// Those of an element. Nothing if `each` uses one whole.
fn attributes_read(each: &For) -> Option<Vec<SmolStr>> {
    let mut read = Vec::new();
    for part in each.key.iter().chain([&each.value]).chain(&each.condition) {
        part.free_references(&mut |_, root, steps| {
            if root == each.clause.value_name {
                read.push(steps.first().and_then(Step::attribute).cloned());
            }
        });
    }
    read.sort_unstable();
    read.dedup();
    read.into_iter().collect()
}

/// The bindings of each iteration over a collection that is not apply-time, and the marks that belong
/// on whatever is built from them.
pub(super) fn iterations_over<'a>(
    collection: &Value,
    clause: &'a ForClause,
    bindings: &'a Bindings,
) -> Result<(impl Iterator<Item = Bindings> + use<'a>, Marks)> {
    let source = collection.sampled(SAMPLE_LENGTH).closed();
    let mut marks = source.marks.clone();
    if let Some(assumption) = collection.sampling().or_else(|| order_assumed(collection)) {
        marks.assume(&assumption);
    }
    let elements =
        source.unmarked_elements().ok_or_else(|| invalid("this value has no elements"))?;
    let sampled_type = collection.as_unknown().map(|unknown| unknown.ty.clone());
    let origin = marks.assumed.as_ref().map(|assumption| assumption.origin.clone());
    let exposed = move |key: Value| match (&origin, &sampled_type) {
        (Some(origin), Some(Type::Any)) => Value::unknown(Type::Any, origin),
        (Some(origin), Some(Type::List(_))) => Value::unknown(Type::Number, origin),
        (Some(origin), _) if key.as_str().is_some_and(is_made_up) => {
            Value::unknown(Type::String, origin)
        }
        _ => key,
    };
    let secrecy = Marks { secret: marks.secret, ..Marks::default() };
    let iterations = elements.into_iter().map(move |(key, value)| {
        let bindings = bindings.with(clause.value_name.clone(), value.marked(&secrecy));
        match &clause.key_name {
            Some(name) => bindings.with(name.clone(), exposed(key).marked(&secrecy)),
            None => bindings,
        }
    });
    Ok((iterations, marks))
}
