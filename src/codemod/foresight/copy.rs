//! Brings code from where it is written to where an answer goes.

use super::derive::{Derived, Deriver, is_bound};
use super::question::Question;
use super::term::{Term, Tightness};
use crate::codemod::code::spliced;
use crate::edit::{ChangeSet, free_name};
use crate::eval::{BoundExpr, Reference, Referent, is_repeated, one_line};
use crate::semantic::passed_or_default;
use crate::semantic::usages_of_block;
use crate::syntax::{Span, quote};

/// Code from another module is copied only while it stays readable.
const LONGEST_COPY: usize = 160;

impl<'p> Deriver<'_, 'p> {
    /// `aws_subnet.a` for `aws_subnet.a[*].id`, where only the length matters.
    pub(super) fn shortest(
        &self,
        node: &BoundExpr<'p>,
        question: &Question,
    ) -> (BoundExpr<'p>, Span) {
        let counted = self
            .splatted_block(node)
            .filter(|_| matches!(question, Question::Length | Question::NotEmpty));
        let end = counted
            .and(node.reference())
            .and_then(|reference| Some(reference.rest.first()?.span.start));
        (node.clone(), Span::new(node.expr.span.start, end.unwrap_or(node.expr.span.end)))
    }

    /// `node` in the words of the module that the code is for.
    pub fn copied(&self, node: &BoundExpr<'p>) -> Derived {
        self.copy((node.unwrapped(), node.expr.unwrapped().span))
    }

    pub(super) fn copy(&self, (node, span): (BoundExpr<'p>, Span)) -> Derived {
        let out_of_reach = || format!("`{}` cannot be written at the call.", one_line(node.text()));
        let mut parts = Vec::new();
        for reference in Reference::all_in(node.module(), node.expr) {
            let used = node.child(reference.expr);
            let root = reference.expr.as_reference().map_or("", |(root, _)| root);
            if self.is_home(&node) {
                if is_bound(&used, root) && !self.binds_alike(&used, root) {
                    return Err(out_of_reach());
                }
                continue;
            }
            let whole = match reference.referent {
                _ if is_bound(&used, root) => None,
                Referent::Variable(name) => passed_or_default(node.scope, name),
                Referent::Local(_) => node.scope.definition(&reference, None),
                Referent::Builtin("terraform", _) => continue,
                _ => None,
            };
            let whole = whole.ok_or_else(out_of_reach)?;
            let (definition, end) = match (self.flow.definition(&used), reference.rest.first()) {
                (Some(element), _) => (element, reference.expr.span.end),
                (None, step) => {
                    (whole, step.map_or(reference.expr.span.end, |step| step.span.start))
                }
            };
            let copy =
                self.flow.fuel.step(|| self.copied(&definition)).ok_or_else(out_of_reach)??;
            let tightness = match node.expr.parent_of(reference.expr) {
                _ if end < reference.expr.span.end => Tightness::Atom,
                parent => {
                    parent.map_or(Tightness::Conditional, |parent| Tightness::inside(&parent.kind))
                }
            };
            parts.push((Span::new(reference.expr.span.start, end), copy.at_least(tightness)));
        }
        parts.sort();
        let is_nested = parts.windows(2).any(|pair| pair[0].0.end > pair[1].0.start);
        let code = if parts.is_empty() || is_nested {
            node.file().slice(span).to_owned()
        } else {
            spliced(&node, parts)
        };
        if is_nested || (!self.is_home(&node) && code.len() > LONGEST_COPY) {
            Err(out_of_reach())
        } else {
            Ok(Term::new(code))
        }
    }

    /// Whether `each`, `count` or a `for` variable means at `node` what it means where the code goes.
    fn binds_alike(&self, node: &BoundExpr<'p>, name: &str) -> bool {
        match node.binder(name) {
            Some(clause) => {
                self.place.binder(name).is_some_and(|other| std::ptr::eq(other, clause))
            }
            None => {
                node.declaration().map(|block| block.index)
                    == self.place.declaration().map(|block| block.index)
            }
        }
    }

    /// For the output that `node` reads, a new one beside it that gives the answer.
    pub(super) fn exported(&self, node: &BoundExpr<'p>, question: &Question) -> Option<Term> {
        let reference = node.reference().filter(|_| self.is_home(node))?;
        let Referent::Block(call) = reference.referent else { return None };
        let [step] = reference.rest.get(usize::from(is_repeated(call))..)? else { return None };
        let value = self.flow.definition(node).filter(|_| call.kind() == "module")?;
        let (module, output) = (value.module(), value.declaration()?);
        let answer = Self::at(&value, self.flow.fuel).derived(&value, question).ok()?;

        // One more output would change the value of the module for whoever uses it whole.
        let tree = &node.scope.plan.tree;
        let is_used_whole = tree.callers(module.id).into_iter().any(|(caller, call)| {
            usages_of_block(caller, call).iter().any(|used| {
                used.reference.attribute().is_none() && used.argument.name() != "depends_on"
            })
        });
        if is_used_whole
            || answer.input().is_some()
            || tree.why_not_editable(&output.file.path).is_some()
        {
            return None;
        }
        let (base, description) = match (question, output.name()) {
            (Question::Itself, _) => return None,
            (Question::Length, name) => {
                (format!("{name}_count"), format!("The number of items in {name}"))
            }
            (_, name) => (format!("has_{name}"), format!("Whether {name} is set")),
        };
        let value_of =
            |name: &str| Some(module.declaration("output", &[name])?.argument("value")?.location());
        let name = free_name(&base, |name| {
            value_of(name).is_some_and(|value| value.text() != answer.code)
        });
        let mut changes = ChangeSet::default();
        if value_of(&name).is_none() {
            let description = quote(&format!("{description}, known when planning."));
            changes.add_block_after(
                output,
                &format!(
                    "output {} {{\ndescription = {description}\nvalue = {}\n}}",
                    quote(&name),
                    answer.code
                ),
            );
        }
        self.copied(node).ok()?;
        let code = spliced(node, vec![(step.span, format!(".{name}"))]);
        Some(Term::from_parts(code, [&answer]).needing(changes, None))
    }
}
