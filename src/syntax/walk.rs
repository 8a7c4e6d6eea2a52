//! Walks over expressions.

use super::{Expr, ExprKind, ForClause, Span, Step, StepKind, TemplatePart};

/// The `for` clauses around an expression, outermost first.
pub type Enclosing<'a> = [&'a ForClause];

impl Expr {
    /// Visits this expression and, wherever `visit` returns true, those inside it, in source order.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr, &Enclosing<'a>) -> bool) {
        walk(self, &mut Vec::new(), visit);
    }

    /// Visits each reference whose first name no `for` inside this expression binds.
    pub fn free_references<'a>(&'a self, visit: &mut impl FnMut(&'a Expr, &'a str, &'a [Step])) {
        self.walk(&mut |expr, enclosing| {
            if let Some((root, steps)) = expr.as_reference()
                && !enclosing.iter().any(|clause| clause.binds(root))
            {
                visit(expr, root, steps);
            }
            true
        });
    }

    /// Where it names the variable `name` of a `for` around it.
    pub fn spans_of_name(&self, name: &str) -> Vec<Span> {
        let mut spans = Vec::new();
        self.free_references(&mut |reference, first, _| {
            spans.extend((first == name).then(|| reference.span_before_step(0)));
        });
        spans
    }

    pub fn uses_name(&self, name: &str) -> bool {
        !self.spans_of_name(name).is_empty()
    }

    /// Whether it refers to nothing outside itself.
    pub fn is_constant(&self) -> bool {
        let mut is_constant = true;
        self.free_references(&mut |_, _, _| is_constant = false);
        is_constant
    }

    /// The innermost expression in this one that holds `inner` and is more than parentheses.
    pub fn parent_of(&self, inner: &Expr) -> Option<&Expr> {
        let mut parent = None;
        self.walk(&mut |expr, _| {
            let around = expr.span.contains(inner.span)
                && !std::ptr::eq(expr.unwrapped(), inner.unwrapped());
            if around && std::ptr::eq(expr, expr.unwrapped()) {
                parent = Some(expr);
            }
            around
        });
        parent
    }
}

/// The name that a reference starts with is part of the reference, and is not visited by itself.
fn walk<'a>(
    expr: &'a Expr,
    enclosing: &mut Vec<&'a ForClause>,
    visit: &mut impl FnMut(&'a Expr, &Enclosing<'a>) -> bool,
) {
    if !visit(expr, enclosing) {
        return;
    }
    match &expr.kind {
        ExprKind::Null
        | ExprKind::Bool(_)
        | ExprKind::Number(_)
        | ExprKind::String(_)
        | ExprKind::Name(_) => {}
        ExprKind::Template(parts) => walk_template(parts, enclosing, visit),
        ExprKind::Wrapped(inner) | ExprKind::Unary(_, inner) => walk(inner, enclosing, visit),
        ExprKind::Tuple(items) => items.iter().for_each(|item| walk(item, enclosing, visit)),
        ExprKind::Object(items) => {
            for item in items {
                walk(&item.key, enclosing, visit);
                walk(&item.value, enclosing, visit);
            }
        }
        ExprKind::Traversal(base, steps) => {
            if !matches!(base.kind, ExprKind::Name(_)) {
                walk(base, enclosing, visit);
            }
            for step in steps {
                if let StepKind::Index(index) = &step.kind {
                    walk(index, enclosing, visit);
                }
            }
        }
        ExprKind::Call(call) => {
            call.arguments.iter().for_each(|argument| walk(argument, enclosing, visit))
        }
        ExprKind::Binary(_, operands) => {
            operands.iter().for_each(|operand| walk(operand, enclosing, visit))
        }
        ExprKind::Conditional(parts) => parts.iter().for_each(|part| walk(part, enclosing, visit)),
        ExprKind::For(each) => {
            walk(&each.clause.collection, enclosing, visit);
            enclosing.push(&each.clause);
            for part in each.key.iter().chain([&each.value]).chain(&each.condition) {
                walk(part, enclosing, visit);
            }
            enclosing.pop();
        }
    }
}

fn walk_template<'a>(
    parts: &'a [TemplatePart],
    enclosing: &mut Vec<&'a ForClause>,
    visit: &mut impl FnMut(&'a Expr, &Enclosing<'a>) -> bool,
) {
    for part in parts {
        match part {
            TemplatePart::Literal(_) => {}
            TemplatePart::Interpolation(expr) => walk(expr, enclosing, visit),
            TemplatePart::If(directive) => {
                walk(&directive.condition, enclosing, visit);
                walk_template(&directive.then, enclosing, visit);
                walk_template(&directive.otherwise, enclosing, visit);
            }
            TemplatePart::For(directive) => {
                walk(&directive.clause.collection, enclosing, visit);
                enclosing.push(&directive.clause);
                walk_template(&directive.body, enclosing, visit);
                enclosing.pop();
            }
        }
    }
}
