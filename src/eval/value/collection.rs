//! Tuples, lists, sets, objects and maps.

use std::cell::OnceCell;
use std::cmp::Ordering;
use std::fmt::Write;
use std::rc::Rc;

use litemap::LiteMap;
use smol_str::SmolStr;

use super::summary::Summary;
use super::{Kind, Marks, Type, Value};

/// Sorted by key. Most objects are small, and a tree would take several times their memory.
pub type Entries = LiteMap<SmolStr, Value>;

#[derive(Debug)]
pub struct Sequence {
    pub items: Vec<Value>,
    pub kind: SequenceKind,
    /// A tuple's is worked out when first needed.
    ty: OnceCell<Type>,
    pub(super) summary: Summary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SequenceKind {
    Tuple,
    List,
    Set,
}

#[derive(Debug)]
pub struct Mapping {
    pub entries: Entries,
    /// For a resource, whose schema tffix does not have: what its other attributes are.
    pub rest: Option<Rc<dyn OtherAttributes>>,
    whole_rest: Option<Value>,
    /// An object's is worked out when first needed.
    ty: OnceCell<Type>,
    keys: OnceCell<Box<Value>>,
    pub(super) summary: Summary,
}

pub trait OtherAttributes: std::fmt::Debug {
    fn get(&self, name: &str) -> Value;

    /// What stands for them all, where the object is used whole.
    fn whole(&self) -> Value;
}

impl Sequence {
    /// Nothing for a tuple.
    pub(super) fn element(&self) -> Option<&Type> {
        self.ty.get()?.element()
    }

    pub(super) fn ty(&self) -> &Type {
        self.ty.get_or_init(|| Type::Tuple(self.items.iter().map(Value::ty).collect()))
    }
}

impl Mapping {
    /// Nothing for an object.
    pub(super) fn element(&self) -> Option<&Type> {
        self.ty.get()?.element()
    }

    pub(super) fn ty(&self) -> &Type {
        self.ty.get_or_init(|| {
            let types = self.entries.iter().map(|(name, value)| (name.clone(), value.ty()));
            Type::Object(Rc::new(types.collect()))
        })
    }

    /// A list for a map, and a tuple for an object.
    pub fn keys(&self) -> &Value {
        self.keys.get_or_init(|| {
            let keys = self.entries.keys().cloned().map(Value::string).collect();
            Box::new(if self.element().is_some() {
                Value::list_of(Type::String, keys)
            } else {
                Value::tuple(keys)
            })
        })
    }

    pub(super) fn whole_rest(&self) -> Option<&Value> {
        self.whole_rest.as_ref()
    }
}

impl Value {
    pub fn tuple(items: Vec<Value>) -> Self {
        sequence(items, SequenceKind::Tuple, None)
    }

    /// The items are of one type, or near enough: nested blocks are not converted.
    pub fn list(items: Vec<Value>) -> Self {
        Self::list_of(Type::shared_by(&items), items)
    }

    pub fn list_of(element: Type, items: Vec<Value>) -> Self {
        sequence(items, SequenceKind::List, Some(Type::list(element)))
    }

    /// Sorts the elements and merges those known to be equal. The set is as sensitive as they are.
    pub fn set_of(element: Type, mut items: Vec<Value>) -> Self {
        let marks = Marks::within(&items);
        if items.iter().any(|item| item.element_count().is_some()) {
            let mut keyed: Vec<_> = items.into_iter().map(|it| (sort_key(&it), it)).collect();
            keyed.sort_by(|a, b| by_kind(&a.1, &b.1).then_with(|| a.0.cmp(&b.0)));
            keyed.dedup_by(|a, b| a.1.is_wholly_known() && a.0 == b.0);
            items = keyed.into_iter().map(|(_, item)| item).collect();
        } else {
            items.sort_by(by_kind);
            items.dedup_by(|a, b| a.is_wholly_known() && by_kind(a, b).is_eq());
        }
        sequence(items, SequenceKind::Set, Some(Type::set(element))).marked(&marks)
    }

