//! Whether a value is set, from the way that it is written.

use super::deriver::{
    Derived, Deriver, input_path, references_behind, unknowable, unknowable_named,
};
use super::property::Property;
use crate::eval::value::Value;
use crate::eval::{BoundExpr, Meta, Referent, is_repeated, is_single};
use crate::rewrite::code::{Code, code, make};
use crate::semantic::{Computed, Functions, IsSet, PathStep, Producer, is_sequence, step_of};
use crate::syntax::{Expr, ExprKind, StepKind, TemplatePart};

impl<'p> Deriver<'_, 'p> {
    pub(super) fn presence(&self, node: &BoundExpr<'p>, property: &Property) -> Derived {
        let of = |expr, property| self.derive(&node.child(expr), property);
        let is_about_null = *property == Property::NotNull;
        let is_text_of_its_own = |text: &str| {
            !matches!(property, Property::IsNot(none) if none.contains(text)) && !text.is_empty()
        };
        match (&node.expr.kind, node.expr.as_plain_call()) {
            (
                ExprKind::Template(_) | ExprKind::Tuple(_) | ExprKind::Object(_) | ExprKind::For(_),
                _,
            ) if is_about_null => Ok(make::bool(true)),
            (ExprKind::Template(parts), _) => {
                let is_filled = |part: &'p TemplatePart| match part {
                    TemplatePart::Literal(text) => Ok(make::bool(is_text_of_its_own(text))),
                    TemplatePart::Interpolation(expr) => {
                        self.derive_without_input(&node.child(expr), property)
                    }
                    _ => Err(unknowable(node, property)),
                };
                any(parts.iter().map(is_filled))
            }
            (_, Some((function, _)))
                if Functions::NeverEmpty.include(function)
                    || (is_about_null && Functions::NeverNull.include(function)) =>
            {
                Ok(make::bool(true))
            }
            (_, Some((function, [inner])))
                if Functions::KeepEmptiness.include(function) && !self.is_input(node) =>
            {
                of(inner, property)
            }
            (_, Some(("format", [format, ..])))
                if format
                    .as_str()
                    .is_some_and(|format| is_text_of_its_own(&without_verbs(format))) =>
            {
                Ok(make::bool(true))
            }
            (_, Some(("coalesce", [values @ .., last]))) => match (property, last.as_str()) {
                // An input may itself be the fallback.
                (Property::IsNot(none), Some(fallback))
                    if none == fallback
                        && !none.is_empty()
                        && self.is_home(node)
                        && reads_input(node) =>
                {
                    Err(unknowable(node, property))
                }
                (Property::IsNot(none), Some(fallback)) if none == fallback => {
                    any(values.iter().map(|value| of(value, &Property::NotNullOrEmpty)))
                }
                _ if is_sequence(node) => Err(unknowable(node, property)),
                _ => Ok(make::bool(true)),
            },
            (_, Some(("replace", [text, _, with])))
                if with.as_str().is_some_and(|with| !with.is_empty() && !with.contains('$')) =>
            {
                of(text, property)
            }
            (_, Some(("substr", [text, start, length])))
                if matches!(
                    (&start.kind, &length.kind),
                    (ExprKind::Number(0.0), ExprKind::Number(1.0..))
                ) =>
            {
                of(text, property)
            }
            (_, Some(("one", [list]))) => {
                self.first_element(&[node.child(list)], Some(Value::null()), property)
            }
            (_, Some(("join", [_, list]))) => {
                let list = node.child(list);
                match self.of_elements(&list, property)? {
                    filled if filled.as_bool() == Some(true) => {
                        self.first_element(&[list], Some(Value::string("")), property)
                    }
                    _ => Err(unknowable(node, property)),
                }
            }
            _ if let Some(lists) = lists_of_first(node) => {
                self.first_element(&lists, None, property)
            }
            _ if *property == Property::NotEmpty => {
                let counted =
                    || Ok(self.derive_without_input(node, &Property::Length)?.is_positive());
                if node.expr.as_reference().is_some() {
                    self.by_producers(node, property)
                        .or_else(|why| counted().map_err(|_: String| why))
                } else {
                    self.counted_is_positive(node).or_else(|_| counted())
                }
            }
            _ => self.by_producers(node, property),
        }
    }

    /// `length(compact([a, b])) > 0` is about each of them, and needs no count.
    fn counted_is_positive(&self, node: &BoundExpr<'p>) -> Derived {
        match node.expr.as_plain_call() {
            Some(("compact", [list])) if let ExprKind::Tuple(items) = &list.unwrapped().kind => {
                any(items
                    .iter()
                    .map(|item| self.derive(&node.child(item), &Property::NotNullOrEmpty)))
            }
            Some(("concat" | "setunion" | "merge", lists)) => {
                any(lists.iter().map(|list| self.derive(&node.child(list), &Property::NotEmpty)))
            }
            _ => self.by_producers(node, &Property::NotEmpty),
        }
    }

    fn is_input(&self, node: &BoundExpr<'p>) -> bool {
        self.is_home(node) && input_path(node).is_some()
    }

    pub(super) fn presence_of_computed(
        &self,
        computed: &Computed<'p>,
        property: &Property,
    ) -> Derived {
        let name = computed.name();
        match (property, computed.is_set()) {
            (Property::Itself, _) => Err(unknowable_named(&name, property)),
            (_, IsSet::Certain) => Ok(make::bool(true)),
            (Property::NotNull, _) if computed.size().is_some() => Ok(make::bool(true)),
            (Property::NotEmpty, _) if computed.size().is_some() => {
                Ok(self.length_of_computed(computed)?.is_positive())
            }
            // A list may well be empty.
            (_, IsSet::Assumed(risk))
                if *property != Property::NotEmpty || !name.ends_with('s') =>
            {
                Ok(make::bool(true).at_risk(risk))
            }
            _ => Err(unknowable_named(&name, property)),
        }
    }

    /// The property for the first element of the first of `lists` that has any, or else for `fallback`.
    fn first_element(
        &self,
        lists: &[BoundExpr<'p>],
        fallback: Option<Value>,
        property: &Property,
    ) -> Derived {
        let (list, rest) = lists.split_first().ok_or_else(String::new)?;
        let element = || match list.element("0") {
            Some(first) => self.derive(&first, property),
            None => self.of_elements(list, property),
        };
        let otherwise = || match &fallback {
            Some(fallback) => {
                let value = property.of(fallback, &list.scope.plan.context);
                value.as_ref().and_then(make::literal).ok_or_else(|| unknowable(list, property))
            }
            None => self.first_element(rest, None, property),
        };
        if rest.is_empty() && fallback.is_none() {
            return element();
        }
        self.choice(
            &self.derive_without_input(list, &Property::Length)?.is_positive(),
            element,
            otherwise,
        )
    }

    /// `try(...)`
    pub(super) fn first_valid(
        &self,
        node: &BoundExpr<'p>,
        arguments: &'p [Expr],
        property: &Property,
    ) -> Derived {
        match arguments {
            _ if self.is_input(node) => Err(unknowable(node, property)),
            [] => Err(unknowable(node, property)),
            [last] => self.derive(&node.child(last), property),
            [first, rest @ ..] => {
                let first = node.child(first.unwrapped());
                let is_valid = self.is_valid(&first).ok_or_else(|| unknowable(node, property))?;
                self.choice(
                    &is_valid,
                    || self.derive(&first, property),
                    || self.first_valid(node, rest, property),
                )
            }
        }
    }

    /// The condition on which `node` can be evaluated.
    fn is_valid(&self, node: &BoundExpr<'p>) -> Option<Code> {
        match node.expr.as_plain_call() {
            Some(("coalesce", values)) => {
                return any(values
                    .iter()
                    .map(|value| self.derive(&node.child(value), &Property::NotNullOrEmpty)))
                .ok();
            }
            Some((
                "one" | "join" | "tolist" | "toset" | "compact" | "distinct" | "length",
                [.., last],
            )) => return self.is_valid(&node.child(last.unwrapped())),
            Some(("element", [list, _])) => {
                return Some(
                    self.derive_without_input(&node.child(list), &Property::Length)
                        .ok()?
                        .is_positive(),
                );
            }
            _ => {}
        }
        if node.expr.as_reference().is_some_and(|(root, _)| node.binder(root).is_some()) {
            return match &self.flow.behind(node, &[])?[..] {
                [Producer::Absent] => Some(make::bool(false)),
                producers => producers
                    .iter()
                    .all(|producer| {
                        matches!(producer, Producer::Written(_) | Producer::Computed(_))
                    })
                    .then(|| make::bool(true)),
            };
        }
        let Some(reference) = node.reference() else {
            return matches!(node.expr.kind, ExprKind::Null | ExprKind::String(_))
                .then(|| make::bool(true));
        };
        let index = reference.rest.first().and_then(|step| match &step.kind {
            StepKind::Index(index) => self.copied(&node.child(index)).ok(),
            StepKind::LegacyIndex(index) => Some(make::count(*index as usize)),
            _ => None,
        });
        match (reference.referent, index) {
            (Referent::Block(block), Some(index)) if is_repeated(block) => {
                if node.scope.repetition(block)?.0 == Meta::ForEach {
                    let instances = make::reference(block);
                    let has_key = code!("contains(keys(_instances), _index)", instances, index);
                    return self.is_home(node).then_some(has_key);
                }
                let count = self.instances(node, block).ok()?;
                Some(if index.as_count() == Some(0) {
                    count.is_positive()
                } else {
                    self.folded(code!("_count > _index", count, index))
                })
            }
            (Referent::Block(block), None)
                if self.splatted_block(node).is_some()
                    || is_single(block) && reference.rest.len() == 1 =>
            {
                Some(make::bool(true))
            }
            (Referent::Local(_) | Referent::Variable(_), Some(index))
                if index.as_count() == Some(0) && !self.is_input(node) =>
            {
                Some(
                    self.derive_without_input(
                        &node.scope.definition(&reference, None)?,
                        &Property::Length,
                    )
                    .ok()?
                    .is_positive(),
                )
            }
            (_, _) if reference.rest.is_empty() => Some(make::bool(true)),
            _ => match node.definition().filter(|_| !self.is_input(node)) {
                Some(_)
                    if !reference
                        .rest
                        .iter()
                        .any(|step| matches!(step.kind, StepKind::Index(_))) =>
                {
                    Some(make::bool(true))
                }
                _ => matches!(self.flow.behind(node, &[])?[..], [Producer::Absent])
                    .then(|| make::bool(false)),
            },
        }
    }

    /// `lookup(map, key, default)`
    pub(super) fn looked_up(
        &self,
        node: &BoundExpr<'p>,
        [map, key, default]: [&'p Expr; 3],
        property: &Property,
    ) -> Derived {
        let (map, default) = (node.child(map), node.child(default));
        let found = self.flow.within(&map, &[step_of(key)]).filter(|_| !self.is_input(node));
        let otherwise = || self.derive(&default, property);
        let is_object = |node: &BoundExpr<'p>| {
            matches!(self.flow.resolved(node).expr.kind, ExprKind::Object(_))
        };
        let is_literal = is_object(&map)
            || matches!(self.flow.behind(&map, &[]).as_deref(), Some([Producer::Written(only)]) if is_object(only));
        match (found.as_deref(), step_of(key)) {
            (Some([Producer::Absent]), _) if is_literal => otherwise(),
            (Some([_]), PathStep::Key(_)) if is_literal => self.agreed(node, found, property),
            (Some(producers), _) => {
                let present = producers
                    .iter()
                    .filter(|producer| !matches!(producer, Producer::Absent))
                    .cloned()
                    .collect();
                let element = self.agreed(node, Some(present), property)?;
                let (map, key) = (self.copied(&map)?, self.copied(&node.child(key))?);
                Ok(code!("contains(keys(_map), _key)", map, key).choose(&element, &otherwise()?))
            }
            (None, _) => Err(unknowable(node, property)),
        }
    }
}

