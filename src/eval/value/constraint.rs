//! The type constraints of variables.

use std::collections::BTreeMap;
use std::rc::Rc;

use smol_str::SmolStr;

use super::{Entries, Error, Kind, Result, Type, Value, invalid};
use crate::eval::expression::{Context, evaluate_constant};
use crate::syntax::{Expr, ExprKind, ObjectItem};

/// A variable's `type`: a [`Type`] with its `optional()` attributes and their defaults.
#[derive(Debug)]
pub struct Constraint {
    ty: Type,
    /// One for each of the type's parts; none if nothing in it is optional.
    parts: Vec<Constraint>,
    /// For an optional attribute: what it is when left out.
    default: Option<Value>,
}

impl Constraint {
    pub fn from_expr(expr: &Expr, context: &Context) -> Result<Self> {
        let call = match &expr.unwrapped().kind {
            ExprKind::Name(name) | ExprKind::String(name) => return Self::from_keyword(name),
            ExprKind::Call(call) => call,
            _ => return Err(not_a_type()),
        };
        let [argument] = &*call.arguments else { return Err(not_a_type()) };
        let collection = match (call.name.as_str(), &argument.unwrapped().kind) {
            ("list", _) => Type::list,
            ("set", _) => Type::set,
            ("map", _) => Type::map,
            ("object", ExprKind::Object(items)) => return Self::from_attributes(items, context),
            ("tuple", ExprKind::Tuple(items)) => {
                let parts = items.iter().map(|item| Self::from_expr(item, context));
                let parts: Vec<_> = parts.collect::<Result<_>>()?;
                return Ok(Self::new(Type::Tuple(parts.iter().map(Self::ty).collect()), parts));
            }
            _ => return Err(not_a_type()),
        };
        let element = Self::from_expr(argument, context)?;
        Ok(Self::new(collection(element.ty()), vec![element]))
    }

    pub fn ty(&self) -> Type {
        self.ty.clone()
    }

    /// Converts what a caller passes, filling in defaults.
    pub fn admit(&self, value: Value, context: &Context) -> Result<Value> {
        self.filled(&value, context)?.convert(&self.ty, context)
    }

    fn new(ty: Type, mut parts: Vec<Self>) -> Self {
        if parts.iter().all(|part| part.default.is_none() && part.parts.is_empty()) {
            parts.clear();
        }
        Self { ty, parts, default: None }
    }

    fn from_keyword(keyword: &str) -> Result<Self> {
        let ty = match keyword {
            "any" => Type::Any,
            "bool" => Type::Bool,
            "number" => Type::Number,
            "string" => Type::String,
            "list" => Type::list(Type::Any),
            "map" => Type::map(Type::Any),
            _ => return Err(not_a_type()),
        };
        Ok(Self::new(ty, Vec::new()))
    }

    fn from_attributes(items: &[ObjectItem], context: &Context) -> Result<Self> {
        let mut attributes = BTreeMap::new();
        for item in items {
            let name = SmolStr::new(item.key.as_str().ok_or_else(not_a_type)?);
            attributes.insert(name, Self::from_attribute(&item.value, context)?);
        }
        let types = attributes.iter().map(|(name, part)| (name.clone(), part.ty())).collect();
        Ok(Self::new(Type::Object(Rc::new(types)), attributes.into_values().collect()))
    }

    fn from_attribute(expr: &Expr, context: &Context) -> Result<Self> {
        let Some(optional) = expr.as_call().filter(|call| call.name == "optional") else {
            return Self::from_expr(expr, context);
        };
        let (ty, default) = match &*optional.arguments {
            [ty] => (ty, Value::null()),
            [ty, default] => (ty, evaluate_constant(default, context)?),
            _ => return Err(not_a_type()),
        };
        let constraint = Self::from_expr(ty, context)?;
        Ok(Self { default: Some(constraint.admit(default, context)?), ..constraint })
    }

    /// `value` with its optional attributes in place. What does not fit is left for conversion.
    fn filled(&self, value: &Value, context: &Context) -> Result<Value> {
        let Some(first) = self.parts.first() else { return Ok(value.clone()) };
        context.spend(self.parts.len() + value.element_count().unwrap_or(0))?;
        let filled = match (&self.ty, &value.kind) {
            (Type::Object(types), Kind::Mapping(_)) => {
                let mut entries = Entries::with_capacity(types.len());
                for (name, part) in types.keys().zip(&self.parts) {
                    let attribute = part.filled_attribute(value.entry(name, context)?, context)?;
                    attribute.and_then(|attribute| entries.insert(name.clone(), attribute));
                }
                Value::object(entries)
            }
            (Type::Map(_), Kind::Mapping(mapping)) if mapping.rest.is_none() => {
                let entries = mapping.entries.iter();
                let filled = entries.map(|(key, it)| Ok((key.clone(), first.filled(it, context)?)));
                Value::object(filled.collect::<Result<_>>()?)
            }
            (Type::List(_), _) if value.is_partial_set() => return Ok(value.clone()),
            (ty, Kind::Sequence(sequence)) if ty.is_sequence() => {
                let items = sequence.items.iter().zip(self.parts.iter().cycle());
                let filled = items.map(|(item, part)| part.filled(item, context));
                Value::tuple(filled.collect::<Result<_>>()?)
            }
            _ => return Ok(value.clone()),
        };
        Ok(filled.marked(&value.marks))
    }

    fn filled_attribute(&self, given: Option<Value>, context: &Context) -> Result<Option<Value>> {
        let Some(given) = given.filter(|it| !it.is_null() || self.default.is_none()) else {
            return Ok(self.default.clone());
        };
        let filled = self.filled(&given, context)?;
        let has_default = self.default.as_ref().is_some_and(|default| !default.is_null());
        Ok(Some(if has_default { filled.not_null_if_typed() } else { filled }))
    }
}

fn not_a_type() -> Error {
    invalid("this is not a type constraint")
}
