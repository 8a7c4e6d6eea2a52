//! Code from text: the user's, with its layout and comments, or a pattern of tffix's own.

use smol_str::SmolStr;

use super::kind::{Code, Kind, Layout};
use super::precedence::Slot;
use super::print::stays_whole;
use crate::eval::BoundExpr;
use crate::eval::expression::evaluate;
use crate::eval::value::Value;
use crate::syntax::{
    Expr, ExprKind, ForClause, Span, Step, StepKind, TemplatePart, parse_expression,
};
use crate::workspace::Argument;

/// New code from a pattern, in which `_name` is a hole: `code!("_list[_i]", list, i = index)`.
/// A hole takes a [`Code`] or a reference to one, and may also be a variable of a `for`.
macro_rules! code_from_pattern {
    ($pattern:literal $(, $hole:ident $(= $value:expr)?)* $(,)?) => {
        $crate::rewrite::Code::from_pattern(
            $pattern,
            &[$((stringify!($hole), &$crate::rewrite::code!(@fill $hole $(= $value)?))),*],
        )
    };
    (@fill $hole:ident) => { $hole };
    (@fill $hole:ident = $value:expr) => { $value };
}
pub(crate) use code_from_pattern as code;

impl Code {
    /// As it is written.
    pub fn of(node: &BoundExpr<'_>) -> Self {
        Self::edited(node, &[])
    }

    pub fn of_argument(argument: Argument<'_>) -> Self {
        Piece::Whole(argument.value()).read(&argument.file.text, &[])
    }

    /// `expr` is written in `text`. Of a traversal, only the first `steps` count.
    pub fn of_source(text: &str, expr: &Expr, steps: Option<usize>) -> Self {
        let piece = match (&expr.kind, steps) {
            (ExprKind::Traversal(base, all), Some(count)) => Piece::steps(base, &all[..count]),
            _ => Piece::Whole(expr),
        };
        piece.read(text, &[])
    }

    /// As it is written, with other code at some spans. Each is that of an expression, of the start
    /// of a traversal, or of the names of a `for`. Of two that nest, the outer one counts.
    pub fn edited(node: &BoundExpr<'_>, holes: &[(Span, Code)]) -> Self {
        Piece::Whole(node.expr).read(&node.file().text, holes)
    }

    /// The start of the traversal `node`, up to its step `end`.
    pub fn before_step(node: &BoundExpr<'_>, end: &Step) -> Self {
        let count = match &node.expr.kind {
            ExprKind::Traversal(_, steps) => Some(steps.partition_point(|it| it.span < end.span)),
            _ => None,
        };
        Self::of_source(&node.file().text, node.expr, count)
    }

    /// Followed by `.name` as one more step, which a splat before it covers.
    pub fn then_attribute(&self, name: &str) -> Self {
        Self::from_tree(Kind::Attribute(name.into()), vec![self.clone()], Layout::Automatic)
    }

    /// Followed by `steps`, which are written in `node`. `index` gives the code for each key.
    pub fn then_steps_with<'p>(
        &self,
        steps: &'p [Step],
        mut index: impl FnMut(&'p Expr) -> Code,
    ) -> Self {
        let mut code = self.clone();
        for (place, step) in steps.iter().enumerate() {
            let kind = kind_of_step(step);
            if place == 0 && !matches!(code.0.kind, Kind::Splat | Kind::LegacySplat) {
                code = Slot::of_part(&kind, 0).fit(&code);
            }
            let key = key_of_step(step).map(&mut index);
            code =
                Self::from_tree(kind, [code].into_iter().chain(key).collect(), Layout::Automatic);
        }
        code
    }