fn reads_input(node: &BoundExpr<'_>) -> bool {
    references_behind(node)
        .iter()
        .any(|reference| matches!(reference.referent, Referent::Variable(_)))
}

/// Whether any of these holds. One that always does makes up for those that cannot be derived.
fn any(codes: impl Iterator<Item = Derived>) -> Derived {
    let mut so_far = Ok(make::bool(false));
    for code in codes {
        match code {
            Ok(code) if code.as_bool() == Some(true) => return Ok(code),
            code => so_far = so_far.and_then(|so_far| Ok(so_far.or(&code?))),
        }
    }
    so_far
}

/// The lists in `concat(a, [""])[0]` and `element(coalescelist(a, b), 0)`.
fn lists_of_first<'p>(node: &BoundExpr<'p>) -> Option<Vec<BoundExpr<'p>>> {
    let is_zero = |index: &Expr| step_of(index) == PathStep::Key("0".into());
    let joined = match (&node.expr.kind, node.expr.arguments_of("element")) {
        (_, Some([list, index])) if is_zero(index) => list,
        (ExprKind::Traversal(list, steps), _) => match &steps[..] {
            [step] if matches!(&step.kind, StepKind::Index(index) if is_zero(index)) => list,
            _ => return None,
        },
        _ => return None,
    };
    let lists = joined.arguments_of("concat").or_else(|| joined.arguments_of("coalescelist"))?;
    (!lists.is_empty()).then(|| lists.iter().map(|list| node.child(list)).collect())
}

/// The text of a format string outside its verbs: the first stretch of it.
fn without_verbs(format: &str) -> String {
    let mut pieces = format.split('%');
    let start = pieces.next().unwrap_or_default();
    let after_verb =
        |piece: &str| piece.split_once(char::is_alphabetic).map(|(_, text)| text.to_owned());
    if start.is_empty() {
        pieces.filter_map(after_verb).find(|text| !text.is_empty()).unwrap_or_default()
    } else {
        start.to_owned()
    }
}
