//! What the source alone says of a value, and so what holds for every caller of its module.

use std::collections::BTreeMap;
use std::rc::Rc;

use smol_str::SmolStr;

use crate::eval::step_name;
use crate::eval::value::Type;
use crate::syntax::{Step, StepKind};

#[derive(Clone)]
pub struct StaticType {
    pub kind: TypeKind,
    pub is_nullable: bool,
    /// Evaluating it cannot raise an error that `try` would catch.
    pub is_infallible: bool,
}

#[derive(Clone)]
pub enum TypeKind {
    Any,
    /// Only ever null, or an element of what is empty.
    Nothing,
    String,
    NumberOrBool,
    /// An object whose attributes a type or a module's outputs fix.
    Declared(Rc<Attributes>),
    /// An object literal, whose author may add or drop attributes.
    Literal(Rc<Attributes>),
    /// A map, or an object whose attributes the source does not fix.
    Mapping(Rc<StaticType>, Defaults),
    /// A list or a tuple.
    List(Rc<StaticType>),
    Set(Rc<StaticType>),
    /// Of a resource, which has every attribute that may be asked for.
    Instance,
}

pub(super) type Attributes = BTreeMap<SmolStr, StaticType>;

/// The defaults that `lookup` takes: on a map, only those that convert to the element type.
#[derive(Clone)]
pub enum Defaults {
    All,
    Of(Type),
}

impl StaticType {
    pub(super) const ANY: Self =
        Self { kind: TypeKind::Any, is_nullable: true, is_infallible: true };
    pub(super) const NOTHING: Self = Self::present(TypeKind::Nothing);

    pub(super) const fn present(kind: TypeKind) -> Self {
        Self { kind, is_nullable: false, is_infallible: true }
    }

    pub(super) fn of_type(ty: &Type) -> Self {
        let of = |ty: &Type| Rc::new(Self::of_type(ty));
        let kind = match ty {
            Type::Any => TypeKind::Any,
            Type::String => TypeKind::String,
            Type::Bool | Type::Number => TypeKind::NumberOrBool,
            Type::List(element) => TypeKind::List(of(element)),
            Type::Tuple(_) => TypeKind::List(of(&Type::Any)),
            Type::Set(element) => TypeKind::Set(of(element)),
            Type::Map(element) => TypeKind::Mapping(of(element), Defaults::Of((**element).clone())),
            Type::Object(types) => TypeKind::Declared(Rc::new(
                types.iter().map(|(name, ty)| (name.clone(), Self::of_type(ty))).collect(),
            )),
        };
        Self { kind, ..Self::ANY }
    }

    pub(super) fn infallible_if(self, condition: bool) -> Self {
        Self { is_infallible: self.is_infallible && condition, ..self }
    }

    pub fn is_mapping(&self) -> bool {
        matches!(self.kind, TypeKind::Declared(_) | TypeKind::Literal(_) | TypeKind::Mapping(..))
    }

    pub(super) fn is_iterable(&self) -> bool {
        self.is_infallible
            && !self.is_nullable
            && (self.is_mapping() || matches!(self.kind, TypeKind::List(_) | TypeKind::Set(_)))
    }

    /// The type of the result of `step`.
    pub fn after(&self, step: &Step) -> Self {
        let is_there = self.is_infallible && !self.is_nullable;
        match (&self.kind, step_name(step)) {
            (TypeKind::Instance, Some(_)) => Self::ANY.infallible_if(is_there),
            (TypeKind::Declared(attributes) | TypeKind::Literal(attributes), Some(name)) => {
                attributes.get(name).map_or(Self::NOTHING.infallible_if(false), |attribute| {
                    attribute.clone().infallible_if(is_there)
                })
            }
            _ => self.element().infallible_if(false),
        }
    }

    pub(super) fn after_all(&self, steps: &[Step]) -> Self {
        match steps {
            [] => self.clone(),
            [splat, rest @ ..] if splat.is_splat() => {
                let element = self.element().after_all(rest);
                let is_infallible =
                    element.is_infallible && self.is_iterable() && !self.is_mapping();
                let is_list = matches!(splat.kind, StepKind::Splat)
                    || rest.iter().all(|step| step.attribute().is_some());
                let kind = if is_list && is_infallible {
                    TypeKind::List(Rc::new(element))
                } else {
                    TypeKind::Any
                };
                Self { kind, is_nullable: !is_list, is_infallible: is_infallible && is_list }
            }
            [step, rest @ ..] => self.after(step).after_all(rest),
        }
    }

    /// Of any one of its elements.
    pub fn element(&self) -> Self {
        match &self.kind {
            TypeKind::Declared(attributes) | TypeKind::Literal(attributes) => {
                Self::any_of(attributes.values().cloned())
            }
            TypeKind::Mapping(element, _) | TypeKind::List(element) | TypeKind::Set(element) => {
                (**element).clone()
            }
            TypeKind::Nothing => Self::NOTHING,
            _ => Self::ANY,
        }
    }

    pub(super) fn any_of(types: impl IntoIterator<Item = Self>) -> Self {
        types.into_iter().fold(Self::NOTHING, Self::or)
    }

    pub(super) fn or(self, other: Self) -> Self {
        let element = || Rc::new(self.element().or(other.element()));
        let is_object = |ty: &Self| !matches!(ty.kind, TypeKind::Mapping(_, Defaults::Of(_)));
        let kind = match (&self.kind, &other.kind) {
            (TypeKind::Nothing, kind) | (kind, TypeKind::Nothing) => kind.clone(),
            (TypeKind::String, TypeKind::String)
            | (TypeKind::NumberOrBool, TypeKind::NumberOrBool) => self.kind.clone(),
            (TypeKind::List(_), TypeKind::List(_)) => TypeKind::List(element()),
            _ if self.is_mapping() && other.is_mapping() => {
                let are_objects = is_object(&self) && is_object(&other);
                TypeKind::Mapping(
                    element(),
                    if are_objects { Defaults::All } else { Defaults::Of(Type::Any) },
                )
            }
            _ => TypeKind::Any,
        };
        Self {
            kind,
            is_nullable: self.is_nullable || other.is_nullable,
            is_infallible: self.is_infallible && other.is_infallible,
        }
    }

    /// After a conversion that may turn objects into maps, at any depth.
    pub(super) fn converted(&self) -> Self {
        let element = || Rc::new(self.element().converted());
        let kind = match &self.kind {
            TypeKind::List(_) => TypeKind::List(element()),
            _ if self.is_mapping() => TypeKind::Mapping(element(), Defaults::Of(Type::Any)),
            kind => kind.clone(),
        };
        Self { kind, ..*self }
    }
}
