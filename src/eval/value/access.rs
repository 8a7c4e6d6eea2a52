//! Taking an element out of a value.

use super::{Kind, Result, Type, Value, invalid, is_made_up, unknown_from};
use crate::eval::expression::Context;

impl Value {
    pub fn attribute(&self, name: &str, context: &Context) -> Result<Value> {
        let found = match &self.kind {
            Kind::Mapping(_) => self.entry(name, context)?,
            Kind::Unknown(unknown) => match &unknown.ty {
                Type::Any => Some(self.retyped(Type::Any)),
                Type::Map(element) => Some(self.retyped((**element).clone())),
                Type::Object(types) => types.get(name).map(|ty| self.retyped(ty.clone())),
                _ => None,
            },
            _ if self.is_chameleon() => Value::derived("", [self, &Value::string(name)], context),
            _ => None,
        };
        self.marks.carry(found.ok_or_else(|| invalid("there is no such attribute")))
    }

    /// The same, where it is there to be borrowed and takes on no mark.
    pub fn plain_attribute(&self, name: &str) -> Option<&Value> {
        self.entries().filter(|_| self.marks.is_empty())?.get(name)
    }

    /// `self[key]`
    pub fn index(&self, key: &Value, context: &Context) -> Result<Value> {
        if self.is_null() || key.is_null() {
            return Err(invalid("null cannot be indexed, or be an index"));
        }
        if key.as_unknown().is_some() {
            return self.index_by_unknown(key, context);
        }
        let element = match &self.kind {
            Kind::Sequence(_) => self.item(key, context),
            Kind::Unknown(unknown) if unknown.ty.is_sequence() => self.item(key, context),
            _ => match key.convert(&Type::String, context)?.as_str() {
                Some(name) => self.attribute(name, context),
                None => Err(invalid("a key must be a string")),
            },
        };
        let element = element.or_else(|error| error.simulated("", &[key], &[self], context));
        Ok(element?.marked(&key.marks))
    }

    /// Keys and values as a `for` sees them, each carrying this value's marks. Nothing if unknown.
    pub fn elements(&self) -> Option<Vec<(Value, Value)>> {
        let mark =
            |(key, value): (Value, Value)| (key.marked(&self.marks), value.marked(&self.marks));
        Some(self.unmarked_elements()?.into_iter().map(mark).collect())
    }

    pub fn unmarked_elements(&self) -> Option<Vec<(Value, Value)>> {
        if let Some(entries) = self.entries() {
            let pairs = entries.iter().map(|(key, it)| (Value::string(key.clone()), it.clone()));
            return Some(pairs.collect());
        }
        let pairs = self.items()?.iter().enumerate().map(|(at, item)| {
            (if self.is_set() { item.clone() } else { Value::number(at as f64) }, item.clone())
        });
        Some(pairs.collect())
    }

    /// What an object or map has under `name`, without its own marks. If it is assumed, a name
    /// that is not in sight may be any of the keys that were made up.
    pub fn entry(&self, name: &str, context: &Context) -> Result<Option<Value>> {
        let Some(entries) = self.entries() else { return Ok(None) };
        if let Some(value) = entries.get(name) {
            return Ok(Some(value.clone()));
        }
        if let Some(rest) = self.rest() {
            return Ok(Some(rest.get(name)));
        }
        let Some(assumption) = &self.marks.assumed else { return Ok(None) };
        let candidates = entries.iter().filter(|(key, _)| is_made_up(key)).map(|(_, it)| it);
        let element = Value::one_of(candidates, &assumption.origin, context)?;
        Ok(Some(element.unwrap_or_else(|| Value::unknown(Type::Any, &assumption.origin))))
    }

    fn item(&self, key: &Value, context: &Context) -> Result<Value> {
        let number = key.convert(&Type::Number, context)?.as_number();
        let at = number.filter(|at| *at >= 0.0 && at.fract() == 0.0);
        let at = at.ok_or_else(|| invalid("an index must be a whole number"))? as usize;
        let found = match (&self.kind, &self.marks.assumed) {
            (Kind::Unknown(unknown), _) => match &unknown.ty {
                Type::List(element) => Some(self.retyped((**element).clone())),
                Type::Tuple(types) => types.get(at).map(|ty| self.retyped(ty.clone())),
                _ => None,
            },
            _ if self.is_set() => None,
            (_, Some(assumption)) if Some(at) >= self.element_count() => {
                Value::one_of(self.parts(), &assumption.origin, context)?
            }
            _ => self.items().and_then(|items| items.get(at)).cloned(),
        };
        self.marks.carry(found.ok_or_else(|| invalid("there is no element at that index")))
    }

    fn index_by_unknown(&self, key: &Value, context: &Context) -> Result<Value> {
        let ty = self.ty();
        if ty.is_primitive() || matches!(ty, Type::Set(_)) {
            return self.marks.carry(Err(invalid("this value cannot be indexed")));
        }
        if let (Some(origin), Some(_)) = (key.opaque_origin(), self.element_count()) {
            let element = Value::one_of(self.parts(), origin, context)?;
            let element = element.ok_or_else(|| invalid("an empty collection has no elements"));
            return Ok(self.marks.carry(element)?.marked(&key.marks));
        }
        let element = ty.element().filter(|_| !key.is_apply_time() || key.ty() != Type::Any);
        let unknown = [self, key].into_iter().filter(|it| it.as_unknown().is_some());
        let element = unknown_from(unknown, element.cloned().unwrap_or(Type::Any));
        Ok(element.unwrap_or_else(|| key.clone()).marked(&self.marks.without_assumption()))
    }
}
