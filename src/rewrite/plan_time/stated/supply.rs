//! States a count or a flag at the call, and through each wrapper that cannot tell it itself.

use super::module_tests::ModuleTests;
use super::naming::Naming;
use super::value::StatedValue;
use crate::edit::free_name;
use crate::eval::value::Type;
use crate::eval::{BoundExpr, Caller, HelperKind, Referent, Scope};
use crate::rewrite::builder::FixBuilder;
use crate::rewrite::code::{Code, code, make};
use crate::rewrite::interface::HelperInput;
use crate::rewrite::names::{free_binding, identifier};
use crate::rewrite::plan_time::deriver::{
    Derived, Deriver, is_planned, references_behind, takes_inputs, unknowable,
};
use crate::rewrite::plan_time::simulation::SimulationCheck;
use crate::semantic::PathStep;
use crate::syntax::{ExprKind, ForClause};
use crate::workspace::Declaration;

/// What one helper input must agree with.
struct Meaning<'s, 'a, 'p> {
    /// The module's tests of the value, one for each way that they are spelled.
    tests: &'s [StatedValue<'a, 'p>],
    negated: bool,
}

impl<'a, 'p> StatedValue<'a, 'p> {
    /// The edits by which the helper input gets its value, as the needs of a null.
    pub(super) fn supplied(&self, naming: &Naming, tests: &ModuleTests<'p>) -> Derived {
        let others = tests.spellings().into_iter().filter(|test| {
            !self.is_per_element() && (test.property != self.property || !test.is_about(&self.subject))
        });
        let others = others.map(|test| Self::new(&test.subject, &test.property, &self.deriver));
        let tests = Vec::from_iter([self.clone()].into_iter().chain(others));
        self.supplied_to(self.subject.scope, &naming.variable, &Meaning { tests: &tests, negated: naming.negated })
    }

    fn supplied_to(&self, scope: Scope<'p>, name: &str, meaning: &Meaning<'_, 'a, 'p>) -> Derived {
        let is_stated = scope.variable(&name.into()).is_ok_and(|stated| !stated.is_null());
        let Some(Caller { scope: outer, call, instance }) = scope.caller().filter(|_| !is_stated) else {
            return Ok(make::null());
        };
        if let Some(passed) = scope.passed(name) {
            return match passed.reference().map(|reference| reference.referent) {
                Some(Referent::Variable(own)) if takes_inputs(outer) => self.supplied_to(outer, own, meaning),
                _ => Err(format!("`{}` passes `{name}` already, but as null.", call.address())),
            };
        }
        let source = call.argument("source").ok_or_else(|| unknowable(&self.subject, &self.property))?;
        let place = BoundExpr::new(outer, source, instance.bindings);
        let value = meaning.derived_at(&place).or_else(|why| {
            let check = SimulationCheck::of(&self.whole(), &self.property, outer, self.deriver.flow.fuel);
            if takes_inputs(outer) && check.needs_caller() {
                return self.passed_through(outer, call, name, meaning);
            }
            let each = meaning.tests.iter().map(|test| test.simulated(&check, scope));
            meaning.joined(each.collect::<Option<_>>().ok_or(why.clone())?).ok_or(why)
        })?;
        let read = references_behind(&self.whole());
        let inputs = read.iter().filter_map(|reference| match reference.referent {
            Referent::Variable(name) if scope == self.subject.scope => Some(name.as_str()),
            _ => None,
        });
        let mut fix = FixBuilder::default();
        fix.pass_input(call, name, &value, &Vec::from_iter(inputs.chain(self.kind().stem_of(name))));
        Ok(fix.attached_to(&make::null()))
    }

    /// The property as code that can stand at `place`.
    pub fn derived_at(&self, place: &BoundExpr<'p>) -> Derived {
        let deriver = self.deriver.at(place);
        match self.clause {
            Some(clause) => self.flags_at(&deriver, clause),
            None => deriver.derive_without_input(&self.subject, &self.property),
        }
    }

    /// The wrapper's own helper input, where that says the same.
    fn passed_on_at(&self, place: &BoundExpr<'p>) -> Option<Code> {
        let deriver = Deriver { passes_on: true, ..self.deriver.at(place) };
        let code = deriver.derive_without_input(&self.subject, &self.property).ok()?;
        let variable = code.as_named("var").filter(|_| !self.is_per_element())?;
        code.needs().inputs.iter().any(|input| input == variable).then(|| code.clone())
    }

