//! Fixes that leave the module alone, and make the argument's shape known instead.

use super::derive::Deriver;
use super::elements::Run;
use super::question::{Query, Question};
use super::term::{Term, Tightness};
use crate::codemod::code::{free_binding, operand};
use crate::eval::facts::Size;
use crate::eval::value::Type;
use crate::eval::{BoundExpr, Referent, one_line};
use crate::rewrite::Proposal;
use crate::semantic::{Flow, Fuel, Producer};
use crate::syntax::ExprKind;

pub struct AtCall {
    pub proposal: Proposal,
    /// It is shorter than an input, and cannot go stale.
    pub is_best: bool,
}

pub fn at_call(query: &Query<'_>, fuel: &Fuel) -> Option<AtCall> {
    let flow = Flow { stop_at: query.subject.scope.plan.top(), iteration: None, fuel };
    let written = flow.resolved(&query.subject);
    // A function that does nothing but lose the length is best removed where it is written.
    let needless = written.expr.as_plain_call().and_then(|_| reshaped(&written, query, fuel));
    let needless = needless.filter(|fix| fix.is_best);
    needless.or_else(|| reshaped(&passed(&query.subject, &flow)?, query, fuel))
}

fn reshaped<'p>(passed: &BoundExpr<'p>, query: &Query<'p>, fuel: &Fuel) -> Option<AtCall> {
    let deriver = Deriver::at(passed, fuel);
    let (term, is_best) = match query.question {
        Question::Length | Question::NotEmpty => {
            let (list, is_best) = sized(passed, &deriver)?;
            // A tuple in the place of a list would show as a change of each output that holds it.
            let code = if is_converted(passed) {
                list.code.clone()
            } else {
                format!("tolist({})", list.code)
            };
            (Term::from_parts(code, [&list]), is_best)
        }
        Question::NotNull => {
            let is_set = deriver.derived(passed, &Question::NotNullOrEmpty).ok()?;
            // Since 1.6 a plan knows that `coalesce` does not give null.
            (
                is_set
                    .choose(&Term::new(format!("coalesce({})", passed.text())), &Term::new("null")),
                false,
            )
        }
        _ => return None,
    };
    let summary = format!("write `{}` in a form whose shape is known", one_line(passed.text()));
    let mut proposal = Proposal { summary, ..Proposal::default() };
    term.add_to(&mut proposal).ok()?;
    proposal.changes.replace(
        passed.file(),
        passed.expr.span,
        term.at_least(Tightness::Conditional),
    );
    Some(AtCall { proposal, is_best: is_best && term.input().is_none() && !term.is_risky() })
}

/// Whether `node` is all that is passed to a variable of a list or set type.
fn is_converted(node: &BoundExpr<'_>) -> bool {
    let call = node.declaration().filter(|block| {
        block.kind() == "module" && std::ptr::eq(node.argument.value().unwrapped(), node.expr)
    });
    let called = call.and_then(|call| node.scope.children(call).first().copied());
    called.is_some_and(|called| {
        let variable = called.module().declaration("variable", &[node.argument.name()]);
        variable.is_some_and(|variable| called.variable_type(variable).is_sequence())
    })
}

/// The outermost argument of a call that `subject` is no more than.
fn passed<'p>(subject: &BoundExpr<'p>, flow: &Flow<'_, 'p>) -> Option<BoundExpr<'p>> {
    let (mut node, mut argument) = (subject.clone(), None);
    while let Some(reference) =
        node.reference().filter(|reference| !matches!(reference.referent, Referent::Block(_)))
    {
        let Some(definition) = flow.fuel.step(|| flow.definition(&node))? else { break };
        if matches!(reference.referent, Referent::Variable(_)) {
            argument = Some(definition.clone());
        }
        node = definition;
    }
    argument.filter(|argument| argument.declaration().is_some_and(|call| call.kind() == "module"))
}

/// The same list with a known length, and whether that is the best fix there is.
fn sized<'p>(list: &BoundExpr<'p>, deriver: &Deriver<'_, 'p>) -> Option<(Term, bool)> {
    match list.expr.as_plain_call() {
        Some(("compact", [inner])) => {
            let inner = list.child(inner);
            if let Some(passes) = deriver
                .all_pass(&inner, &Question::NotNullOrEmpty)
                .filter(|_| !matches!(inner.ty(), Type::Set(_)))
            {
                let is_plain = passes.input().is_none()
                    && inner.ty().parts().all(|part| *part == Type::String);
                return Some((Term::from_parts(inner.text().to_owned(), [&passes]), is_plain));
            }
            if let Some(compacted) = compacted_in_parts(&inner, deriver) {
                return Some((compacted, false));
            }
        }
        Some(("distinct", [inner])) if deriver.has_no_repeats(&list.child(inner)) => {
            return Some((Term::new(list.child(inner).text()), true));
        }
        _ => {}
    }
    let length = deriver
        .derived(list, &Question::Length)
        .ok()
        .filter(|_| !matches!(list.ty(), Type::Set(_) | Type::Map(_) | Type::String))?;
    let index = free_binding("i", &[list.text(), &length.code]);
    let code =
        format!("[for {index} in range({}) : {}[{index}]]", length.code, operand(list.text()));
    let indexed = Term::from_parts(code, [&length]);
    Some(match deriver.flow.behind(list, &[]).as_deref() {
        Some([Producer::Computed(outcome)]) => {
            let follows_argument = matches!(outcome.size(), Some(Size::Argument(name)) if length.code.ends_with(&format!("{}.{name}", outcome.block.address())));
            (indexed, follows_argument)
        }
        _ => (indexed.at_risk(format!("A member that is later added to `{}` would be left out unless the number is raised too.", list.argument.name())), false),
    })
}

/// `compact(list)`, with only the stretches that a plan knows inside `compact`.
fn compacted_in_parts<'p>(list: &BoundExpr<'p>, deriver: &Deriver<'_, 'p>) -> Option<Term> {
    matches!(list.expr.unwrapped().kind, ExprKind::Tuple(_) | ExprKind::Call(_)).then_some(())?;
    let runs = deriver.runs(list, false)?;
    let mut parts = Vec::new();
    for stretch in runs.chunk_by(|first, second| {
        !first.node().holds_apply_time() && !second.node().holds_apply_time()
    }) {
        let code = deriver.list_of(stretch).ok()?;
        parts.push(match &stretch[0] {
            run if !run.node().holds_apply_time() => Term::new(format!("compact({code})")),
            Run::Member(element) => deriver
                .derived(element, &Question::NotNullOrEmpty)
                .ok()?
                .choose(&Term::new(code), &Term::new("[]")),
            Run::List(part) => {
                Term::from_parts(code, [&deriver.all_pass(part, &Question::NotNullOrEmpty)?])
            }
        });
    }
    let codes: Vec<&str> = parts.iter().map(|part| part.code.as_str()).collect();
    let code = if list.text().contains('\n') {
        format!("concat(\n{},\n)", codes.join(",\n"))
    } else {
        format!("concat({})", codes.join(", "))
    };
    Some(Term::from_parts(code, &parts))
}
