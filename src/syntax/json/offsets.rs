//! Moves spans from the value of a JSON string to the file that it is written in.

use super::node::Node;
use crate::syntax::{Expr, ExprKind, ForClause, Span, StepKind, TemplatePart};

/// Pairs of an offset in the value and its offset in the file: the start, and each escape's end.
pub struct Offsets(Vec<(u32, u32)>);

impl Offsets {
    pub fn new(string: Node) -> Self {
        let mut pairs = vec![(0, string.span.start + 1)];
        let (mut decoded, mut written) = (0, 1);
        while let Some(plain) = string.text[written..].find('\\') {
            let escape = &string.text[written + plain..];
            let unit = escape.strip_prefix("\\u").and_then(|digits| digits.get(..4));
            let unit = unit.and_then(|digits| u32::from_str_radix(digits, 16).ok());
            // Each half of a surrogate pair stands for two bytes.
            decoded +=
                plain + unit.map_or(1, |unit| char::from_u32(unit).map_or(2, char::len_utf8));
            written += plain + if unit.is_some() { 6 } else { 2 };
            pairs.push((decoded as u32, string.span.start + written as u32));
        }
        Self(pairs)
    }

    pub fn in_file(&self, offset: u32) -> u32 {
        let (decoded, written) = self.0[self.0.partition_point(|pair| pair.0 <= offset) - 1];
        written + (offset - decoded)
    }

    pub fn relocate(&self, expr: &mut Expr) {
        self.span(&mut expr.span);
        match &mut expr.kind {
            ExprKind::Null
            | ExprKind::Bool(_)
            | ExprKind::Number(_)
            | ExprKind::String(_)
            | ExprKind::Name(_) => {}
            ExprKind::Template(parts) => self.template(parts),
            ExprKind::Wrapped(inner) | ExprKind::Unary(_, inner) => self.relocate(inner),
            ExprKind::Tuple(items) => self.each(items),
            ExprKind::Object(items) => {
                self.each(items.iter_mut().flat_map(|item| [&mut item.key, &mut item.value]));
            }
            ExprKind::Traversal(base, steps) => {
                self.relocate(base);
                for step in steps {
                    self.span(&mut step.span);
                    if let StepKind::Index(index) = &mut step.kind {
                        self.relocate(index);
                    }
                }
            }
            ExprKind::Call(call) => self.each(&mut call.arguments),
            ExprKind::Binary(_, operands) => self.each(operands.iter_mut()),
            ExprKind::Conditional(parts) => self.each(parts.iter_mut()),
            ExprKind::For(each) => {
                self.clause(&mut each.clause);
                self.each(each.key.iter_mut().chain([&mut each.value]).chain(&mut each.condition));
            }
        }
    }

    fn template(&self, parts: &mut [TemplatePart]) {
        for part in parts {
            match part {
                TemplatePart::Literal(_) => {}
                TemplatePart::Interpolation(expr) => self.relocate(expr),
                TemplatePart::If(directive) => {
                    self.relocate(&mut directive.condition);
                    self.template(&mut directive.then);
                    self.template(&mut directive.otherwise);
                }
                TemplatePart::For(directive) => {
                    self.clause(&mut directive.clause);
                    self.template(&mut directive.body);
                }
            }
        }
    }

    fn clause(&self, clause: &mut ForClause) {
        self.span(&mut clause.names_span);
        self.relocate(&mut clause.collection);
    }

    fn each<'a>(&self, exprs: impl IntoIterator<Item = &'a mut Expr>) {
        exprs.into_iter().for_each(|expr| self.relocate(expr));
    }

    fn span(&self, span: &mut Span) {
        *span = Span::new(self.in_file(span.start), self.in_file(span.end));
    }
}
