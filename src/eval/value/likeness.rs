//! Whether two evaluations gave the same value, which is looser than `==`.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Kind, Value};

impl Value {
    /// Whether `other` has the same content. Tuples are like lists and objects like maps; marks and
    /// types do not count. What is opaque here matches anything; an unknown in `other` matches only
    /// an unknown.
    pub fn same_as(&self, other: &Value) -> bool {
        let same_layout = match (&self.kind, &other.kind) {
            (Kind::Unknown(_), _) => return !self.is_apply_time() || other.as_unknown().is_some(),
            (Kind::Null(_), Kind::Null(_)) => true,
            (Kind::Bool(a), Kind::Bool(b)) => a == b,
            (Kind::Number(a), Kind::Number(b)) => a == b,
            (Kind::String(a), Kind::String(b)) => a == b,
            (Kind::Sequence(a), Kind::Sequence(b)) => a.items.len() == b.items.len(),
            (Kind::Mapping(a), Kind::Mapping(b)) => {
                a.rest.is_some() == b.rest.is_some() && a.entries.keys().eq(b.entries.keys())
            }
            _ => false,
        };
        same_layout && self.parts().zip(other.parts()).all(|(a, b)| a.same_as(b))
    }

    /// A hash that is equal for values that are the same. Nothing if any part is unknown.
    pub fn fingerprint(&self) -> Option<u64> {
        let mut hasher = DefaultHasher::new();
        self.is_wholly_known().then(|| {
            self.feed(&mut hasher, &|text, hasher| text.hash(hasher));
            hasher.finish()
        })
    }

    pub(super) fn feed(
        &self,
        hasher: &mut DefaultHasher,
        feed_text: &impl Fn(&str, &mut DefaultHasher),
    ) {
        std::mem::discriminant(&self.kind).hash(hasher);
        match &self.kind {
            Kind::Null(_) | Kind::Unknown(_) => {}
            Kind::Bool(value) => value.hash(hasher),
            Kind::Number(number) => number.to_bits().hash(hasher),
            Kind::String(text) => feed_text(text, hasher),
            Kind::Sequence(sequence) => sequence.items.len().hash(hasher),
            Kind::Mapping(mapping) => {
                mapping.entries.len().hash(hasher);
                mapping.entries.keys().for_each(|key| feed_text(key, hasher));
            }
        }
        self.parts().for_each(|part| part.feed(hasher, feed_text));
    }
}
