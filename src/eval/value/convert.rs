//! Conversion of a value to a type.

use litemap::LiteMap;
use smol_str::{SmolStr, ToSmolStr, format_smolstr};

use super::{Error, Kind, Result, Type, Value, invalid, unknown_from};
use crate::eval::expression::Context;

impl Value {
    /// Converts as a function's parameter or an operator would.
    pub fn convert(&self, ty: &Type, context: &Context) -> Result<Value> {
        // To work out the type of a tuple or an object is to visit all of it.
        let may_fit = match &self.kind {
            Kind::Sequence(it) => it.element().is_some() == ty.element().is_some(),
            Kind::Mapping(it) => it.element().is_some() == ty.element().is_some(),
            _ => true,
        };
        if *ty == Type::Any || may_fit && self.ty() == *ty {
            return Ok(self.clone());
        }
        match self.converted(ty, context) {
            Err(Error::Invalid(_)) if context.simulation.is_some() && self.holds_placeholder() => {
                Ok(self.clone())
            }
            converted => self.marks.carry(converted),
        }
    }

    fn converted(&self, ty: &Type, context: &Context) -> Result<Value> {
        context.spend(1 + self.element_count().unwrap_or(0))?;
        let mismatch = || invalid("a value is of the wrong type");
        match (&self.kind, ty) {
            (Kind::Null(old), _) => {
                Ok(Kind::Null(old.converted_to(ty).ok_or_else(mismatch)?).into())
            }
            (Kind::Unknown(old), _) => {
                Ok(self.converted_unknown(old.ty.converted_to(ty).ok_or_else(mismatch)?, context))
            }
            (Kind::Bool(value), Type::String) => Ok(Value::string(value.to_smolstr())),
            (Kind::Number(number), Type::String) => Ok(Value::string(number.to_smolstr())),
            (Kind::String(text), Type::Bool) => match text.as_str() {
                "true" | "1" => Ok(Value::bool(true)),
                "false" | "0" => Ok(Value::bool(false)),
                _ => Err(mismatch()),
            },
            (Kind::String(text), Type::Number) => {
                let number = text.parse().ok().filter(|number: &f64| number.is_finite());
                number.map(Value::number).ok_or_else(mismatch)
            }
            (Kind::Sequence(_), Type::List(_)) if self.is_partial_set() => {
                let ty = self.ty().converted_to(ty).ok_or_else(mismatch)?;
                let list = unknown_from([self], ty).ok_or_else(mismatch)?;
                Ok(list.with_facts(|refinements| refinements.may_be_empty = Some(false)))
            }
            (Kind::Sequence(old), Type::List(element) | Type::Set(element)) => {
                let (element, items) = converted_elements(old.items.iter(), element, context)?;
                if matches!(ty, Type::List(_)) {
                    return Ok(Value::list_of(element, items));
                }
                context.spend(self.size())?;
                Ok(Value::set_of(element, items))
            }
            (Kind::Sequence(old), Type::Tuple(types)) if old.items.len() == types.len() => {
                let items = old.items.iter().zip(&**types).map(|(it, ty)| it.convert(ty, context));
                items.collect::<Result<_>>().map(Value::tuple)
            }
            (Kind::Mapping(old), Type::Map(_)) if old.rest.is_some() => Ok(self.clone()),
            (Kind::Mapping(old), Type::Map(element)) => {
                let (element, values) = converted_elements(old.entries.values(), element, context)?;
                Ok(Value::map_of(element, old.entries.keys().cloned().zip(values).collect()))
            }
            (Kind::Mapping(_), Type::Object(types)) => self.converted_to_object(types, context),
            _ => Err(mismatch()),
        }
    }

    fn converted_unknown(&self, ty: Type, context: &Context) -> Value {
        let Some(old) = self.as_unknown().filter(|old| old.ty != ty) else { return self.clone() };
        let length = (ty.element().is_some() && old.ty != Type::Any).then(|| {
            let length = self.length_range(context);
            if matches!(ty, Type::Set(_)) { length.merged() } else { length }
        });
        let converted = self.retyped(ty).with_facts(|refinements| {
            refinements.not_null = old.refinements.not_null;
            refinements.may_be_empty = old.refinements.may_be_empty;
            refinements.range = length.unwrap_or(refinements.range);
        });
        converted.settled(context)
    }

    fn converted_to_object(
        &self,
        types: &LiteMap<SmolStr, Type>,
        context: &Context,
    ) -> Result<Value> {
        let attributes = types.iter().map(|(name, ty)| {
            let missing = || Error::Invalid(format_smolstr!("attribute `{name}` is required"));
            let value = self.entry(name, context)?.ok_or_else(missing)?;
            Ok((name.clone(), value.convert(ty, context)?))
        });
        attributes.collect::<Result<_>>().map(Value::object)
    }
}

/// The elements of a collection of `element`, and the type that they then share.
fn converted_elements<'a>(
    elements: impl Iterator<Item = &'a Value>,
    element: &Type,
    context: &Context,
) -> Result<(Type, Vec<Value>)> {
    let elements: Vec<_> =
        elements.map(|it| it.convert(element, context)).collect::<Result<_>>()?;
    if elements.is_empty() || !element.holds_any() {
        return Ok((element.clone(), elements));
    }
    context.spend_on(&elements)?;
    let types: Vec<_> = elements.iter().map(Value::ty).collect();
    let unified = Type::unify(&types).ok_or_else(|| invalid("elements must be of one type"));
    let converted = unified.and_then(|ty| {
        let converted =
            elements.iter().map(|it| it.convert(&ty, context)).collect::<Result<_>>()?;
        Ok((ty, converted))
    });
    // Where tffix does not know a type, the plan may well find one that suits them all.
    let is_vague = || types.iter().any(Type::holds_any) || !elements.iter().all(has_exact_type);
    match converted {
        Err(Error::Invalid(_)) if is_vague() => Ok((Type::Any, elements)),
        converted => converted,
    }
}

fn has_exact_type(value: &Value) -> bool {
    value.is_wholly_known() && !value.holds_placeholder()
}
