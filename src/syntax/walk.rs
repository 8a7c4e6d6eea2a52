//! Walks over expressions.

use super::{Expr, ExprKind, Iteration, Step, StepKind, TemplatePart};

/// The `for` clauses around an expression, outermost first.
pub type Enclosing<'a> = [&'a Iteration];

impl Expr {
    /// Visits this expression and, wherever `visit` returns true, those inside it, in source order.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr, &Enclosing<'a>) -> bool) {
        walk(self, &mut Vec::new(), visit);
    }

    /// Visits each reference whose first name no `for` inside this expression binds.
    pub fn free_references<'a>(&'a self, visit: &mut impl FnMut(&'a Expr, &'a str, &'a [Step])) {
        self.walk(&mut |expr, enclosing| {
            if let Some((root, steps)) = expr.as_reference()
                && !enclosing.iter().any(|iteration| iteration.binds(root))
            {
                visit(expr, root, steps);
            }
            true
        });
    }
}

/// The name that a reference starts with is part of the reference, and is not visited by itself.
fn walk<'a>(
    expr: &'a Expr,
    enclosing: &mut Vec<&'a Iteration>,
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
            walk(&each.iteration.collection, enclosing, visit);
            enclosing.push(&each.iteration);
            for part in each.key.iter().chain([&each.value]).chain(&each.condition) {
                walk(part, enclosing, visit);
            }
            enclosing.pop();
        }
    }
}

fn walk_template<'a>(
    parts: &'a [TemplatePart],
    enclosing: &mut Vec<&'a Iteration>,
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
                walk(&directive.iteration.collection, enclosing, visit);
                enclosing.push(&directive.iteration);
                walk_template(&directive.body, enclosing, visit);
                enclosing.pop();
            }
        }
    }
}
