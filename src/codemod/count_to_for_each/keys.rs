//! Finds what tells the elements of a list apart, in every instance of the module.

use std::collections::BTreeSet;

use smol_str::SmolStr;

use super::counted::CountGroup;
use crate::eval::value::{Cause, Origin, Type, Value};
use crate::eval::{Plan, Scope, one_line};
use crate::rewrite::names::identifying_attributes;
use crate::semantic::calls_above;

/// What an instance is keyed by.
#[derive(Clone, PartialEq)]
pub enum Key {
    String,
    Number,
    Attribute(SmolStr),
}

impl Key {
    pub fn describe(&self, group: &CountGroup<'_>) -> String {
        let list = one_line(group.list.text());
        match self {
            Self::String | Self::Number => format!("the elements of `{list}`"),
            Self::Attribute(name) => format!("the `{name}` of each of `{list}`"),
        }
    }

    pub fn attribute(&self) -> Option<&SmolStr> {
        match self {
            Self::String | Self::Number => None,
            Self::Attribute(name) => Some(name),
        }
    }

    /// The key of `element`, if tffix knows it.
    pub fn of(&self, element: &Value) -> Option<String> {
        match self {
            Self::String => element.as_str().map(str::to_owned),
            Self::Number => element.as_number().map(|number| number.to_string()),
            Self::Attribute(_) => self.part(element)?.as_str().map(str::to_owned),
        }
    }

    fn part<'a>(&self, element: &'a Value) -> Option<&'a Value> {
        match self {
            Self::Attribute(name) => element.entries()?.get(name),
            _ => Some(element),
        }
    }
}

/// The best key that suits every list which `plan` gives the group.
pub fn choose(group: &CountGroup<'_>, plan: &Plan) -> Result<Key, String> {
    let name = one_line(group.list.text());
    let (mut used, mut types) = (Vec::new(), Vec::new());
    for scope in instances(group, plan) {
        let list = scope.node(group.list.argument).child(group.list.expr).value_or_opaque();
        types.extend(
            list.items().and_then(<[_]>::first).map(Value::ty).or(list.ty().element().cloned()),
        );
        if has_instances(group, scope)? {
            used.push(list);
        }
    }
    let first = used.iter().find_map(|list| list.items()?.first());
    let candidates = match first {
        Some(element) => candidates_for(element),
        None => {
            types.iter().map(candidates_by_type).find(|keys| !keys.is_empty()).unwrap_or_default()
        }
    };
    let mut first_reason = None;
    for key in candidates {
        match used.iter().find_map(|list| why_unfit(&key, list, &name)) {
            None => return Ok(key),
            Some(why) => first_reason.get_or_insert(why),
        };
    }
    Err(first_reason.unwrap_or_else(|| match first {
        None if used.is_empty() => {
            format!("`{name}` is empty here, and its type does not say what to key by.")
        }
        Some(element) if element.as_unknown().is_some() => {
            why_unknown(&format!("An element of `{name}`"), element)
        }
        _ => format!(
            "The elements of `{name}` are not strings, numbers or objects with a name to key by."
        ),
    }))
}

/// Each instance of the group's module.
fn instances<'p>(group: &CountGroup<'_>, plan: &'p Plan) -> Vec<Scope<'p>> {
    let mut found = Vec::new();
    plan.top().for_each_scope(&mut |scope| {
        found.extend((scope.module().id == group.list.module().id).then_some(scope))
    });
    found
}

/// An error if tffix cannot tell which instances there are, as `moved` blocks must name each.
fn has_instances(group: &CountGroup<'_>, scope: Scope<'_>) -> Result<bool, String> {
    let own = group.blocks().map(|block| (scope, &scope.module().declarations()[block.index]));
    for (scope, block) in calls_above(scope).chain(own) {
        let Some((meta, node)) = scope.repetition(block) else { continue };
        let (subject, expansion) =
            (format!("The `{}` of `{}`", meta.name(), block.address()), scope.expansion(block));
        if let Some(fault) = &expansion.fault {
            return Err(why_unknown(&subject, fault));
        }
        if let Some(assumption) = &expansion.assumed {
            return Err(why_opaque(&subject, &assumption.origin));
        }
        if node.value_or_opaque().marks.sensitive {
            return Err(format!("{subject} is sensitive, which a `for_each` may not be."));
        }
    }
    Ok(group.blocks().any(|block| {
        !scope.expansion(&scope.module().declarations()[block.index]).instances.is_empty()
    }))
}

fn candidates_for(element: &Value) -> Vec<Key> {
    match element.entries() {
        Some(entries) => naming(entries.keys()),
        None => candidates_by_type(&element.ty()),
    }
}

fn candidates_by_type(ty: &Type) -> Vec<Key> {
    match ty {
        Type::String => vec![Key::String],
        Type::Number => vec![Key::Number],
        Type::Object(fields) => {
            naming(fields.iter().filter(|(_, ty)| **ty == Type::String).map(|(name, _)| name))
        }
        _ => Vec::new(),
    }
}

fn naming<'a>(attributes: impl Iterator<Item = &'a SmolStr>) -> Vec<Key> {
    identifying_attributes(attributes).into_iter().map(Key::Attribute).collect()
}

fn why_unfit(key: &Key, list: &Value, name: &str) -> Option<String> {
    let Some(elements) = list.items().filter(|_| !list.is_set()) else {
        return Some(why_unknown(&format!("`{name}`"), list));
    };
    let subject = match key {
        Key::Attribute(attribute) => format!("The `{attribute}` of an element of `{name}`"),
        _ => format!("An element of `{name}`"),
    };
    let mut seen = BTreeSet::new();
    elements.iter().find_map(|element| {
        let part = key.part(element).unwrap_or(element);
        if [list, element, part].iter().any(|value| value.marks.secret) {
            return Some(format!("{subject} is sensitive, and a key is shown in every plan."));
        }
        match key.of(element) {
            None => Some(why_unknown(&subject, part)),
            Some(key) => (!seen.insert(key))
                .then(|| format!("{subject} is the same as another's, and keys must differ.")),
        }
    })
}

fn why_unknown(subject: &str, value: &Value) -> String {
    match value.unknown_part().as_ref().and_then(Value::as_unknown) {
        Some(unknown) => why_opaque(subject, &unknown.origin),
        None => format!("{subject} is null or of another type, so it cannot give a key."),
    }
}

fn why_opaque(subject: &str, origin: &Origin) -> String {
    let name = &origin.name;
    match origin.cause {
        Cause::Input if name.starts_with("var.") => {
            format!(
                "{subject} depends on `{name}`, which has no value here, so the `moved` blocks cannot be written; `--var-file` gives it one."
            )
        }
        Cause::Input => format!(
            "{subject} depends on `{name}`, and one set of `moved` blocks must serve every workspace."
        ),
        Cause::Unread => format!(
            "{subject} depends on `{name}`, which tffix cannot read, so the `moved` blocks cannot be written."
        ),
        _ => format!(
            "{subject} depends on `{name}`, which is known only after apply, and keys must be known to the plan."
        ),
    }
}
