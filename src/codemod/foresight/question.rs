//! What a `count` or `for_each` wants to know of a value, and the ways that people ask it.

use smol_str::SmolStr;

use super::term::{Term, Tightness};
use crate::eval::expression::{Context, call};
use crate::eval::value::Value;
use crate::eval::{BoundExpr, Referent};
use crate::syntax::{BinaryOperator, Expr, ExprKind, UnaryOperator, quote};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Question {
    /// `x != null`
    NotNull,
    /// `x != ""`, or another text that stands for none.
    IsNot(SmolStr),
    /// `x != null && x != ""`
    NotNullOrEmpty,
    /// `length(x) > 0`
    NotEmpty,
    /// `length(x)`
    Length,
    /// `x`, which is a number or a condition.
    Itself,
}

/// A question and the value that it is about.
#[derive(Clone)]
pub struct Query<'p> {
    pub subject: BoundExpr<'p>,
    pub question: Question,
    /// The code holds when the answer is no.
    pub negated: bool,
    /// The code gives 1 for yes and 0 for no.
    pub as_number: bool,
}

impl Question {
    pub fn is_about_emptiness(&self) -> bool {
        matches!(self, Self::NotNullOrEmpty | Self::NotEmpty) || *self == Self::IsNot("".into())
    }

    /// The question as code about `subject`.
    pub fn about(&self, subject: &Term) -> Term {
        let (code, operand) = (&subject.code, subject.at_least(Tightness::Sum));
        let asked = match self {
            Self::NotNull => format!("{operand} != null"),
            Self::IsNot(none) => format!("{operand} != {}", quote(none)),
            Self::NotNullOrEmpty => format!("{operand} != null && {operand} != \"\""),
            Self::NotEmpty => format!("length({code}) > 0"),
            Self::Length => format!("length({code})"),
            Self::Itself => code.clone(),
        };
        Term::from_parts(asked, [subject])
    }

    /// The answer as a plan has it. Nothing where asking is an error.
    pub fn of(&self, value: &Value, context: &Context) -> Option<Value> {
        let differs = |other: Value| {
            let equal = value.equals(&other, context);
            equal.as_bool().map_or(equal, |equal| Value::bool(!equal))
        };
        let length = || call("length", vec![value.clone()], context).ok();
        Some(match self {
            Self::NotNull => differs(Value::null()),
            Self::IsNot(none) => differs(Value::string(none.clone())),
            Self::NotNullOrEmpty => match differs(Value::null()) {
                not_null if not_null.as_bool() == Some(true) => differs(Value::string("")),
                other => other,
            },
            Self::NotEmpty => length().map(|length| {
                length.as_number().map_or(length, |length| Value::bool(length > 0.0))
            })?,
            Self::Length => length()?,
            Self::Itself => value.clone(),
        })
    }
}

/// A number or a truth as code.
pub fn literal(value: &Value) -> Option<Term> {
    value.as_bool().map(Term::new).or_else(|| value.as_number().map(Term::new))
}

impl<'p> Query<'p> {
    /// `node` as a call of `length`.
    pub fn length(node: &BoundExpr<'p>) -> Option<Self> {
        let [subject] = node.expr.arguments_of("length")? else { return None };
        Some(Self::new(node, subject, Question::Length, false))
    }

    /// `node` as a test of whether a value is set.
    pub fn presence(node: &BoundExpr<'p>) -> Option<Self> {
        match &node.expr.unwrapped().kind {
            ExprKind::Unary(UnaryOperator::Not, inner) => Self::presence(&node.child(inner))
                .map(|query| Self { negated: !query.negated, ..query }),
            ExprKind::Binary(operator @ (BinaryOperator::And | BinaryOperator::Or), operands) => {
                let [first, second] =
                    operands.each_ref().map(|operand| Self::presence(&node.child(operand)));
                first?.together_with(&second?, *operator == BinaryOperator::Or)
            }
            ExprKind::Call(_) => Self::by_function(node),
            ExprKind::Binary(operator, operands) => {
                let [left, right] = &**operands;
                Self::compared(node, left, *operator, right)
                    .or_else(|| Self::compared(node, right, mirrored(*operator), left))
            }
            _ => None,
        }
    }

    pub fn new(node: &BoundExpr<'p>, subject: &'p Expr, question: Question, negated: bool) -> Self {
        Self { subject: node.child(subject.unwrapped()), question, negated, as_number: false }
    }