    pub fn object(entries: Entries) -> Self {
        mapping(entries, None, None)
    }

    pub fn map_of(element: Type, entries: Entries) -> Self {
        mapping(entries, None, Some(Type::map(element)))
    }

    pub fn open_object(entries: Entries, rest: Rc<dyn OtherAttributes>) -> Self {
        mapping(entries, Some(rest), Some(Type::Any))
    }

    /// A sequence of the same kind as this one, unmarked, of some of its elements.
    pub fn with_items(&self, items: Vec<Value>) -> Self {
        match &self.kind {
            Kind::Sequence(old) if old.kind != SequenceKind::Tuple => {
                Self::list_of(old.ty().element().cloned().unwrap_or(Type::Any), items)
            }
            _ => Self::tuple(items),
        }
    }

    /// Whether it is a set whose elements may turn out equal, so that its length is not known.
    pub fn is_partial_set(&self) -> bool {
        self.is_set() && self.element_count() > Some(1) && !self.is_wholly_known()
    }
}

fn sequence(items: Vec<Value>, kind: SequenceKind, ty: Option<Type>) -> Value {
    let summary = Summary::around(&items, ty.as_ref());
    let ty = ty.map_or_else(OnceCell::new, OnceCell::from);
    Kind::Sequence(Rc::new(Sequence { items, kind, ty, summary })).into()
}

fn mapping(entries: Entries, rest: Option<Rc<dyn OtherAttributes>>, ty: Option<Type>) -> Value {
    let whole_rest = rest.as_ref().map(|rest| rest.whole());
    let summary = Summary::around(entries.values().chain(&whole_rest), ty.as_ref());
    let ty = ty.map_or_else(OnceCell::new, OnceCell::from);
    Kind::Mapping(Rc::new(Mapping {
        entries,
        rest,
        whole_rest,
        ty,
        keys: OnceCell::new(),
        summary,
    }))
    .into()
}

/// Terraform's order for a set, as far as it does not look inside collections.
fn by_kind(a: &Value, b: &Value) -> Ordering {
    let rank = |value: &Value| match value.kind {
        Kind::Bool(_) => 0,
        Kind::Number(_) => 1,
        Kind::String(_) => 2,
        Kind::Sequence(_) | Kind::Mapping(_) => 3,
        Kind::Unknown(_) => 4,
        Kind::Null(_) => 5,
    };
    match (&a.kind, &b.kind) {
        (Kind::Bool(a), Kind::Bool(b)) => a.cmp(b),
        (Kind::Number(a), Kind::Number(b)) => a.total_cmp(b),
        (Kind::String(a), Kind::String(b)) => a.cmp(b),
        _ => rank(a).cmp(&rank(b)),
    }
}

/// Terraform orders collections in a set by a text of their values.
fn sort_key(value: &Value) -> String {
    let mut key = String::new();
    write_sort_key(value, &mut key);
    key
}

fn write_sort_key(value: &Value, key: &mut String) {
    match &value.kind {
        Kind::Null(_) => key.push('~'),
        Kind::Unknown(_) => key.push('?'),
        Kind::Bool(value) => key.push(if *value { 'T' } else { 'F' }),
        Kind::Number(number) => _ = write!(key, "{number}"),
        Kind::String(text) => _ = write!(key, "{:?}", text.as_str()),
        Kind::Sequence(_) | Kind::Mapping(_) => {
            let mut names = value.entries().into_iter().flat_map(Entries::keys);
            key.push('[');
            for part in value.parts() {
                if let Some(name) = names.next() {
                    _ = write!(key, "{:?}:", name.as_str());
                }
                write_sort_key(part, key);
                key.push(';');
            }
            key.push(if value.items().is_some() { ']' } else { '}' });
        }
    }
}
