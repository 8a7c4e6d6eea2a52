//! Writes a `try` or `can` as code that has the same result and keeps what is known of it.
//!
//! A plain conditional will seldom do: it converts both results to one type, or fails to.

use super::traversal::Traversal;
use crate::eval::{BoundExpr, one_line};
use crate::rewrite::{Code, code, make};
use crate::semantic::{Fuel, Functions, StaticType};
use crate::syntax::ExprKind;
use crate::workspace::Version;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Idiomatic,
    /// Leaves it to `can` whether an attempt succeeds, where the source does not tell.
    General,
}

/// An *attempt* is an argument of `try` or `can`.
pub struct Rewriter<'a, 'p> {
    pub call: &'a BoundExpr<'p>,
    pub style: Style,
    /// Some root runs a version in which `try` and `can` are unknown if they refer to any unknown.
    pub is_before_1_6: bool,
    fuel: Fuel,
}

impl<'a, 'p> Rewriter<'a, 'p> {
    pub fn new(call: &'a BoundExpr<'p>, style: Style) -> Self {
        let is_before_1_6 = call.scope.plan.deployment.root.version < Version::new(1, 6, 0);
        Self { call, style, is_before_1_6, fuel: Fuel::default() }
    }

    pub fn rewrite(&self) -> Option<Code> {
        let (function, arguments) = self.call.expr.as_plain_call()?;
        let attempts: Vec<_> = arguments.iter().map(|it| self.call.child(it).unwrapped()).collect();
        match (function, &attempts[..]) {
            ("can", [attempt]) => self.succeeds(attempt),
            _ => self.first_of(&attempts),
        }
    }

    pub fn type_of(&self, node: &BoundExpr<'p>) -> StaticType {
        StaticType::of(node, &self.fuel)
    }

    pub fn traversal(&self, attempt: &BoundExpr<'p>) -> Traversal<'p> {
        Traversal::of(attempt, &self.fuel)
    }

    fn first_of(&self, attempts: &[BoundExpr<'p>]) -> Option<Code> {
        let reached = attempts.iter().position(|attempt| self.traversal(attempt).is_infallible);
        let attempts = &attempts[..reached.map_or(attempts.len(), |last| last + 1)];
        let (last, earlier) = attempts.split_last()?;
        let Some(fallback) = self.type_of(last).is_infallible.then(|| Code::of(last)) else {
            return self.merged(attempts, None).or_else(|| self.as_list(attempts)).or_else(|| {
                if self.call.scope.is_ahead_of_need() {
                    return None;
                }
                // The last attempt may not be evaluated early, and must still fail when all do. A
                // tuple among the arguments keeps `concat` from converting the others.
                let options = attempts.iter().map(|attempt| self.option(attempt));
                Some(first_in(options.chain([Some(code!("[]"))]).collect::<Option<_>>()?))
            });
        };
        let short = self.merged(earlier, Some(&fallback)).or_else(|| self.as_list(attempts));
        short.or_else(|| self.or_else(earlier, fallback))
    }

    /// `try(a.x, b.x, default)` as one `merge`, in which the later argument wins.
    fn merged(&self, attempts: &[BoundExpr<'p>], default: Option<&Code>) -> Option<Code> {
        let traversals: Vec<_> = attempts.iter().rev().map(|it| self.traversal(it)).collect();
        let name = traversals.get(1)?.steps.first()?.step.attribute()?;
        let fits = |it: &Traversal<'_>| {
            it.start_type.is_infallible
                && it.start_type.is_mapping()
                && matches!(&it.steps[..], [only] if only.step.attribute() == Some(name))
        };
        let defaults = default.map(|default| make::object([(make::string(name), default.clone())]));
        let mappings = defaults.into_iter().chain(traversals.iter().map(|it| it.start.clone()));
        traversals.iter().all(fits).then(|| make::call("merge", mappings).attribute(name))
    }

    /// `try(tolist(x), [x])`, which a splat does too, for any `x` but null.
    fn as_list(&self, attempts: &[BoundExpr<'p>]) -> Option<Code> {
        let [converted, wrapped] = attempts else { return None };
        let [value] = converted.expr.arguments_of("tolist")? else { return None };
        let value = converted.child(value);
        let is_present = !self.type_of(&value).is_nullable || value.scope.caller().is_none();
        let value = Code::of(&value);
        (self.style == Style::Idiomatic
            && is_present
            && Code::of(wrapped) == code!("[_value]", value))
        .then(|| code!("tolist(_value[*])", value))
    }

    /// The first of `attempts` that succeeds, or else `fallback`.
    fn or_else(&self, attempts: &[BoundExpr<'p>], mut fallback: Code) -> Option<Code> {
        // The lists that `fallback` is the first element of, so that one `concat` takes them all.
        let mut options = Vec::new();
        for attempt in attempts.iter().rev() {
            let is_single =
                matches!(&attempt.expr.kind, ExprKind::Tuple(items) if items.len() == 1);
            let keeps_type = fallback == make::null() || (is_single && fallback == code!("[]"));
            if let Some(read) = self.read(&self.traversal(attempt), &fallback) {
                (fallback, options) = (read, Vec::new());
            } else if keeps_type && !is_all_or_nothing(attempt) {
                fallback =
                    make::conditional(&self.succeeds(attempt)?, &Code::of(attempt), &fallback);
            } else {
                if options.is_empty() {
                    options.push(make::tuple([fallback]));
                }
                options.insert(0, self.option(attempt)?);
                fallback = first_in(options.clone());
            }
        }
        Some(fallback)
    }

    /// A list of the attempt's result, which is empty if it fails.
    fn option(&self, attempt: &BoundExpr<'p>) -> Option<Code> {
        let result = Code::of(attempt);
        if !is_all_or_nothing(attempt) {
            return Some(code!("_test ? [_result] : []", test = self.succeeds(attempt)?, result));
        }
        let option = code!("try([_result], [])", result);
        if !self.is_before_1_6 {
            return Some(option);
        }
        let call = attempt.expr.as_call().filter(|call| Functions::Decode.include(&call.name))?;
        let encoded = attempt.child(call.arguments.first()?);
        let risk = format!(
            "The test of whether `{}` is a string is sensitive if any part of it is.",
            one_line(encoded.text())
        );
        self.type_of(&encoded).is_infallible.then(|| {
            code!(r#"_it == format("%v", _it) ? _option : []"#, it = Code::of(&encoded), option)
                .at_risk(risk)
        })
    }
}

fn first_in(lists: Vec<Code>) -> Code {
    make::call("concat", lists).index(&make::count(0))
}

/// Whether a `try` around it loses nothing.
fn is_all_or_nothing(attempt: &BoundExpr<'_>) -> bool {
    attempt.expr.as_call().is_some_and(|call| Functions::AllOrNothing.include(&call.name))
}
