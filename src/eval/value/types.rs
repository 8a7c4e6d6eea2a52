//! Types, and the one that several have in common.

use std::cell::OnceCell;
use std::rc::Rc;

use litemap::LiteMap;
use smol_str::SmolStr;

use super::Value;
use super::summary::Summary;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Any,
    Bool,
    Number,
    String,
    List(Rc<Type>),
    Set(Rc<Type>),
    Map(Rc<Type>),
    Tuple(Rc<[Type]>),
    Object(Rc<AttributeTypes>),
}

/// Those of an object. Factories declare hundreds, and each unknown of the type needs their size.
#[derive(Debug)]
pub struct AttributeTypes(LiteMap<SmolStr, Type>, pub(super) OnceCell<Summary>);

impl std::ops::Deref for AttributeTypes {
    type Target = LiteMap<SmolStr, Type>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl FromIterator<(SmolStr, Type)> for AttributeTypes {
    fn from_iter<I: IntoIterator<Item = (SmolStr, Type)>>(types: I) -> Self {
        Self(types.into_iter().collect(), OnceCell::new())
    }
}

impl PartialEq for AttributeTypes {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for AttributeTypes {}

impl Type {
    pub fn list(element: Type) -> Self {
        Self::List(Rc::new(element))
    }

    pub fn set(element: Type) -> Self {
        Self::Set(Rc::new(element))
    }

    pub fn map(element: Type) -> Self {
        Self::Map(Rc::new(element))
    }

    pub fn is_primitive(&self) -> bool {
        matches!(self, Self::Bool | Self::Number | Self::String)
    }

    pub fn is_sequence(&self) -> bool {
        matches!(self, Self::List(_) | Self::Set(_) | Self::Tuple(_))
    }

    pub fn is_mapping(&self) -> bool {
        matches!(self, Self::Map(_) | Self::Object(_))
    }

    /// Of a list, set or map.
    pub fn element(&self) -> Option<&Type> {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => Some(element),
            _ => None,
        }
    }

    /// The types directly inside it.
    pub fn parts(&self) -> impl Iterator<Item = &Type> {
        let items = if let Self::Tuple(items) = self { &items[..] } else { &[] };
        let attributes = if let Self::Object(types) = self { Some(types.values()) } else { None };
        self.element().into_iter().chain(items).chain(attributes.into_iter().flatten())
    }

    pub fn holds_any(&self) -> bool {
        *self == Self::Any || self.parts().any(Self::holds_any)
    }

    /// Without the lengths and keys that tuples and objects tell.
    pub fn loosened(&self) -> Self {
        match self {
            Self::Tuple(_) | Self::Object(_) => Self::Any,
            _ => self.element().map_or_else(|| self.clone(), |it| self.around(it.loosened())),
        }
    }

    /// A collection of the same kind as this one, of `element`.
    pub(super) fn around(&self, element: Type) -> Self {
        match self {
            Self::Set(_) => Self::set(element),
            Self::Map(_) | Self::Object(_) => Self::map(element),
            _ => Self::list(element),
        }
    }

    /// The type of all of `values` if they have one, or else `Any`.
    pub fn shared_by<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut types = values.into_iter().map(Value::ty);
        types.next().filter(|first| types.all(|other| other == *first)).unwrap_or(Self::Any)
    }

    /// Whether the two may turn out to be the same type.
    pub fn may_equal(&self, other: &Type) -> bool {
        let same_layout = match (self, other) {
            (Self::Any, _) | (_, Self::Any) => return true,
            (Self::Tuple(_), _) | (Self::Object(_), _) => self.has_layout_of(other),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        };
        same_layout && self.parts().zip(other.parts()).all(|(a, b)| a.may_equal(b))
    }

    /// Whether both are tuples of one length, or objects with the same attributes.
    fn has_layout_of(&self, other: &Type) -> bool {
        match (self, other) {
            (Self::Tuple(a), Self::Tuple(b)) => a.len() == b.len(),
            (Self::Object(a), Self::Object(b)) => a.keys().eq(b.keys()),
            _ => false,
        }
    }

