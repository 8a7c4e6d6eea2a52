//! Answers a question about an apply-time value with code that a plan can evaluate.
//!
//! The answer follows from how the value is written, not from what it is for this caller, so it
//! holds for every other caller and every other set of inputs.

use std::collections::BTreeSet;

use super::companion::Companion;
use super::question::{Query, Question, literal};
use super::term::{Term, Tightness};
use crate::codemod::code::spliced;
use crate::semantic::{Flow, Fuel, PathStep, Producer};

use crate::eval::expression::evaluate_constant;
use crate::eval::value::Value;
use crate::eval::{BoundExpr, Inputs, Reference, Referent, Scope, one_line};
use crate::syntax::{BinaryOperator, Expr, ExprKind, Span, UnaryOperator, parse_expression};

/// An error is a sentence that says what is not known before apply.
pub type Derived = Result<Term, String>;

#[derive(Clone)]
pub struct Deriver<'a, 'p> {
    pub flow: Flow<'a, 'p>,
    /// Where the code will stand, which decides the names that it may use.
    pub place: BoundExpr<'p>,
}

impl<'a, 'p> Deriver<'a, 'p> {
    pub fn at(place: &BoundExpr<'p>, fuel: &'a Fuel) -> Self {
        Self { flow: Flow { stop_at: place.scope, iteration: None, fuel }, place: place.clone() }
    }

    pub fn is_home(&self, node: &BoundExpr<'p>) -> bool {
        node.scope == self.flow.stop_at
    }

    /// Where only a caller can know, this gives the module an optional input for the answer.
    pub fn answer(&self, node: &BoundExpr<'p>, question: &Question) -> Derived {
        self.derived(node, question).or_else(|why| {
            if !self.is_home(node) || uses_bound_name(node) || !reads_apply_time_input(node) {
                return Err(why);
            }
            Companion::new(node, question, self.flow.fuel).stated_by_caller()
        })
    }

    /// As [`Self::answer`], but with no input for `node` as a whole.
    pub fn derived(&self, node: &BoundExpr<'p>, question: &Question) -> Derived {
        let node = &node.unwrapped();
        let derive = || {
            let planned = planned(node, question);
            if let Some(constant) = planned.as_ref().filter(|_| is_constant(node)).and_then(literal)
            {
                return Ok(constant);
            }
            let is_known = planned.is_some_and(|answer| !answer.holds_apply_time());
            let asked =
                || Ok(self.folded(question.about(&self.copy(self.shortest(node, question))?)));
            // What a resource gives is known while it has no instances, and no longer.
            let is_best_asked = || match question {
                Question::Length => {
                    !matches!(node.expr.kind, ExprKind::For(_) | ExprKind::Tuple(_))
                }
                Question::Itself => true,
                _ => !reads_block(node),
            };
            if is_known
                && self.is_home(node)
                && is_best_asked()
                && let Ok(asked) = asked()
            {
                return Ok(asked);
            }
            self.by_form(node, question).or_else(|why| if is_known { asked() } else { Err(why) })
        };
        self.flow
            .fuel
            .step(derive)
            .unwrap_or_else(|| Err("The value is defined in too many steps to follow.".to_owned()))
    }

    fn by_form(&self, node: &BoundExpr<'p>, question: &Question) -> Derived {
        let of = |expr| self.answer(&node.child(expr), question);
        match (&node.expr.kind, node.expr.as_plain_call()) {
            (ExprKind::Conditional(parts), _) => {
                if let Some(value) =
                    null_as_empty(node, parts).filter(|_| question.is_about_emptiness())
                {
                    return self.answer(&value, &Question::NotNullOrEmpty);
                }
                let condition = self.answer(&node.child(&parts[0]), &Question::Itself)?;
                // A value that is chosen because it is set needs no second test.
                let branch = |place: usize| match Query::presence(&node.child(&parts[0])) {
                    Some(test)
                        if test.question == *question
                            && test.subject.text() == node.child(&parts[place]).text() =>
                    {
                        Ok(Term::new((place == 1) != test.negated))
                    }
                    _ => of(&parts[place]),
                };
                self.choice(&condition, || branch(1), || branch(2))
            }
            (_, Some(("try", arguments))) => self.first_valid(node, arguments, question),
            (_, Some(("lookup", [map, key, default]))) => {
                self.looked_up(node, [map, key, default], question)
            }
            (_, Some(("sensitive" | "nonsensitive", [inner]))) => of(inner),
            _ => match question {
                Question::Length => self.length(node),
                Question::Itself => self.restated(node),
                _ => self.presence(node, question),
            },
        }
    }