    fn by_function(node: &BoundExpr<'p>) -> Option<Self> {
        let one_or_none = |subject, question| Self {
            as_number: true,
            ..Self::new(node, subject, question, false)
        };
        match node.expr.as_plain_call()? {
            ("signum", [length]) => {
                Some(one_or_none(length.arguments_of("length")?.first()?, Question::NotEmpty))
            }
            ("length", [list]) => {
                Some(one_or_none(only_compacted(list)?, Question::NotNullOrEmpty))
            }
            ("contains", [Expr { kind: ExprKind::Tuple(nones), .. }, subject]) => {
                let has = |is_it: fn(&Expr) -> bool| nones.len() == 2 && nones.iter().any(is_it);
                let is_test = has(|none| matches!(none.kind, ExprKind::Null))
                    && has(|none| none.as_str() == Some(""));
                is_test.then(|| Self::new(node, subject, Question::NotNullOrEmpty, true))
            }
            _ => None,
        }
    }

    fn compared(
        node: &BoundExpr<'p>,
        value: &'p Expr,
        operator: BinaryOperator,
        with: &Expr,
    ) -> Option<Self> {
        use BinaryOperator::*;
        let (question, subject, negated) = match (&with.unwrapped().kind, operator) {
            (ExprKind::Null, Equal | NotEqual) => (Question::NotNull, value, operator == Equal),
            (ExprKind::String(text), Equal | NotEqual)
                if stands_for_none(text, &node.child(value)) =>
            {
                (Question::IsNot(text.clone()), value, operator == Equal)
            }
            (ExprKind::Number(number), _) => {
                let [subject] = value.arguments_of("length")? else { return None };
                let negated = match (operator, *number) {
                    (Greater | NotEqual, 0.0) | (GreaterOrEqual, 1.0) => false,
                    (Equal | LessOrEqual, 0.0) | (Less, 1.0) => true,
                    _ => return None,
                };
                match only_compacted(subject) {
                    Some(only) => (Question::NotNullOrEmpty, only, negated),
                    None => (Question::NotEmpty, subject, negated),
                }
            }
            _ => return None,
        };
        Some(Self::new(node, subject, question, negated))
    }

    /// `x != null && x != ""` and its negation are one test.
    fn together_with(self, other: &Self, negated: bool) -> Option<Self> {
        let asks = |question: Question| self.question == question || other.question == question;
        let is_one = self.subject.text() == other.subject.text()
            && [self.negated, other.negated] == [negated; 2];
        (is_one && asks(Question::NotNull) && asks(Question::IsNot("".into())))
            .then_some(Self { question: Question::NotNullOrEmpty, ..self })
    }

    /// What the code that asks it gives, from the answer to its question.
    pub fn result(&self, answer: Term) -> Term {
        match (self.negated, self.as_number) {
            (true, _) => answer.not(),
            (_, true) => answer.choose(&Term::new(1), &Term::new(0)),
            _ => answer,
        }
    }
}

/// The `x` in `compact([x])`.
fn only_compacted(list: &Expr) -> Option<&Expr> {
    match &list.arguments_of("compact")?.first()?.unwrapped().kind {
        ExprKind::Tuple(items) if items.len() == 1 => items.first(),
        _ => None,
    }
}

/// Whether `text` is what `value` holds when it is not set: nothing, or its default or fallback.
fn stands_for_none(text: &str, value: &BoundExpr<'_>) -> bool {
    let default = match value.reference().map(|reference| reference.referent) {
        Some(Referent::Variable(name)) => {
            let variable = value.module().declaration("variable", &[name]);
            let is_word_for_none = ["none", "null", "unset", "disabled", "false", "-"]
                .contains(&&*text.to_lowercase());
            variable
                .filter(|_| is_word_for_none)
                .and_then(|variable| Some(variable.argument("default")?.value()))
        }
        _ => ["coalesce", "lookup", "try"]
            .iter()
            .find_map(|name| value.expr.arguments_of(name)?.last()),
    };
    text.is_empty() || default.and_then(Expr::as_str) == Some(text)
}

fn mirrored(operator: BinaryOperator) -> BinaryOperator {
    use BinaryOperator::*;
    match operator {
        Less => Greater,
        LessOrEqual => GreaterOrEqual,
        Greater => Less,
        GreaterOrEqual => LessOrEqual,
        other => other,
    }
}