    /// Followed by `steps`, which are written in `node`.
    pub fn then_steps<'p>(&self, node: &BoundExpr<'p>, steps: &'p [Step]) -> Self {
        self.then_steps_with(steps, |key| Self::of(&node.child(key)))
    }

    /// What it would evaluate to in the place of `node`.
    pub fn value_at(&self, node: &BoundExpr<'_>) -> Option<Value> {
        evaluate(&self.to_expr()?, &node.scope, &node.bindings).ok()
    }

    /// For the questions that take an expression of the source.
    pub fn to_expr(&self) -> Option<Expr> {
        parse_expression(&self.print()).ok()
    }

    /// As text for the place at `span` in `argument`.
    pub fn print_at(&self, argument: Argument<'_>, span: Span) -> String {
        let (mut piece, mut slot) = (Piece::Whole(argument.value()), Slot::ARGUMENT);
        let mut may_break = true;
        while piece.span() != span {
            let (kind, parts) = piece.shape();
            let Some(place) = parts.iter().position(|part| part.span().contains(span)) else {
                break;
            };
            (piece, slot) = (parts[place], Slot::of_part(&kind, place));
            may_break &= !stays_whole(&kind, place);
        }
        self.print_in(slot, may_break)
    }

    /// For [`code!`]. Lines break where the pattern breaks them, and elsewhere as in any new code.
    pub fn from_pattern(pattern: &str, holes: &[(&str, &Code)]) -> Self {
        let expr = parse_expression(pattern).expect("a pattern is tffix's own, and parses");
        Piece::Whole(&expr).read(pattern, &[]).filled(&|name| {
            let hole = holes.iter().find(|(hole, _)| name.strip_prefix('_') == Some(hole));
            hole.map(|(_, code)| Code::clone(code))
        })
    }

    /// For a pattern: with the code that `filling` gives for a name in the place of that name.
    pub fn filled(&self, filling: &dyn Fn(&str) -> Option<Code>) -> Self {
        self.filled_with(filling, |part| part.filled(filling))
    }

    /// The same at its top, where `fill` makes each of its parts.
    pub fn filled_with(
        &self,
        filling: &dyn Fn(&str) -> Option<Code>,
        fill: impl Fn(&Code) -> Code,
    ) -> Self {
        let binding = |name: &SmolStr| match filling(name).as_ref().map(Code::kind) {
            Some(Kind::Name(given)) => given.clone(),
            _ => name.clone(),
        };
        let parts = || self.0.parts.iter().map(&fill);
        let kind = match &self.0.kind {
            Kind::Name(name) if let Some(code) = filling(name) => return code,
            Kind::Template(literals) => return Self::template_of(literals, parts().collect()),
            Kind::ForNames(key, value) => Kind::ForNames(key.as_ref().map(binding), binding(value)),
            kind => kind.clone(),
        };
        let fitted = |(place, (part, written)): (usize, (Code, &Code))| match &written.0.kind {
            // The pattern's own steps after a splat are meant to be part of it.
            step if step.is_step() && kind.is_step() => part,
            _ => Slot::of_part(&kind, place).fit(&part),
        };
        let parts = parts().zip(&self.0.parts).enumerate().map(fitted).collect();
        let layout = match &self.0.layout {
            Layout::Written(gaps, _) if gaps.iter().any(|gap| gap.contains('\n')) => {
                Layout::Written(gaps.clone(), 0)
            }
            _ => Layout::Automatic,
        };
        Self::from_tree(kind, parts, layout)
    }
}