    /// A map with the property of each element that a plan cannot tell it of.
    fn flags_at(&self, deriver: &Deriver<'a, 'p>, clause: &'p ForClause) -> Derived {
        let (whole, unknown) = (self.whole(), || unknowable(&self.subject, &self.property));
        let written = deriver.flow.resolved(&whole);
        if !matches!(written.expr.kind, ExprKind::Tuple(_) | ExprKind::Object(_)) {
            let shared = deriver.derive_without_input(&self.subject, &self.property).ok();
            if let Some(flag) = shared.filter(|shared| shared.needs().inputs.is_empty())
                && let Ok(all) = deriver.copied(&whole)
            {
                let key = free_binding("key", &[&flag]);
                return Ok(code!("{ for _key, _ in _all : _key => _flag }", key, all, flag));
            }
            if let Some(flags) = self.flags_by_for(&written, deriver) {
                return Ok(flags);
            }
        }
        let mut entries = Vec::new();
        for (key, element) in whole.value().ok().and_then(|it| it.elements()).ok_or_else(unknown)? {
            let bindings = self.subject.bindings.with(clause.value_name.clone(), element);
            let bindings = clause.key_name.iter().fold(bindings, |all, it| all.with(it.clone(), key.clone()));
            let subject = BoundExpr { bindings, ..self.subject.clone() };
            let key = key.convert(&Type::String, &whole.scope.plan.context).map_err(|_| unknown())?;
            let key = key.as_str().ok_or_else(unknown)?;
            let mut deriver = deriver.clone();
            deriver.flow.iteration = Some((clause, key.into()));
            let producers = deriver.flow.within(&whole, &[PathStep::Key(key.into())]);
            let is_written_out = producers.is_some_and(|found| found.len() == 1)
                && !matches!(written.expr.kind, ExprKind::For(_));
            if is_planned(&subject, &self.property) {
                // An element that is switched off today would fail once it is switched on.
                let flag = deriver.by_producers(&subject, &self.property).ok().filter(|flag| {
                    is_written_out && deriver.may_become_apply_time(&subject) && flag.needs().is_empty()
                });
                entries.extend(flag.map(|flag| (make::string(key), flag)));
                continue;
            }
            let flag = deriver.derive_without_input(&subject, &self.property)?;
            let risk = format!("It names the elements of `{}` as they are with today's inputs.", whole.text());
            entries.push((make::string(key), if is_written_out { flag } else { flag.at_risk(risk) }));
        }
        Ok(if entries.len() > 3 { make::object(entries).broken() } else { make::object(entries) })
    }

    /// For a collection that one `for` makes: the same `for`, with each element's flag as its value.
    fn flags_by_for(&self, written: &BoundExpr<'p>, deriver: &Deriver<'a, 'p>) -> Option<Code> {
        let ExprKind::For(each) = &written.expr.kind else { return None };
        let element = written.first_unknown_iteration(&each.value).filter(|_| deriver.is_home(written))?;
        let flag = deriver.at(&element).derive_without_input(&self.subject, &self.property).ok()?;
        let source = written.child(&each.clause.collection);
        deriver.copied(written).ok().filter(|_| !each.groups && flag.needs().inputs.is_empty())?;
        let flags = Code::edited(written, &[(each.value.span, flag)]);
        let keeps_indexes = each.condition.is_none() && matches!(source.ty(), Type::List(_) | Type::Tuple(_));
        let index = each.clause.key_name.as_deref().map_or_else(|| free_binding("index", &[&flags]), make::name);
        Some(match (&each.key, flags.as_for()) {
            (Some(_), _) => flags,
            (None, Some(parts)) if keeps_indexes => {
                let names = make::for_names(Some(&index.to_string()), &each.clause.value_name);
                flags.with_part(parts.names, &names).with_key(&index)
            }
            _ => code!("{ for index, flag in _flags : index => flag }", flags),
        })
    }

    /// Gives a wrapper an input that it only hands on.
    fn passed_through(
        &self,
        wrapper: Scope<'p>,
        call: &Declaration,
        name: &str,
        meaning: &Meaning<'_, 'a, 'p>,
    ) -> Derived {
        let module = wrapper.module();
        let is_shared = module.declarations_of("module").filter(|it| it.source() == call.source()).count() > 1;
        let base = match (HelperKind::Flag.stem_of(name), identifier(call.name())) {
            _ if !is_shared => name.to_owned(),
            (Some(stem), call) => format!("{}{call}_{stem}", name.split_once(stem).map_or("", |it| it.0)),
            (None, call) => format!("{call}_{name}"),
        };
        let input = HelperInput {
            kind: self.kind(),
            name: free_name(&base, |name| module.declaration("variable", &[name]).is_some()),
            beside: None,
            description: format!(
                "Passed to {} as {name}. Needed only where that is not known until apply.",
                call.address()
            ),
        };
        let mut fix = FixBuilder::default();
        let own = fix.ensure_input(module, &input);
        fix.rely_on(&self.supplied_to(wrapper, &own, meaning)?);
        Ok(fix.attached_to(&make::var(&own)))
    }
}

impl<'p> Meaning<'_, '_, 'p> {
    fn derived_at(&self, place: &BoundExpr<'p>) -> Derived {
        let passed_on = self.tests.iter().map(|test| test.passed_on_at(place).filter(|_| !self.negated));
        if let Some(code) = passed_on.collect::<Option<Vec<_>>>().and_then(|all| only_one(&all)) {
            return Ok(code);
        }
        let each = self.tests.iter().map(|test| test.derived_at(place)).collect::<Result<_, _>>()?;
        self.joined(each).ok_or_else(|| unknowable(&self.tests[0].subject, &self.tests[0].property))
    }

    /// One value that serves every test. Where they may differ, the value is not set, so a plan knows
    /// it, and a null leaves each test to itself.
    fn joined(&self, each: Vec<Code>) -> Option<Code> {
        if let Some(code) = only_one(&each) {
            return Some(if self.negated { code.not() } else { code });
        }
        let all = each.into_iter().reduce(|all, next| all.and(&next))?;
        let is_usable = all.as_bool().is_none() && !all.needs().conflicts;
        is_usable.then(|| make::conditional(&all, &make::bool(!self.negated), &make::null()))
    }
}

fn only_one(codes: &[Code]) -> Option<Code> {
    let first = codes.first().filter(|first| codes.iter().all(|code| code == *first))?;
    Some(codes.iter().fold(first.clone(), |all, code| all.resting_on(code))).filter(|it| !it.needs().conflicts)
}
