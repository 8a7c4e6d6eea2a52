//! Whether a value is set, from the way that it is written.

use super::derive::{Derived, Deriver, input_path, reached, unknowable, unknowable_named};
use super::question::{Question, literal};
use super::term::{Term, Tightness};
use crate::eval::value::Value;
use crate::eval::{BoundExpr, Meta, Referent, is_repeated};
use crate::semantic::{Computed, PathStep, Producer, is_sequence, step_of};
use crate::syntax::{Expr, ExprKind, StepKind, TemplatePart};

/// Their result is text that is never empty.
const NEVER_EMPTY: &[&str] = &[
    "base64sha256",
    "base64sha512",
    "bcrypt",
    "cidrhost",
    "cidrsubnet",
    "jsonencode",
    "md5",
    "sha1",
    "sha256",
    "sha512",
    "timestamp",
    "uuid",
    "uuidv5",
    "yamlencode",
];
/// Their result is empty exactly when their argument is.
const AS_EMPTY: &[&str] = &[
    "base64encode",
    "distinct",
    "keys",
    "lower",
    "reverse",
    "sort",
    "title",
    "tolist",
    "tomap",
    "toset",
    "tostring",
    "trimspace",
    "upper",
    "urlencode",
    "values",
];
/// They fail rather than give null.
const NEVER_NULL: &[&str] = &[
    "coalesce",
    "coalescelist",
    "compact",
    "concat",
    "distinct",
    "flatten",
    "format",
    "formatlist",
    "join",
    "merge",
    "replace",
    "setunion",
    "slice",
    "split",
    "substr",
    "templatefile",
    "trim",
    "trimprefix",
    "trimsuffix",
];

