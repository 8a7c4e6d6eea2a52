//! Plan-time expressions under construction, simplified as they are put together.

use std::rc::Rc;

use crate::edit::ChangeSet;
use crate::rewrite::{Proposal, Risk};
use crate::syntax::{BinaryOperator, Expr, ExprKind, UnaryOperator, parse_expression};

/// Code, with the edits that it relies on. A part that is simplified away takes its edits with it.
#[derive(Clone, Default)]
pub struct Term {
    pub code: String,
    needs: Vec<Rc<Need>>,
    /// What a wrapper passes instead, where it only hands its own optional input on.
    pub relay: Option<Rc<Term>>,
}

#[derive(Default)]
struct Need {
    changes: ChangeSet,
    risk: Option<Risk>,
    /// A variable that the edits declare or pass.
    input: Option<String>,
}

/// How tightly an expression holds together, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tightness {
    Conditional,
    Or,
    And,
    Equality,
    Comparison,
    Sum,
    Product,
    Unary,
    Atom,
}

impl Tightness {
    pub fn of(kind: &ExprKind) -> Self {
        use BinaryOperator::*;
        match kind {
            ExprKind::Conditional(_) => Self::Conditional,
            ExprKind::Binary(Or, _) => Self::Or,
            ExprKind::Binary(And, _) => Self::And,
            ExprKind::Binary(Equal | NotEqual, _) => Self::Equality,
            ExprKind::Binary(Less | LessOrEqual | Greater | GreaterOrEqual, _) => Self::Comparison,
            ExprKind::Binary(Add | Subtract, _) => Self::Sum,
            ExprKind::Binary(Multiply | Divide | Modulo, _) => Self::Product,
            ExprKind::Unary(..) => Self::Unary,
            _ => Self::Atom,
        }
    }

    /// What a direct part of `outer` must have to need no parentheses.
    pub fn inside(outer: &ExprKind) -> Self {
        match Self::of(outer) {
            Self::Conditional => Self::Or,
            Self::Or | Self::And => Self::Equality,
            Self::Equality | Self::Comparison => Self::Sum,
            Self::Sum => Self::Product,
            Self::Product | Self::Unary => Self::Unary,
            Self::Atom if matches!(outer, ExprKind::Traversal(..)) => Self::Atom,
            Self::Atom => Self::Conditional,
        }
    }
}

impl Term {
    pub fn new(code: impl ToString) -> Self {
        Self { code: code.to_string(), ..Self::default() }
    }

