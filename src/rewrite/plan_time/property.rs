//! What a `count` or `for_each` wants to know of a value, and the ways that people write it.

use smol_str::SmolStr;

use crate::eval::expression::{Context, call};
use crate::eval::value::Value;
use crate::eval::{BoundExpr, Referent};
use crate::rewrite::code::{Code, code, make};
use crate::syntax::{BinaryOperator, Expr, ExprKind, UnaryOperator};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Property {
    /// `x != null`
    NotNull,
    /// `x != ""`, or another string that stands for none.
    IsNot(SmolStr),
    /// `x != null && x != ""`
    NotNullOrEmpty,
    /// `length(x) > 0`
    NotEmpty,
    /// `x != null && length(x) > 0`
    NotNullAndNotEmpty,
    /// `length(x)`
    Length,
    /// `x`, which is a number or a condition.
    Itself,
}

/// Code that asks for a property of a value.
#[derive(Clone)]
pub struct PropertyTest<'p> {
    pub subject: BoundExpr<'p>,
    pub property: Property,
    /// The code holds when the value lacks the property.
    pub negated: bool,
    /// The code gives 1 for yes and 0 for no.
    as_number: bool,
}

impl Property {
    pub fn is_about_emptiness(&self) -> bool {
        matches!(self, Self::NotNullOrEmpty | Self::NotEmpty) || *self == Self::IsNot("".into())
    }

    /// The property of `x`, as code.
    pub fn about(&self, x: &Code) -> Code {
        match self {
            Self::NotNull => code!("_x != null", x),
            Self::IsNot(none) => code!("_x != _none", x, none = make::string(none)),
            Self::NotNullOrEmpty => code!(r#"_x != null && _x != """#, x),
            Self::NotEmpty => code!("length(_x) > 0", x),
            Self::NotNullAndNotEmpty => code!("_x != null && length(_x) > 0", x),
            Self::Length => code!("length(_x)", x),
            Self::Itself => x.clone(),
        }
    }

    /// The property as a plan has it. Nothing where asking is an error.
    pub fn of(&self, value: &Value, context: &Context) -> Option<Value> {
        let differs = |other: Value| {
            let equal = value.equals(&other, context);
            equal.as_bool().map_or(equal, |equal| Value::bool(!equal))
        };
        let length = || call("length", vec![value.clone()], context).ok();
        let if_not_null = |then: Self| match differs(Value::null()) {
            not_null if not_null.as_bool() == Some(true) => then.of(value, context),
            other => Some(other),
        };
        Some(match self {
            Self::NotNull => differs(Value::null()),
            Self::IsNot(none) => differs(Value::string(none.clone())),
            Self::NotNullOrEmpty => if_not_null(Self::IsNot("".into()))?,
            Self::NotNullAndNotEmpty => if_not_null(Self::NotEmpty)?,
            Self::NotEmpty => length().map(|length| {
                length.as_number().map_or(length, |length| Value::bool(length > 0.0))
            })?,
            Self::Length => length()?,
            Self::Itself => value.clone(),
        })
    }
}

impl<'p> PropertyTest<'p> {
    pub fn new(node: &BoundExpr<'p>, subject: &'p Expr, property: Property, negated: bool) -> Self {
        Self { subject: node.child(subject.unwrapped()), property, negated, as_number: false }
    }

    /// `node` as a call of `length`.
    pub fn length(node: &BoundExpr<'p>) -> Option<Self> {
        let [subject] = node.expr.arguments_of("length")? else { return None };
        Some(Self::new(node, subject, Property::Length, false))
    }

    /// `{ for index, element in list : index => ... }`, whose keys need only the list's length.
    pub fn indexes(node: &BoundExpr<'p>) -> Option<Self> {
        let ExprKind::For(each) = &node.expr.kind else { return None };
        let mut deciding = [each.key.as_ref()?].into_iter().chain(&each.condition);
        (each.clause.key_name.is_some() && !deciding.any(|it| it.uses_name(&each.clause.value_name)))
            .then(|| Self::new(node, &each.clause.collection, Property::Length, false))
    }