impl<'p> Deriver<'_, 'p> {
    pub(super) fn presence(&self, node: &BoundExpr<'p>, question: &Question) -> Derived {
        let of = |expr, question| self.answer(&node.child(expr), question);
        let is_about_null = *question == Question::NotNull;
        let is_text_of_its_own = |text: &str| {
            !matches!(question, Question::IsNot(none) if none.contains(text)) && !text.is_empty()
        };
        match (&node.expr.kind, node.expr.as_plain_call()) {
            (
                ExprKind::Template(_) | ExprKind::Tuple(_) | ExprKind::Object(_) | ExprKind::For(_),
                _,
            ) if is_about_null => Ok(Term::new(true)),
            (ExprKind::Template(parts), _) => {
                let is_filled = |part: &'p TemplatePart| match part {
                    TemplatePart::Literal(text) => Ok(Term::new(is_text_of_its_own(text))),
                    TemplatePart::Interpolation(expr) => self.derived(&node.child(expr), question),
                    _ => Err(unknowable(node, question)),
                };
                any(parts.iter().map(is_filled))
            }
            (_, Some((function, _)))
                if NEVER_EMPTY.contains(&function)
                    || (is_about_null && NEVER_NULL.contains(&function)) =>
            {
                Ok(Term::new(true))
            }
            (_, Some((function, [inner])))
                if AS_EMPTY.contains(&function) && !self.is_input(node) =>
            {
                of(inner, question)
            }
            (_, Some(("format", [format, ..])))
                if format
                    .as_str()
                    .is_some_and(|format| is_text_of_its_own(&without_verbs(format))) =>
            {
                Ok(Term::new(true))
            }
            (_, Some(("coalesce", [values @ .., last]))) => match (question, last.as_str()) {
                // An input may itself be the fallback.
                (Question::IsNot(none), Some(fallback))
                    if none == fallback
                        && !none.is_empty()
                        && self.is_home(node)
                        && reads_input(node) =>
                {
                    Err(unknowable(node, question))
                }
                (Question::IsNot(none), Some(fallback)) if none == fallback => {
                    any(values.iter().map(|value| of(value, &Question::NotNullOrEmpty)))
                }
                _ if is_sequence(node) => Err(unknowable(node, question)),
                _ => Ok(Term::new(true)),
            },
            (_, Some(("replace", [text, _, with])))
                if with.as_str().is_some_and(|with| !with.is_empty() && !with.contains('$')) =>
            {
                of(text, question)
            }
            (_, Some(("substr", [text, start, length])))
                if matches!(
                    (&start.kind, &length.kind),
                    (ExprKind::Number(0.0), ExprKind::Number(1.0..))
                ) =>
            {
                of(text, question)
            }
            (_, Some(("one", [list]))) => {
                self.first_element(&[node.child(list)], Some(Value::null()), question)
            }
            (_, Some(("join", [_, list]))) => {
                let list = node.child(list);
                match self.of_elements(&list, question)? {
                    filled if filled.as_bool() == Some(true) => {
                        self.first_element(&[list], Some(Value::string("")), question)
                    }
                    _ => Err(unknowable(node, question)),
                }
            }
            _ if let Some(lists) = lists_of_first(node) => {
                self.first_element(&lists, None, question)
            }
            _ if *question == Question::NotEmpty => {
                let counted = || Ok(self.derived(node, &Question::Length)?.is_positive());
                if node.expr.as_reference().is_some() {
                    self.by_sources(node, question)
                        .or_else(|why| counted().map_err(|_: String| why))
                } else {
                    self.counted_is_positive(node).or_else(|_| counted())
                }
            }
            _ => self.by_sources(node, question),
        }
    }

    /// `length(compact([a, b])) > 0` is about each of them, and needs no count.
    fn counted_is_positive(&self, node: &BoundExpr<'p>) -> Derived {
        match node.expr.as_plain_call() {
            Some(("compact", [list])) if let ExprKind::Tuple(items) = &list.unwrapped().kind => {
                any(items
                    .iter()
                    .map(|item| self.answer(&node.child(item), &Question::NotNullOrEmpty)))
            }
            Some(("concat" | "setunion" | "merge", lists)) => {
                any(lists.iter().map(|list| self.answer(&node.child(list), &Question::NotEmpty)))
            }
            _ => self.by_sources(node, &Question::NotEmpty),
        }
    }

    fn is_input(&self, node: &BoundExpr<'p>) -> bool {
        self.is_home(node) && input_path(node).is_some()
    }

    pub(super) fn presence_of_result(
        &self,
        outcome: &Computed<'p>,
        question: &Question,
    ) -> Derived {
        let name = outcome.name();
        match question {
            Question::Itself => Err(unknowable_named(&name, question)),
            _ if outcome.is_always_set() => Ok(Term::new(true)),
            Question::NotNull if outcome.size().is_some() => Ok(Term::new(true)),
            Question::NotEmpty if outcome.size().is_some() => {
                Ok(self.length_of_result(outcome)?.is_positive())
            }
            // A list may well be empty, and a data source is often read to learn whether something exists.
            _ if outcome.block.kind() == "data"
                || (*question == Question::NotEmpty && name.ends_with('s')) =>
            {
                Err(unknowable_named(&name, question))
            }
            _ => Ok(Term::new(true)
                .at_risk(format!("It takes `{name}` to be always set, which tffix cannot check."))),
        }
    }

    /// The answer for the first element of the first of `lists` that has any, or else for `fallback`.
    fn first_element(
        &self,
        lists: &[BoundExpr<'p>],
        fallback: Option<Value>,
        question: &Question,
    ) -> Derived {
        let (list, rest) = lists.split_first().ok_or_else(String::new)?;
        let element = || match list.element("0") {
            Some(first) => self.answer(&first, question),
            None => self.of_elements(list, question),
        };
        let otherwise = || match &fallback {
            Some(fallback) => {
                let answer = question.of(fallback, &list.scope.plan.context);
                answer.as_ref().and_then(literal).ok_or_else(|| unknowable(list, question))
            }
            None => self.first_element(rest, None, question),
        };
        if rest.is_empty() && fallback.is_none() {
            return element();
        }
        self.choice(&self.derived(list, &Question::Length)?.is_positive(), element, otherwise)
    }

    /// `try(...)`
    pub(super) fn first_valid(
        &self,
        node: &BoundExpr<'p>,
        arguments: &'p [Expr],
        question: &Question,
    ) -> Derived {
        match arguments {
            _ if self.is_input(node) => Err(unknowable(node, question)),
            [] => Err(unknowable(node, question)),
            [last] => self.answer(&node.child(last), question),
            [first, rest @ ..] => {
                let first = node.child(first.unwrapped());
                let is_valid = self.is_valid(&first).ok_or_else(|| unknowable(node, question))?;
                self.choice(
                    &is_valid,
                    || self.answer(&first, question),
                    || self.first_valid(node, rest, question),
                )
            }
        }
    }

    /// The condition on which `node` can be evaluated.
    fn is_valid(&self, node: &BoundExpr<'p>) -> Option<Term> {
        match node.expr.as_plain_call() {
            Some(("coalesce", values)) => {
                return any(values
                    .iter()
                    .map(|value| self.answer(&node.child(value), &Question::NotNullOrEmpty)))
                .ok();
            }
            Some((
                "one" | "join" | "tolist" | "toset" | "compact" | "distinct" | "length",
                [.., last],
            )) => return self.is_valid(&node.child(last.unwrapped())),
            Some(("element", [list, _])) => {
                return Some(
                    self.derived(&node.child(list), &Question::Length).ok()?.is_positive(),
                );
            }
            _ => {}
        }
        if node.expr.as_reference().is_some_and(|(root, _)| node.binder(root).is_some()) {
            return match &self.flow.behind(node, &[])?[..] {
                [Producer::Absent] => Some(Term::new(false)),
                sources => sources
                    .iter()
                    .all(|source| matches!(source, Producer::Written(_) | Producer::Computed(_)))
                    .then(|| Term::new(true)),
            };
        }
        let Some(reference) = node.reference() else {
            return matches!(node.expr.kind, ExprKind::Null | ExprKind::String(_))
                .then(|| Term::new(true));
        };
        let index = reference.rest.first().and_then(|step| match &step.kind {
            StepKind::Index(index) => self.copied(&node.child(index)).ok(),
            StepKind::LegacyIndex(index) => Some(Term::new(index)),
            _ => None,
        });
        match (reference.referent, index) {
            (Referent::Block(block), Some(index)) if is_repeated(block) => {
                if node.scope.repetition(block)?.0 == Meta::ForEach {
                    let has_key = format!("contains(keys({}), {})", block.address(), index.code);
                    return self.is_home(node).then(|| Term::new(has_key));
                }
                let count = self.instances(node, block).ok()?;
                let beyond = format!(
                    "{} > {}",
                    count.at_least(Tightness::Sum),
                    index.at_least(Tightness::Sum)
                );
                Some(if index.as_count() == Some(0) {
                    count.is_positive()
                } else {
                    self.folded(Term::from_parts(beyond, [&count]))
                })
            }
            (Referent::Block(block), None)
                if self.splatted_block(node).is_some()
                    || !is_repeated(block) && reference.rest.len() == 1 =>
            {
                Some(Term::new(true))
            }
            (Referent::Local(_) | Referent::Variable(_), Some(index))
                if index.as_count() == Some(0) && !self.is_input(node) =>
            {
                Some(
                    self.derived(&node.scope.definition(&reference, None)?, &Question::Length)
                        .ok()?
                        .is_positive(),
                )
            }
            (_, _) if reference.rest.is_empty() => Some(Term::new(true)),
            _ => match node.definition().filter(|_| !self.is_input(node)) {
                Some(_)
                    if !reference
                        .rest
                        .iter()
                        .any(|step| matches!(step.kind, StepKind::Index(_))) =>
                {
                    Some(Term::new(true))
                }
                _ => matches!(self.flow.behind(node, &[])?[..], [Producer::Absent])
                    .then(|| Term::new(false)),
            },
        }
    }

    /// `lookup(map, key, default)`
    pub(super) fn looked_up(
        &self,
        node: &BoundExpr<'p>,
        [map, key, default]: [&'p Expr; 3],
        question: &Question,
    ) -> Derived {
        let (map, default) = (node.child(map), node.child(default));
        let found = self.flow.within(&map, &[step_of(key)]).filter(|_| !self.is_input(node));
        let otherwise = || self.answer(&default, question);
        let is_object = |node: &BoundExpr<'p>| {
            matches!(self.flow.resolved(node).expr.kind, ExprKind::Object(_))
        };
        let is_literal = is_object(&map)
            || matches!(self.flow.behind(&map, &[]).as_deref(), Some([Producer::Written(only)]) if is_object(only));
        match (found.as_deref(), step_of(key)) {
            (Some([Producer::Absent]), _) if is_literal => otherwise(),
            (Some([_]), PathStep::Key(_)) if is_literal => self.agreed(node, found, question),
            (Some(sources), _) => {
                let present = sources
                    .iter()
                    .filter(|source| !matches!(source, Producer::Absent))
                    .cloned()
                    .collect();
                let element = self.agreed(node, Some(present), question)?;
                let has_key = format!(
                    "contains(keys({}), {})",
                    self.copied(&map)?.code,
                    self.copied(&node.child(key))?.code
                );
                Ok(Term::new(has_key).choose(&element, &otherwise()?))
            }
            (None, _) => Err(unknowable(node, question)),
        }
    }
}

fn reads_input(node: &BoundExpr<'_>) -> bool {
    reached(node).iter().any(|reference| matches!(reference.referent, Referent::Variable(_)))
}

/// Whether any of these holds. One that always does makes up for those that cannot be derived.
fn any(terms: impl Iterator<Item = Derived>) -> Derived {
    let mut so_far = Ok(Term::new(false));
    for term in terms {
        match term {
            Ok(term) if term.as_bool() == Some(true) => return Ok(term),
            term => so_far = so_far.and_then(|so_far| Ok(so_far.or(&term?))),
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
