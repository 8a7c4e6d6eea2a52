//! Values near a given one that a variable's type also allows.

use smol_str::SmolStr;

use crate::eval::example_value;
use crate::eval::value::{Entries, Stands, Type, Value};

/// How far into a value the changes go, and how many attributes of an object they try.
const DEEPEST: usize = 3;
const MOST_ATTRIBUTES: usize = 12;

pub struct OtherValue {
    /// A clause: "`var.ids` repeats an element". It quotes no value, as one may be secret.
    pub change: String,
    pub value: Value,
    /// It names something differently, so a key may rightly change with it.
    pub renames: bool,
}

/// For the variable at `path`. `words` are strings that the code compares it with.
pub fn other_values(path: &str, value: &Value, ty: &Type, words: &[SmolStr]) -> Vec<OtherValue> {
    let mut found = Others { path, words, depth: 0, found: Vec::new() }.of(value, ty);
    // The changes to the whole come before those to its parts.
    found.sort_by_key(|(depth, _)| *depth);
    found.into_iter().map(|(_, other)| other).collect()
}

/// `value` with what `other`, another input of the same kind, has too. Nothing if it has that already.
pub fn overlapping(
    path: &str,
    value: &Value,
    (other_path, other): (&str, &Value),
) -> Option<OtherValue> {
    let shared = match (value.as_str().and(other.as_str()), value.items().zip(other.items())) {
        (Some(_), _) => other.clone(),
        (_, Some((own, [first, ..])))
            if own.first().is_none_or(|it| it.ty().may_equal(&first.ty())) =>
        {
            same_kind(value, [own, std::slice::from_ref(first)].concat())
        }
        _ => {
            let (own, (key, first)) = (value.entries()?, other.entries()?.first()?);
            let mut entries = own.clone();
            entries.insert(key.clone(), own.values().next().map_or_else(|| first.clone(), unlike));
            Value::object(entries)
        }
    };
    let change = format!("`{path}` and `{other_path}` have something in common");
    (shared.fingerprint() != value.fingerprint()).then_some(OtherValue {
        change,
        value: shared,
        renames: true,
    })
}

/// `value` with another string wherever it has `old`, as an element or as a key.
pub fn without(old: &str, value: &Value) -> Value {
    match value.entries().filter(|_| value.rest().is_none()) {
        Some(entries) => {
            let key = |key: &SmolStr| if key == old { earliest(old).into() } else { key.clone() };
            Value::object(entries.iter().map(|(name, it)| (key(name), without(old, it))).collect())
        }
        None if value.as_str() == Some(old) => Value::string(earliest(old)),
        None => rebuilt(value, |_, part| without(old, part)),
    }
}

/// `value`, with all that is off, empty, null or unknown in it switched on.
pub fn filled(path: &str, value: &Value, ty: &Type) -> Value {
    let is_off = value.is_null()
        || value.as_unknown().is_some()
        || value.as_bool() == Some(false)
        || value.as_str() == Some("")
        || value.as_number() == Some(0.0)
        || value.element_count() == Some(0);
    match (is_off, ty) {
        (true, Type::Any) if value.items().is_some() => {
            example_value(path, &Type::list(Type::String))
        }
        (true, Type::Any) if value.entries().is_some() => {
            example_value(path, &Type::map(Type::Any))
        }
        (true, Type::Any) => example_value(path, &value.ty()),
        (true, _) => example_value(path, ty),
        (false, _) => {
            rebuilt(value, |key, part| filled(&format!("{path}.{key}"), part, &part_type(ty, key)))
        }
    }
}

struct Others<'a> {
    path: &'a str,
    words: &'a [SmolStr],
    depth: usize,
    found: Vec<(usize, OtherValue)>,
}

