//! Where in a value the instances of one module are, as far as the source tells.

use std::collections::BTreeMap;
use std::rc::Rc;

use smol_str::SmolStr;

#[derive(Clone)]
pub enum Holding {
    /// Null, or an element of what is empty.
    Nothing,
    /// A value with no instance in it.
    Other,
    Instance,
    /// This, or another value.
    Perhaps(Rc<Holding>),
    Collection(Rc<Holding>),
    /// Of an object, or of a tuple by its indexes.
    Entries(Rc<BTreeMap<SmolStr, Holding>>),
}

impl Holding {
    pub fn collection(element: Self) -> Self {
        if element.has_instance() { Self::Collection(Rc::new(element)) } else { element }
    }

    pub fn object(entries: BTreeMap<SmolStr, Self>) -> Self {
        match entries.values().any(Self::has_instance) {
            true => Self::Entries(Rc::new(entries)),
            false if entries.is_empty() => Self::Nothing,
            false => Self::Other,
        }
    }

    fn perhaps(self) -> Self {
        match self {
            Self::Nothing | Self::Other => Self::Other,
            Self::Perhaps(_) => self,
            _ => Self::Perhaps(Rc::new(self)),
        }
    }

    pub fn has_instance(&self) -> bool {
        !matches!(self, Self::Nothing | Self::Other)
    }

    pub fn may_be_instance(&self) -> bool {
        match self {
            Self::Perhaps(inner) => inner.may_be_instance(),
            _ => matches!(self, Self::Instance),
        }
    }

    /// Any one of its elements.
    pub fn element(&self) -> Self {
        match self {
            Self::Nothing => Self::Nothing,
            Self::Other | Self::Instance => Self::Other,
            Self::Perhaps(inner) => inner.element().perhaps(),
            Self::Collection(element) => (**element).clone(),
            Self::Entries(entries) => Self::any_of(entries.values().cloned()),
        }
    }

    pub fn entry(&self, key: &str) -> Self {
        match self {
            Self::Perhaps(inner) => inner.entry(key).perhaps(),
            Self::Entries(entries) => entries.get(key).cloned().unwrap_or(Self::Nothing),
            _ => self.element(),
        }
    }

    /// An element of it once it is flattened.
    pub fn innermost(&self) -> Self {
        match self {
            Self::Perhaps(inner) => inner.innermost().perhaps(),
            Self::Collection(element) => element.innermost(),
            Self::Entries(items) if items.contains_key("0") => {
                Self::any_of(items.values().map(Self::innermost))
            }
            _ => self.clone(),
        }
    }

    pub fn any_of(all: impl IntoIterator<Item = Self>) -> Self {
        all.into_iter().fold(Self::Nothing, Self::or)
    }

    pub fn or(self, other: Self) -> Self {
        match (&self, &other) {
            (Self::Nothing, _) => other,
            (_, Self::Nothing) | (Self::Instance, Self::Instance) => self,
            (Self::Other, _) => other.perhaps(),
            (_, Self::Other) => self.perhaps(),
            (Self::Perhaps(inner), rest) | (rest, Self::Perhaps(inner)) => {
                (**inner).clone().or(rest.clone()).perhaps()
            }
            (Self::Instance, _) | (_, Self::Instance) => Self::Instance.perhaps(),
            (Self::Entries(left), Self::Entries(right)) => {
                let keys = left.keys().chain(right.keys());
                Self::object(
                    keys.map(|key| (key.clone(), self.entry(key).or(other.entry(key)))).collect(),
                )
            }
            _ => Self::collection(self.element().or(other.element())),
        }
    }
}