    /// Derives only the results that `condition` can choose.
    pub fn choice(
        &self,
        condition: &Term,
        then: impl FnOnce() -> Derived,
        otherwise: impl FnOnce() -> Derived,
    ) -> Derived {
        let unused = || Ok(Term::new("null"));
        let then = if condition.as_bool() == Some(false) { unused() } else { then() };
        let otherwise = if condition.as_bool() == Some(true) { unused() } else { otherwise() };
        Ok(condition.choose(&then?, &otherwise?))
    }

    /// A number or a condition, with its apply-time parts answered.
    fn restated(&self, node: &BoundExpr<'p>) -> Derived {
        if let Some(query) = Query::presence(node).or_else(|| Query::length(node)) {
            return Ok(query.result(self.answer(&query.subject, &query.question)?));
        }
        let of = |expr| self.answer(&node.child(expr), &Question::Itself);
        let operands = match (&node.expr.kind, node.expr.as_plain_call()) {
            (ExprKind::Unary(UnaryOperator::Not, inner), _) => return Ok(of(inner)?.not()),
            (ExprKind::Binary(BinaryOperator::And, operands), _) => {
                return Ok(of(&operands[0])?.and(&of(&operands[1])?));
            }
            (ExprKind::Binary(BinaryOperator::Or, operands), _) => {
                return Ok(of(&operands[0])?.or(&of(&operands[1])?));
            }
            (ExprKind::Binary(_, operands), _) => &operands[..],
            (_, Some(("min" | "max" | "ceil" | "floor" | "signum", arguments))) => arguments,
            _ => return self.by_sources(node, &Question::Itself),
        };
        let terms = operands.iter().map(of).collect::<Result<Vec<_>, _>>()?;
        let parts = operands.iter().zip(&terms).map(|(operand, term)| {
            (operand.span, term.at_least(Tightness::inside(&node.expr.kind)))
        });
        Ok(self.folded(Term::from_parts(spliced(node, parts.collect()), &terms)))
    }

    /// The answer for what `node` refers to.
    pub fn by_sources(&self, node: &BoundExpr<'p>, question: &Question) -> Derived {
        let is_local =
            self.is_home(node) && node.expr.as_reference().is_some_and(|(root, _)| root == "local");
        match self.flow.definition(node) {
            // An input for the whole of a local is named after the local.
            Some(definition) if is_local && input_path(&definition).is_none() => {
                self.derived(&definition, question)
            }
            _ => {
                let agreed = self.agreed(node, self.flow.behind(node, &[]), question);
                agreed.or_else(|why| self.exported(node, question).ok_or(why))
            }
        }
    }

    /// The answer for any element of the collection `node`.
    pub fn of_elements(&self, node: &BoundExpr<'p>, question: &Question) -> Derived {
        self.agreed(node, self.flow.within(node, &[PathStep::AnyElement]), question)
    }

    /// The answer that all the sources of `node` share.
    pub fn agreed(
        &self,
        node: &BoundExpr<'p>,
        sources: Option<Vec<Producer<'p>>>,
        question: &Question,
    ) -> Derived {
        let answer = |source: &Producer<'p>| match source {
            Producer::Written(written) => self.answer(written, question),
            Producer::Computed(outcome) if *question == Question::Length => {
                self.length_of_result(outcome)
            }
            Producer::Computed(outcome) => self.presence_of_result(outcome, question),
            Producer::Input(_) | Producer::Absent => Err(unknowable(node, question)),
        };
        let terms = sources.iter().flatten().map(answer).collect::<Result<Vec<_>, _>>()?;
        match &terms[..] {
            [only] => Ok(only.clone()),
            [first, rest @ ..] if rest.iter().all(|term| term.code == first.code) => {
                Ok(Term::from_parts(first.code.clone(), &terms))
            }
            _ => Err(unknowable(node, question)),
        }
    }

    /// `term`, worked out if it refers to nothing.
    pub fn folded(&self, term: Term) -> Term {
        let value = parse_expression(&term.code)
            .ok()
            .and_then(|expr| evaluate_constant(&expr, &self.place.scope.plan.context).ok());
        let has_reference = parse_expression(&term.code)
            .is_ok_and(|expr| !Reference::all_in(self.place.module(), &expr).is_empty());
        match value.as_ref().filter(|_| !has_reference).and_then(literal) {
            Some(constant) => Term::from_parts(constant.code, [&term]),
            None => term,
        }
    }
}