/// What has a span of its own in the source.
#[derive(Clone, Copy)]
enum Piece<'a> {
    Whole(&'a Expr),
    /// The start of a traversal: its base, and at least one step.
    Steps(&'a Expr, &'a [Step]),
    Names(&'a ForClause),
}

impl<'a> Piece<'a> {
    fn steps(base: &'a Expr, steps: &'a [Step]) -> Self {
        if steps.is_empty() { Self::Whole(base) } else { Self::Steps(base, steps) }
    }

    fn span(self) -> Span {
        match self {
            Self::Whole(expr) => expr.span,
            Self::Steps(base, steps) => {
                Span::new(base.span.start, steps.last().map_or(base.span.end, |it| it.span.end))
            }
            Self::Names(clause) => clause.names_span,
        }
    }

    fn read(self, text: &str, holes: &[(Span, Code)]) -> Code {
        let hole = |span: Span| holes.iter().find(|(hole, _)| *hole == span).map(|(_, code)| code);
        if let Some(code) = hole(self.span()) {
            return code.clone();
        }
        let (whole, (mut kind, pieces)) = (self.span(), self.shape());
        let starts = pieces.iter().map(|piece| piece.span().start).chain([whole.end]);
        let ends = [whole.start].into_iter().chain(pieces.iter().map(|piece| piece.span().end));
        let gap = |(start, end)| text.get(Span::new(start, end).range()).unwrap_or_default().into();
        let gaps: Vec<SmolStr> = ends.zip(starts).map(gap).collect();
        if let Kind::Directives(written) = &mut kind {
            written.clone_from(&gaps);
        }
        let part = |(place, piece): (usize, &Self)| match hole(piece.span()) {
            Some(code) => Slot::of_part(&kind, place).fit(code),
            None => piece.read(text, holes),
        };
        let parts = pieces.iter().enumerate().map(part).collect();
        Code::from_tree(kind, parts, Layout::Written(gaps.into(), whole.range().len()))
    }

    fn shape(self) -> (Kind, Vec<Self>) {
        let expr = match self {
            Self::Whole(expr) | Self::Steps(expr, []) => expr,
            Self::Steps(base, [earlier @ .., last]) => {
                let key = key_of_step(last).map(Self::Whole);
                let parts = [Self::steps(base, earlier)].into_iter().chain(key);
                return (kind_of_step(last), parts.collect());
            }
            Self::Names(ForClause { key_name, value_name, .. }) => {
                return (Kind::ForNames(key_name.clone(), value_name.clone()), Vec::new());
            }
        };
        let (kind, parts): (Kind, &[Expr]) = match &expr.kind {
            ExprKind::Null => (Kind::Null, &[]),
            ExprKind::Bool(value) => (Kind::Bool(*value), &[]),
            ExprKind::Number(value) => (Kind::Number(*value), &[]),
            ExprKind::String(text) => (Kind::String(text.clone()), &[]),
            ExprKind::Name(name) => (Kind::Name(name.clone()), &[]),
            ExprKind::Wrapped(inner) => (Kind::Wrapped, std::slice::from_ref(inner)),
            ExprKind::Tuple(items) => (Kind::Tuple, items),
            ExprKind::Unary(operator, inner) => {
                (Kind::Unary(*operator), std::slice::from_ref(inner))
            }
            ExprKind::Binary(operator, operands) => (Kind::Binary(*operator), &operands[..]),
            ExprKind::Conditional(parts) => (Kind::Conditional, &parts[..]),
            ExprKind::Call(call) => {
                (Kind::Call { name: call.name.clone(), expands: call.expands }, &call.arguments)
            }
            ExprKind::Traversal(base, steps) => return Self::Steps(base, steps).shape(),
            ExprKind::Template(parts) => return shape_of_template(expr, parts),
            ExprKind::Object(items) => {
                let parts = items.iter().flat_map(|item| [&item.key, &item.value]);
                return (Kind::Object, parts.map(Self::Whole).collect());
            }
            ExprKind::For(each) => {
                let body = each.key.iter().chain([&each.value]).chain(&each.condition);
                let parts = [&each.clause.collection].into_iter().chain(body).map(Self::Whole);
                let kind = Kind::For { has_key: each.key.is_some(), groups: each.groups };
                return (kind, [Self::Names(&each.clause)].into_iter().chain(parts).collect());
            }
        };
        (kind, parts.iter().map(Self::Whole).collect())
    }
}

fn shape_of_template<'a>(template: &'a Expr, parts: &'a [TemplatePart]) -> (Kind, Vec<Piece<'a>>) {
    let mut pieces = Vec::new();
    template.walk(&mut |expr, _| {
        let is_template = std::ptr::eq(expr, template);
        pieces.extend((!is_template).then_some(Piece::Whole(expr)));
        is_template
    });
    let mut literals = vec![String::new()];
    for part in parts {
        match (part, literals.last_mut()) {
            (TemplatePart::Literal(text), Some(last)) => last.push_str(text),
            (TemplatePart::Interpolation(_), _) => literals.push(String::new()),
            _ => return (Kind::Directives(Vec::new()), pieces),
        }
    }
    (Kind::Template(literals.into_iter().map(SmolStr::from).collect()), pieces)
}

fn kind_of_step(step: &Step) -> Kind {
    match &step.kind {
        StepKind::Attribute(name) => Kind::Attribute(name.clone()),
        StepKind::Index(_) => Kind::Index,
        StepKind::LegacyIndex(index) => Kind::LegacyIndex(*index),
        StepKind::Splat => Kind::Splat,
        StepKind::LegacySplat => Kind::LegacySplat,
    }
}

fn key_of_step(step: &Step) -> Option<&Expr> {
    match &step.kind {
        StepKind::Index(key) => Some(key),
        _ => None,
    }
}