impl Others<'_> {
    fn add(&mut self, change: &str, value: Value, renames: bool) {
        let change = format!("`{}` {change}", self.path);
        self.found.push((self.depth, OtherValue { change, value, renames }));
    }

    fn of(mut self, value: &Value, ty: &Type) -> Vec<(usize, OtherValue)> {
        if value.is_null() {
            self.add("is set", example_value(self.path, ty), true);
            return self.found;
        }
        if let Some(flag) = value.as_bool() {
            self.add(&format!("is {}", !flag), Value::bool(!flag), false);
        } else if let Some(number) = value.as_number() {
            for other in [number + 1.0, 0.0, 1.0].into_iter().filter(|other| *other != number) {
                self.add("is another number", Value::number(other), true);
            }
        } else if let Some(text) = value.as_str() {
            for word in self.words.iter().map(SmolStr::as_str).chain([""]).filter(|it| *it != text)
            {
                self.add(&format!("is {}", crate::syntax::quote(word)), Value::string(word), true);
            }
            if !value.holds_placeholder() {
                self.add("is another string", unlike(value), true);
            }
        } else if let Some(items) = value.items() {
            self.of_sequence(value, items, ty);
        } else if let Some(entries) = value.entries().filter(|_| value.rest().is_none()) {
            self.of_mapping(entries, ty);
        }
        self.add("is null", Value::null(), true);
        self.found
    }

    fn of_sequence(&mut self, whole: &Value, items: &[Value], ty: &Type) {
        let element = part_type(ty, "0");
        let with = |parts: &[&[Value]]| same_kind(whole, parts.concat());
        if !matches!(ty, Type::Tuple(_)) {
            for (change, added) in self.additions(items.first(), &element) {
                self.add(&change, with(&[&[added], items]), false);
            }
            if let Some(first) = items.first() {
                let added = [unlike(first), unlike(&unlike(first))];
                self.add("gains two elements", with(&[&added, items]), false);
            }
            if let [_, rest @ ..] = items {
                self.add("loses an element", with(&[rest]), false);
            }
            if items.len() > 1 {
                let reversed: Vec<_> = items.iter().rev().cloned().collect();
                self.add("is in another order", with(&[&reversed]), false);
                self.add("is empty", with(&[]), false);
            }
        }
        if let [first, rest @ ..] = items {
            self.within("[*]", first, &element, |first| with(&[&[first], rest]));
        }
    }

    fn of_mapping(&mut self, entries: &Entries, ty: &Type) {
        let with = |key: &str, value: Option<Value>| {
            let mut entries = entries.clone();
            match value {
                Some(value) => entries.insert(key.into(), value),
                None => entries.remove(key),
            };
            Value::object(entries)
        };
        // Without a type, it may be meant as a map or as an object.
        if !matches!(ty, Type::Object(_)) {
            for (change, added) in self.additions(entries.values().next(), &part_type(ty, "")) {
                self.add(&change, with(&earliest(self.path), Some(added)), false);
            }
        }
        if let Type::Map(element) = ty {
            let Some((key, first)) = entries.first() else { return };
            self.add("loses an element", with(key, None), false);
            self.add("is empty", Value::object(Entries::new()), false);
            return self.within("[*]", first, element, |first| with(key, Some(first)));
        }
        for (name, value) in entries.iter().take(MOST_ATTRIBUTES) {
            let is_named = crate::syntax::is_identifier(name) && !value.marks.secret;
            let step = if is_named { format!(".{name}") } else { "[*]".to_owned() };
            if *ty == Type::Any {
                self.add(
                    &format!("lacks `{}`", step.trim_start_matches('.')),
                    with(name, None),
                    true,
                );
            }
            self.within(&step, value, &part_type(ty, name), |value| with(name, Some(value)));
        }
    }

    /// Elements for a collection that has `first`: a new one, and those that repeat all or part of it.
    fn additions(&self, first: Option<&Value>, ty: &Type) -> Vec<(String, Value)> {
        let Some(first) = first else {
            return vec![("gains an element".to_owned(), example_value(self.path, ty))];
        };
        let other = unlike(first);
        let mut found = vec![
            ("gains an element".to_owned(), other.clone()),
            ("repeats an element".to_owned(), first.clone()),
        ];
        let attributes =
            first.entries().filter(|_| !matches!(ty, Type::Map(_))).into_iter().flatten();
        for (name, value) in
            attributes.take(MOST_ATTRIBUTES).filter(|(_, it)| it.as_str().is_some())
        {
            let shared =
                rebuilt(&other, |key, part| if key == name { value } else { part }.clone());
            found.push((format!("has two elements with the same `{name}`"), shared));
            let own =
                rebuilt(first, |key, part| if key == name { unlike(part) } else { part.clone() });
            found.push((format!("has two elements that differ only in `{name}`"), own));
        }
        found
    }

    /// The changes to one part, each put back in the whole.
    fn within(&mut self, step: &str, part: &Value, ty: &Type, whole: impl Fn(Value) -> Value) {
        if self.depth < DEEPEST {
            let path = format!("{}{step}", self.path);
            let inner = Others { path: &path, depth: self.depth + 1, found: Vec::new(), ..*self };
            let put_back = |(depth, it): (usize, OtherValue)| {
                (depth, OtherValue { value: whole(it.value), ..it })
            };
            self.found.extend(inner.of(part, ty).into_iter().map(put_back));
        }
    }
}

fn part_type(ty: &Type, key: &str) -> Type {
    let part = match ty {
        Type::Object(fields) => fields.get(key),
        Type::Tuple(items) => key.parse().ok().and_then(|position: usize| items.get(position)),
        _ => ty.element(),
    };
    part.cloned().unwrap_or(Type::Any)
}

fn same_kind(like: &Value, items: Vec<Value>) -> Value {
    match like.ty() {
        Type::Set(element) => Value::set_of((*element).clone(), items),
        _ => Value::tuple(items),
    }
}

/// `value` with `change` made to each of its parts, which it is given with their keys.
fn rebuilt(value: &Value, change: impl Fn(&str, &Value) -> Value) -> Value {
    match (value.items(), value.entries().filter(|_| value.rest().is_none())) {
        (Some(items), _) => same_kind(
            value,
            items.iter().enumerate().map(|(at, it)| change(&at.to_string(), it)).collect(),
        ),
        (_, Some(entries)) => {
            Value::object(entries.iter().map(|(key, it)| (key.clone(), change(key, it))).collect())
        }
        _ => value.clone(),
    }
}

/// The same shape, with no string or number in common.
fn unlike(value: &Value) -> Value {
    match (value.as_str(), value.as_number()) {
        (Some(text), _) if value.is_chameleon() => {
            Value::placeholder(&format!("not {text}"), Stands::ForAnything, false)
        }
        (Some(text), _) => Value::string(earliest(text)),
        (_, Some(number)) => Value::number(number + 7.0),
        _ => rebuilt(value, |_, part| unlike(part)),
    }
}

/// A new string for each `label`. It sorts first, so that it shifts the others in a set or a map.
fn earliest(label: &str) -> String {
    let placeholder = Value::placeholder(&format!("not {label}"), Stands::ForText, false);
    format!("-{}", placeholder.as_str().unwrap_or_default())
}
