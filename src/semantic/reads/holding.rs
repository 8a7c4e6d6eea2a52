//! Where in a value the instances of some blocks are, as far as the source tells.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use smol_str::SmolStr;

#[derive(Clone)]
pub enum Holding {
    /// Null, or an element of what is empty.
    Nothing,
    /// A value with no instance in it.
    Other,
    Instance(Rc<Part>),
    /// This, or another value.
    Perhaps(Rc<Holding>),
    Collection(Rc<Holding>),
    /// Of an object, or of a tuple by its indexes.
    Entries(Rc<BTreeMap<SmolStr, Holding>>),
}

/// An instance, or the nested blocks at a path in it.
#[derive(Clone, Default)]
pub struct Part {
    /// It belongs to one of these, by their places among the blocks that are followed.
    pub blocks: BTreeSet<usize>,
    pub path: Vec<SmolStr>,
    /// It is one of the nested blocks, and not all of them.
    pub is_element: bool,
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

    pub fn perhaps(self) -> Self {
        match self {
            Self::Nothing | Self::Other => Self::Other,
            Self::Perhaps(_) => self,
            _ => Self::Perhaps(Rc::new(self)),
        }
    }

    pub fn has_instance(&self) -> bool {
        !matches!(self, Self::Nothing | Self::Other)
    }

    /// What it is or may be, and whether that is certain.
    pub fn part(&self) -> Option<(&Rc<Part>, bool)> {
        match self {
            Self::Perhaps(inner) => Some((inner.part()?.0, false)),
            Self::Instance(part) => Some((part, true)),
            _ => None,
        }
    }

    pub fn may_be_instance(&self) -> bool {
        self.part().is_some_and(|(part, _)| part.path.is_empty())
    }

    /// Those whose instances it has, at any depth.
    pub fn blocks(&self) -> BTreeSet<usize> {
        match self {
            Self::Instance(part) if part.path.is_empty() => part.blocks.clone(),
            Self::Perhaps(inner) | Self::Collection(inner) => inner.blocks(),
            Self::Entries(entries) => entries.values().flat_map(Self::blocks).collect(),
            Self::Nothing | Self::Other | Self::Instance(_) => BTreeSet::new(),
        }
    }

    /// Any one of its elements.
    pub fn element(&self) -> Self {
        match self {
            Self::Nothing => Self::Nothing,
            Self::Instance(part) if !part.path.is_empty() && !part.is_element => {
                Self::Instance(Rc::new(Part { is_element: true, ..Part::clone(part) }))
            }
            Self::Other | Self::Instance(_) => Self::Other,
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
            Self::Instance(part) if !part.path.is_empty() && !part.is_element => self.element(),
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
            (_, Self::Nothing) => self,
            (Self::Instance(left), Self::Instance(right)) => {
                let blocks = &left.blocks | &right.blocks;
                let both = Self::Instance(Rc::new(Part { blocks, ..Part::clone(left) }));
                if left.path == right.path { both } else { both.perhaps() }
            }
            (Self::Other, _) => other.perhaps(),
            (_, Self::Other) => self.perhaps(),
            (Self::Perhaps(inner), rest) | (rest, Self::Perhaps(inner)) => {
                (**inner).clone().or(rest.clone()).perhaps()
            }
            (Self::Instance(_), _) => self.perhaps(),
            (_, Self::Instance(_)) => other.perhaps(),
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