    /// The type that all of `types` convert to, as the branches of a conditional do.
    pub fn unify<'a>(types: impl IntoIterator<Item = &'a Type>) -> Option<Type> {
        Self::unify_all(types.into_iter().collect())
    }

    fn unify_all(mut types: Vec<&Type>) -> Option<Type> {
        types.dedup();
        let typed: Vec<&Type> = types.iter().copied().filter(|ty| **ty != Self::Any).collect();
        let Some(&first) = typed.first() else { return Some(Self::Any) };
        if types.len() == 1 {
            return Some(first.clone());
        }
        if typed.iter().all(|ty| ty.is_primitive()) {
            if typed.contains(&&Self::String) {
                return Some(Self::String);
            } else if typed.iter().all(|ty| *ty == first) {
                return Some(first.clone());
            }
        }
        if typed.len() < types.len() {
            return Some(Self::Any);
        }
        if typed.iter().all(|ty| ty.has_layout_of(first))
            && let Some(unified) = Self::unify_by_position(&typed)
        {
            return Some(unified);
        }
        let collection = if typed.iter().all(|ty| ty.is_mapping()) {
            first
        } else if typed.iter().all(|ty| ty.is_sequence()) {
            let list = typed.iter().find(|ty| matches!(ty, Self::List(_)));
            list.or_else(|| typed.iter().find(|ty| matches!(ty, Self::Set(_)))).unwrap_or(&first)
        } else {
            return None;
        };
        Some(collection.around(Self::unify(typed.iter().flat_map(|ty| ty.parts()))?))
    }

    fn unify_by_position(types: &[&Type]) -> Option<Type> {
        let mut rows: Vec<_> = types.iter().map(|ty| ty.parts()).collect();
        let mut next = || Self::unify(rows.iter_mut().filter_map(Iterator::next));
        Some(match types.first()? {
            Self::Object(attributes) => {
                let unified = attributes.keys().map(|name| Some((name.clone(), next()?)));
                Self::Object(Rc::new(unified.collect::<Option<_>>()?))
            }
            tuple => Self::Tuple(tuple.parts().map(|_| next()).collect::<Option<_>>()?),
        })
    }

    /// The type that a value of this type has once converted to `target`. Nothing if none can be.
    pub(super) fn converted_to(&self, target: &Type) -> Option<Type> {
        match (self, target) {
            (_, Self::Any) => Some(self.clone()),
            (Self::Any, _) => Some(target.clone()),
            (Self::Bool, Self::Number) | (Self::Number, Self::Bool) => None,
            _ if self.is_primitive() && target.is_primitive() => Some(target.clone()),
            (Self::Tuple(items), Self::Tuple(targets)) if items.len() == targets.len() => {
                let converted = items.iter().zip(&**targets).map(|(ty, to)| ty.converted_to(to));
                converted.collect::<Option<_>>().map(Self::Tuple)
            }
            (Self::Map(_), Self::Object(_)) => Some(target.clone()),
            (Self::Object(attributes), Self::Object(targets)) => {
                // An attribute that is missing may be optional.
                let converted = targets.iter().map(|(name, to)| {
                    Some((name.clone(), attributes.get(name).unwrap_or(to).converted_to(to)?))
                });
                Some(Self::Object(Rc::new(converted.collect::<Option<_>>()?)))
            }
            _ if self.is_primitive() || self.is_mapping() != target.is_mapping() => None,
            _ => {
                let element = target.element()?;
                let parts: Option<Vec<_>> =
                    self.parts().map(|it| it.converted_to(element)).collect();
                let unified = Self::unify(&parts?).filter(|ty| *ty != Self::Any);
                Some(target.around(unified.unwrap_or_else(|| element.clone())))
            }
        }
    }
}
