//! Passes a stated answer at the call, and through each wrapper that cannot give it itself.

use super::companion::{Companion, declared_as};
use super::derive::{Derived, Deriver, is_planned, reached, takes_inputs, unknowable};
use super::simulation::Audit;
use super::term::{Term, Tightness};
use crate::codemod::code::free_variable;
use crate::edit::ChangeSet;
use crate::eval::value::Type;
use crate::eval::{BoundExpr, Caller, Referent, Scope};
use crate::rewrite::Proposal;
use crate::semantic::PathStep;
use crate::syntax::{ExprKind, object_key};

impl<'p> Companion<'_, 'p> {
    /// The edits by which the variable `name` of `scope` gets the answer. Its code is nothing.
    pub fn supplied(&self, scope: Scope<'p>, name: &str) -> Derived {
        let is_stated = scope.variable(&name.into()).is_ok_and(|stated| !stated.is_null());
        let Some(Caller { scope: outer, call, instance }) = scope.caller().filter(|_| !is_stated)
        else {
            return Ok(Term::default());
        };
        if let Some(passed) = scope.passed(name) {
            return match passed.reference().map(|reference| reference.referent) {
                Some(Referent::Variable(relayed)) if takes_inputs(outer) => {
                    self.supplied(outer, relayed)
                }
                _ => Err(format!("`{}` passes `{name}` already, but as null.", call.address())),
            };
        }
        let source =
            call.argument("source").ok_or_else(|| unknowable(&self.subject, &self.question))?;
        let place = BoundExpr::new(outer, source, instance.bindings);
        let is_whole = |answer: Term| answer.add_to(&mut Proposal::default()).map(|()| answer);
        let answer = self.answer_at(&place).and_then(is_whole).or_else(|why| {
            let audit = Audit::of(&self.whole(), &self.question, outer, self.fuel);
            if takes_inputs(outer) && audit.needs_caller() {
                self.passed_through(outer, call.name(), name)
            } else {
                self.simulated(&audit, scope).ok_or(why)
            }
        })?;
        let answer = answer.relay.as_deref().unwrap_or(&answer);

        let read = reached(&self.whole());
        let inputs = read.iter().filter_map(|reference| match reference.referent {
            Referent::Variable(name) if scope == self.subject.scope => Some(name.as_str()),
            _ => None,
        });
        let related = inputs.chain(name.strip_prefix("has_")).chain(name.strip_suffix("_count"));
        let after = related
            .filter_map(|name| call.block().body.attribute(name))
            .max_by_key(|attribute| attribute.span);
        let mut changes = ChangeSet::default();
        changes.add_argument(
            &call.file,
            call.block(),
            name,
            &answer.at_least(Tightness::Conditional),
            after,
        );
        Ok(Term::from_parts(String::new(), [answer]).needing(changes, Some(name)))
    }

    /// The answer as code that can stand at `place`.
    pub fn answer_at(&self, place: &BoundExpr<'p>) -> Derived {
        let deriver = Deriver::at(place, self.fuel);
        let Some(elements) = self.elements else {
            return deriver.derived(&self.subject, &self.question);
        };
        let (whole, unknown) = (self.whole(), || unknowable(&self.subject, &self.question));
        let written = deriver.flow.resolved(&whole);
        if !matches!(written.expr.kind, ExprKind::Tuple(_) | ExprKind::Object(_)) {
            let shared = deriver
                .derived(&self.subject, &self.question)
                .ok()
                .filter(|shared| shared.input().is_none());
            if let (Some(shared), Ok(collection)) = (shared, deriver.copied(&whole)) {
                return Ok(Term::from_parts(
                    format!("{{ for key, _ in {} : key => {} }}", collection.code, shared.code),
                    [&shared],
                ));
            }
        }
        let (mut entries, mut answers) = (Vec::new(), Vec::new());
        for (key, element) in
            whole.value().ok().and_then(|collection| collection.elements()).ok_or_else(unknown)?
        {
            let mut bindings = self.subject.bindings.with(elements.value_name.clone(), element);
            bindings = elements
                .key_name
                .iter()
                .fold(bindings, |bindings, name| bindings.with(name.clone(), key.clone()));
            let subject = BoundExpr { bindings, ..self.subject.clone() };
            if is_planned(&subject, &self.question) {
                continue;
            }
            let key =
                key.convert(&Type::String, &place.scope.plan.context).map_err(|_| unknown())?;
            let key = key.as_str().ok_or_else(unknown)?;
            let mut deriver = deriver.clone();
            deriver.flow.iteration = Some((elements, key.into()));
            let answer = deriver.derived(&subject, &self.question)?;
            let is_written_out = deriver
                .flow
                .within(&whole, &[PathStep::Key(key.into())])
                .is_some_and(|found| found.len() == 1)
                && !matches!(written.expr.kind, ExprKind::For(_));
            entries.push(format!("{} = {}", object_key(key), answer.code));
            answers.push(if is_written_out {
                answer
            } else {
                answer.at_risk(format!(
                    "It names the members of `{}` as they are with today's inputs.",
                    whole.text()
                ))
            });
        }
        let code = if entries.len() > 3 {
            format!("{{\n{}\n}}", entries.join("\n"))
        } else {
            format!("{{ {} }}", entries.join(", "))
        };
        Ok(Term::from_parts(code, &answers))
    }

    /// Gives a wrapper an input that it only hands on.
    fn passed_through(&self, wrapper: Scope<'p>, call: &str, name: &str) -> Derived {
        let module = wrapper.module();
        let description = format!(
            "Passed to module.{call} as {name}. Needed only where that is not known until apply."
        );
        let declared = declared_as(module, &description);
        let is_shared = |other: &&crate::workspace::Declaration| {
            other.source() == module.declaration("module", &[call]).and_then(|own| own.source())
        };
        let base = if module.declarations_of("module").filter(is_shared).count() > 1 {
            qualified(name, call)
        } else {
            name.to_owned()
        };
        let own = declared
            .map_or_else(|| free_variable(module, &base), |variable| variable.name().to_owned());
        let mut changes = ChangeSet::default();
        if declared.is_none() {
            self.declare(module, &own, description, None, &mut changes);
        }
        Ok(Term::from_parts(format!("var.{own}"), [&self.supplied(wrapper, &own)?])
            .needing(changes, None))
    }
}

/// `name` for one of several calls of a module.
fn qualified(name: &str, call: &str) -> String {
    let call = call.replace('-', "_");
    name.strip_prefix("has_")
        .map_or_else(|| format!("{call}_{name}"), |rest| format!("has_{call}_{rest}"))
}