/// The `x` in `x == null ? "" : x`.
fn null_as_empty<'p>(node: &BoundExpr<'p>, parts: &'p [Expr; 3]) -> Option<BoundExpr<'p>> {
    let test = Query::presence(&node.child(&parts[0]))
        .filter(|test| test.question == Question::NotNull)?;
    let (value, none) = if test.negated { (&parts[2], &parts[1]) } else { (&parts[1], &parts[2]) };
    (none.as_str() == Some("") && node.child(value).text() == test.subject.text())
        .then_some(test.subject)
}

/// The answer as the plan has it for this caller.
pub fn planned(node: &BoundExpr<'_>, question: &Question) -> Option<Value> {
    question.of(&node.value().ok()?, &node.scope.plan.context)
}

pub fn is_planned(node: &BoundExpr<'_>, question: &Question) -> bool {
    planned(node, question).is_some_and(|answer| !answer.holds_apply_time())
}

pub fn is_constant(node: &BoundExpr<'_>) -> bool {
    Reference::all_in(node.module(), node.expr).is_empty()
}

pub fn unknowable(node: &BoundExpr<'_>, question: &Question) -> String {
    unknowable_named(&one_line(node.text()), question)
}

pub fn unknowable_named(name: &str, question: &Question) -> String {
    let what = match question {
        Question::Length => format!("how many members `{name}` has"),
        Question::NotEmpty => format!("whether `{name}` is empty"),
        Question::Itself => format!("the value of `{name}`"),
        _ => format!("whether `{name}` is set"),
    };
    format!("Nothing that is known when planning tells {what}.")
}

/// Where the name `root` stands that the reference `used` starts with.
pub fn name_span(used: &Expr, root: &str) -> Span {
    Span::new(used.span.start, used.span.start + root.len() as u32)
}

pub fn is_bound(node: &BoundExpr<'_>, root: &str) -> bool {
    matches!(root, "each" | "count") || node.binder(root).is_some()
}

/// Whether it uses `each`, `count` or a variable of a `for` around it.
pub fn uses_bound_name(node: &BoundExpr<'_>) -> bool {
    let mut found = false;
    node.expr.free_references(&mut |_, root, _| found |= is_bound(node, root));
    found
}

/// The references in `node` and in the locals behind it.
pub fn reached<'p>(node: &BoundExpr<'p>) -> Vec<Reference<'p>> {
    let (module, mut seen) = (node.module(), BTreeSet::new());
    let mut found = Reference::all_in(module, node.expr);
    let mut next = 0;
    while let Some(reference) = found.get(next) {
        if let Referent::Local(name) = reference.referent
            && let Some(local) = module.local(name).filter(|_| seen.insert(name))
        {
            found.extend(Reference::all_in(module, local.value()));
        }
        next += 1;
    }
    found
}

fn reads_block(node: &BoundExpr<'_>) -> bool {
    reached(node).iter().any(
        |reference| matches!(reference.referent, Referent::Block(block) if block.kind() != "data"),
    )
}

/// Whether anything calls the module, or might.
pub fn takes_inputs(scope: Scope<'_>) -> bool {
    scope.caller().is_some() || scope.plan.world.inputs == Inputs::Hypothetical
}

pub fn reads_apply_time_input(node: &BoundExpr<'_>) -> bool {
    reached(node).iter().any(|reference| match reference.referent {
        Referent::Variable(name) => {
            node.scope.variable(name).is_ok_and(|value| value.holds_apply_time())
        }
        _ => false,
    })
}

/// The variable and the attributes that `node` reads, where it does no more than that.
pub fn input_path(node: &BoundExpr<'_>) -> Option<Vec<String>> {
    let part = |expr| input_path(&node.child(expr));
    match node.expr.as_plain_call() {
        Some(("lookup", [map, key, ..])) => {
            Some([part(map)?, vec![key.as_str()?.to_owned()]].concat())
        }
        Some(("try" | "coalesce", [first, rest @ ..]))
            if rest.iter().all(|other| is_constant(&node.child(other))) =>
        {
            part(first)
        }
        Some(("tostring" | "trimspace" | "tolist" | "sort", [only])) => part(only),
        _ => match node.expr.unwrapped().as_reference()? {
            ("var", steps) => Some(
                steps.iter().filter_map(crate::eval::step_name).map(ToString::to_string).collect(),
            ),
            _ => None,
        },
    }
}