    /// `node` as a test of whether a value is set.
    pub fn presence(node: &BoundExpr<'p>) -> Option<Self> {
        match &node.expr.unwrapped().kind {
            ExprKind::Unary(UnaryOperator::Not, inner) => Self::presence(&node.child(inner))
                .map(|test| Self { negated: !test.negated, ..test }),
            ExprKind::Binary(operator @ (BinaryOperator::And | BinaryOperator::Or), operands) => {
                let [first, second] = operands.each_ref().map(|it| Self::presence(&node.child(it)));
                first?.joined_with(&second?, *operator)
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

    /// As [`Self::presence`], joined with its other half where that is elsewhere in the same chain
    /// of `&&` or `||`. Also gives the operands that make the test, first one first.
    pub fn presence_in_chain(node: &BoundExpr<'p>) -> Option<(Self, Vec<&'p Expr>)> {
        let own = Self::presence(node)?;
        let operator = if own.negated { BinaryOperator::Or } else { BinaryOperator::And };
        let is_link = |it: &&Expr| matches!(it.kind, ExprKind::Binary(its, _) if its == operator);
        let outer = |inner: &&'p Expr| node.argument.value().parent_of(inner).filter(is_link);
        let mut joined = None;
        std::iter::successors(Some(node.expr), outer).last()?.walk(&mut |expr, _| {
            let goes_on = is_link(&expr) || matches!(expr.kind, ExprKind::Wrapped(_));
            if !goes_on && joined.is_none() {
                let other = Self::presence(&node.child(expr));
                joined = other.and_then(|it| Some((own.joined_with(&it, operator)?, expr)));
            }
            goes_on
        });
        let Some((test, other)) = joined else { return Some((own, vec![node.expr])) };
        let mut operands = vec![node.expr, other];
        operands.sort_by_key(|operand| operand.span);
        Some((test, operands))
    }

    pub fn is_about(&self, node: &BoundExpr<'_>) -> bool {
        Code::of(&self.subject) == Code::of(node)
    }

    /// What the test gives, from the code for its property.
    pub fn result(&self, property: Code) -> Code {
        match (self.negated, self.as_number) {
            (true, _) => property.not(),
            (_, true) => property.choose(&make::count(1), &make::count(0)),
            _ => property,
        }
    }

    pub fn is_condition(&self) -> bool {
        !self.as_number && self.property != Property::Length
    }

    fn by_function(node: &BoundExpr<'p>) -> Option<Self> {
        let one_or_none = |subject, property| Self {
            as_number: true,
            ..Self::new(node, subject, property, false)
        };
        match node.expr.as_plain_call()? {
            ("signum", [length]) => {
                Some(one_or_none(length.arguments_of("length")?.first()?, Property::NotEmpty))
            }
            ("length", [list]) => Some(one_or_none(only_compacted(list)?, Property::NotNullOrEmpty)),
            ("contains", [Expr { kind: ExprKind::Tuple(nones), .. }, subject]) => {
                let has = |is_it: fn(&Expr) -> bool| nones.len() == 2 && nones.iter().any(is_it);
                let is_test = has(|none| matches!(none.kind, ExprKind::Null))
                    && has(|none| none.as_str() == Some(""));
                is_test.then(|| Self::new(node, subject, Property::NotNullOrEmpty, true))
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
        let (property, subject, negated) = match (&with.unwrapped().kind, operator) {
            (ExprKind::Null, Equal | NotEqual) => (Property::NotNull, value, operator == Equal),
            (ExprKind::String(text), Equal | NotEqual)
                if stands_for_none(text, &node.child(value)) =>
            {
                (Property::IsNot(text.clone()), value, operator == Equal)
            }
            (ExprKind::Number(number), _) => {
                let [subject] = value.arguments_of("length")? else { return None };
                let negated = match (operator, *number) {
                    (Greater | NotEqual, 0.0) | (GreaterOrEqual, 1.0) => false,
                    (Equal | LessOrEqual, 0.0) | (Less, 1.0) => true,
                    _ => return None,
                };
                match only_compacted(subject) {
                    Some(only) => (Property::NotNullOrEmpty, only, negated),
                    None => (Property::NotEmpty, subject, negated),
                }
            }
            _ => return None,
        };
        Some(Self::new(node, subject, property, negated))
    }

    /// `x != null && x != ""` is one test, and so is its negation.
    fn joined_with(&self, other: &Self, operator: BinaryOperator) -> Option<Self> {
        let property = match (&self.property, &other.property) {
            (Property::NotNull, second) | (second, Property::NotNull) => match second {
                Property::IsNot(none) if none.is_empty() => Property::NotNullOrEmpty,
                Property::NotEmpty => Property::NotNullAndNotEmpty,
                _ => return None,
            },
            _ => return None,
        };
        let is_one = [self.negated, other.negated] == [operator == BinaryOperator::Or; 2]
            && self.is_about(&other.subject);
        is_one.then(|| Self { property, ..self.clone() })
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
            let is_word_for_none = ["none", "null", "unset", "disabled", "false", "-"]
                .contains(&&*text.to_lowercase());
            let variable = value.module().declaration("variable", &[name]);
            variable.filter(|_| is_word_for_none).and_then(|it| Some(it.argument("default")?.value()))
        }
        _ => ["coalesce", "lookup", "try"].iter().find_map(|it| value.expr.arguments_of(it)?.last()),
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