    /// `code`, which is made out of `parts`.
    pub fn from_parts<'a>(code: String, parts: impl IntoIterator<Item = &'a Term>) -> Self {
        let needs = parts.into_iter().flat_map(|part| part.needs.iter().cloned()).collect();
        Self { code, needs, relay: None }
    }

    pub fn needing(mut self, changes: ChangeSet, input: Option<&str>) -> Self {
        self.needs.push(Rc::new(Need { changes, input: input.map(str::to_owned), risk: None }));
        self
    }

    pub fn relayed_as(self, relay: Self) -> Self {
        Self { relay: Some(Rc::new(relay)), ..self }
    }

    pub fn at_risk(mut self, reason: String) -> Self {
        self.needs.push(Rc::new(Need { risk: Some(Risk::new(reason)), ..Need::default() }));
        self
    }

    /// The innermost variable that its edits declare or pass.
    pub fn input(&self) -> Option<&str> {
        self.needs.iter().rev().find_map(|need| need.input.as_deref())
    }

    pub fn is_risky(&self) -> bool {
        self.needs.iter().any(|need| need.risk.is_some())
    }

    /// Adds its edits and risks to `proposal`.
    pub fn add_to(&self, proposal: &mut Proposal) -> Result<(), String> {
        for need in &self.needs {
            let clash = |_| "Two of the inputs that it needs would have the same name.".to_owned();
            proposal.changes.merge(&need.changes).map_err(clash)?;
            proposal.risks.extend(need.risk.clone().filter(|risk| !proposal.risks.contains(risk)));
        }
        Ok(())
    }

    pub fn as_bool(&self) -> Option<bool> {
        self.code.trim_matches('"').parse().ok()
    }

    pub fn as_count(&self) -> Option<usize> {
        self.code.trim_matches('"').parse().ok()
    }

    /// Its code, in parentheses unless it holds together at least this tightly.
    pub fn at_least(&self, tightness: Tightness) -> String {
        match parse_expression(&self.code) {
            Ok(expr) if Tightness::of(&expr.kind) >= tightness => self.code.clone(),
            _ => format!("({})", self.code),
        }
    }

    fn with_code(&self, code: impl ToString) -> Self {
        Self::from_parts(code.to_string(), [self])
    }

    /// A part of its own parsed code.
    fn part(&self, expr: &Expr) -> Self {
        self.with_code(&self.code[expr.unwrapped().span.range()])
    }

    /// The other term, resting also on whatever made this one a constant.
    fn deciding(&self, other: &Self) -> Self {
        Self::from_parts(other.code.clone(), [self, other])
    }

    pub fn not(&self) -> Self {
        use BinaryOperator::{And, Equal, Greater, NotEqual, Or};
        let compared = |operands: &[Expr; 2], operator: &str| {
            let [left, right] = operands.each_ref().map(|operand| &self.code[operand.span.range()]);
            self.with_code(format!("{left} {operator} {right}"))
        };
        match parse_expression(&self.code).map(|expr| expr.kind) {
            Ok(ExprKind::Bool(holds)) => self.with_code(!holds),
            Ok(ExprKind::Unary(UnaryOperator::Not, inner)) => self.part(&inner),
            Ok(ExprKind::Binary(Equal, operands)) => compared(&operands, "!="),
            Ok(ExprKind::Binary(NotEqual, operands)) => compared(&operands, "=="),
            Ok(ExprKind::Binary(Greater, operands)) if self.code.ends_with(") > 0") => {
                compared(&operands, "==")
            }
            Ok(ExprKind::Binary(Or, operands)) if self.code.starts_with('!') => {
                self.part(&operands[0]).not().and(&self.part(&operands[1]).not())
            }
            Ok(ExprKind::Binary(And, operands)) if self.code.starts_with('!') => {
                self.part(&operands[0]).not().or(&self.part(&operands[1]).not())
            }
            _ => self.with_code(format!("!{}", self.at_least(Tightness::Atom))),
        }
    }

    pub fn and(&self, other: &Self) -> Self {
        self.logical(other, Tightness::And)
    }

    pub fn or(&self, other: &Self) -> Self {
        self.logical(other, Tightness::Or)
    }

    fn logical(&self, other: &Self, operator: Tightness) -> Self {
        let (decisive, symbol) =
            if operator == Tightness::Or { (true, "||") } else { (false, "&&") };
        let operand = |term: &Self| match parse_expression(&term.code) {
            Ok(expr) if Tightness::of(&expr.kind) == operator => term.code.clone(),
            _ => term.at_least(Tightness::Equality),
        };
        match (self.as_bool(), other.as_bool()) {
            (Some(left), _) if left == decisive => self.with_code(decisive),
            (_, Some(right)) if right == decisive => other.with_code(decisive),
            (Some(_), _) => self.deciding(other),
            (_, Some(_)) => other.deciding(self),
            _ if self.code == other.code => self.deciding(other),
            _ if self.not().code == other.code => Self::new(decisive),
            _ => Self::from_parts(
                format!("{} {symbol} {}", operand(self), operand(other)),
                [self, other],
            ),
        }
    }

    /// `self ? then : otherwise`
    pub fn choose(&self, then: &Self, otherwise: &Self) -> Self {
        match (self.as_bool(), then.as_bool(), otherwise.as_bool()) {
            (Some(holds), ..) => self.deciding(if holds { then } else { otherwise }),
            _ if then.code == otherwise.code => then.deciding(otherwise),
            (_, Some(true), _) => then.deciding(&self.or(otherwise)),
            (_, Some(false), _) => then.deciding(&self.not().and(otherwise)),
            (_, _, Some(true)) => otherwise.deciding(&self.not().or(then)),
            (_, _, Some(false)) => otherwise.deciding(&self.and(then)),
            _ => {
                let parts = [self, then, otherwise];
                let [condition, then, otherwise] = parts.map(|part| part.at_least(Tightness::Or));
                Self::from_parts(format!("{condition} ? {then} : {otherwise}"), parts)
            }
        }
    }

    /// The constants are added up, and come last.
    pub fn sum(terms: &[Self]) -> Self {
        let constant = terms.iter().filter_map(Self::as_count).fold(0, usize::saturating_add);
        let mut summands: Vec<Self> =
            terms.iter().filter(|term| term.as_count().is_none()).cloned().collect();
        if constant > 0 || summands.is_empty() {
            summands.push(Self::new(constant));
        }
        let tightness = if summands.len() > 1 { Tightness::Sum } else { Tightness::Conditional };
        let codes: Vec<String> = summands.iter().map(|term| term.at_least(tightness)).collect();
        Self::from_parts(codes.join(" + "), terms)
    }

    /// Whether this number, which is never negative, is above zero.
    pub fn is_positive(&self) -> Self {
        match parse_expression(&self.code).map(|expr| expr.kind) {
            Ok(ExprKind::Number(number)) => self.with_code(number > 0.0),
            Ok(ExprKind::Conditional(parts)) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.part(part));
                condition.choose(&then.is_positive(), &otherwise.is_positive())
            }
            Ok(ExprKind::Binary(BinaryOperator::Add, operands)) => {
                self.part(&operands[0]).is_positive().or(&self.part(&operands[1]).is_positive())
            }
            _ => self.with_code(format!("{} > 0", self.at_least(Tightness::Sum))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Term;

    #[test]
    fn negation_reads_as_a_person_would_write_it() {
        for (code, negated) in [
            ("a != null", "a == null"),
            ("!local.on", "local.on"),
            ("length(a) > 0", "length(a) == 0"),
            ("a || b", "!(a || b)"),
            ("!a || b", "a && !b"),
            ("true", "false"),
        ] {
            assert_eq!(Term::new(code).not().code, negated);
        }
    }

    #[test]
    fn a_choice_between_truths_is_a_condition() {
        let choose = |then: &str, otherwise: &str| {
            Term::new("a || b").choose(&Term::new(then), &Term::new(otherwise)).code
        };
        assert_eq!(choose("true", "false"), "a || b");
        assert_eq!(choose("c", "false"), "(a || b) && c");
        assert_eq!(choose("true", "c"), "a || b || c");
        assert_eq!(choose("2", "c ? 1 : 0"), "a || b ? 2 : (c ? 1 : 0)");
    }

    #[test]
    fn sums_fold_their_constants() {
        let sum = Term::sum(&["1", "a ? 1 : 0", "2", "length(b)"].map(Term::new));
        assert_eq!(sum.code, "(a ? 1 : 0) + length(b) + 3");
        assert_eq!(sum.is_positive().code, "true");
        assert_eq!(Term::new("(a ? 1 : 0) + length(b)").is_positive().code, "a || length(b) > 0");
    }

    #[test]
    fn a_part_that_decides_nothing_takes_its_risk_with_it() {
        let risky = Term::new("a").at_risk("Why.".to_owned());
        assert!(!Term::new(true).or(&risky).is_risky());
        assert!(Term::new(false).or(&risky).is_risky());
    }
}
