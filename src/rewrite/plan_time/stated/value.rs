//! Writes a stated count or flag: its helper input, and the code that reads it.

use super::existing::ExistingOverride;
use super::module_tests::{ModuleTests, overrides, resources_decided_by};
use super::naming::Naming;
use super::null_safe::{iterable, null_safe};
use crate::edit::LocalPlace;
use crate::eval::value::Type;
use crate::eval::{BoundExpr, HelperKind, one_line};
use crate::rewrite::builder::FixBuilder;
use crate::rewrite::code::{Code, code, make};
use crate::rewrite::interface::place_near;
use crate::rewrite::plan_time::deriver::{Derived, Deriver, input_path, uses_bound_name};
use crate::rewrite::plan_time::property::{Property, PropertyTest};
use crate::syntax::ForClause;
use crate::workspace::Module;

#[derive(Clone)]
pub struct StatedValue<'a, 'p> {
    pub subject: BoundExpr<'p>,
    pub property: Property,
    /// The `for` that tests each element of a collection, if one does.
    pub clause: Option<&'p ForClause>,
    pub deriver: Deriver<'a, 'p>,
}

impl<'a, 'p> StatedValue<'a, 'p> {
    pub fn new(subject: &BoundExpr<'p>, property: &Property, deriver: &Deriver<'a, 'p>) -> Self {
        let (subject, property) = (subject.unwrapped(), property.clone());
        Self { subject, property, clause: None, deriver: deriver.clone() }
    }

    /// If one value, or one for each element of a list or a map, serves `test`.
    pub fn of(test: &PropertyTest<'p>, deriver: &Deriver<'a, 'p>) -> Option<Self> {
        let (subject, mut binders) = (&test.subject, Vec::new());
        let single = Self::new(subject, &test.property, deriver);
        subject.expr.free_references(&mut |_, name, _| binders.extend(subject.binder(name)));
        let Some(&clause) = binders.first() else {
            return (!uses_bound_name(subject)).then_some(single);
        };
        let collection = subject.child(&clause.collection);
        let fits = binders.iter().all(|other| std::ptr::eq(*other, clause))
            && test.property != Property::Length
            && !uses_bound_name(&collection)
            && !matches!(collection.ty(), Type::Set(_));
        fits.then_some(Self { clause: Some(clause), ..single })
    }

    /// The edits by which the caller states what `existing` lets it.
    pub fn of_override(existing: &ExistingOverride<'p>, deriver: &Deriver<'a, 'p>) -> Derived {
        let unknowable =
            || format!("`{}` cannot be stated at the call.", one_line(existing.actual.text()));
        let value = Self::of(&existing.test, deriver).ok_or_else(unknowable)?;
        let naming = Naming::of_override(existing).ok_or_else(unknowable)?;
        value.supplied(&naming, &value.module_tests())
    }

    pub fn module(&self) -> &'p Module {
        self.subject.module()
    }

    pub fn is_per_element(&self) -> bool {
        self.clause.is_some()
    }

    pub(super) fn kind(&self) -> HelperKind {
        match (self.clause, &self.property) {
            (Some(_), _) => HelperKind::FlagPerElement,
            (None, Property::Length) => HelperKind::Count,
            (None, _) => HelperKind::Flag,
        }
    }

    /// What it is about: the subject, or the collection that the subject is a part of.
    pub fn whole(&self) -> BoundExpr<'p> {
        let collection = self.clause.map(|clause| self.subject.child(&clause.collection));
        collection.unwrap_or_else(|| self.subject.clone()).unwrapped()
    }

    fn module_tests(&self) -> ModuleTests<'p> {
        if !self.is_per_element() {
            return ModuleTests::of(&self.subject, &self.property);
        }
        let (mut overrides, actual) = (overrides(self.subject.scope), self.actual_per_element());
        overrides.retain(|existing| Code::of(&existing.actual) == actual);
        ModuleTests { overrides, plain: Vec::new() }
    }

    /// The property as the caller states it, or else as the value has it.
    pub fn stated_by_caller(&self) -> Derived {
        let (module, tests, mut fix) = (self.module(), self.module_tests(), FixBuilder::default());
        let existing = tests.overrides.iter().find_map(Naming::of_override);
        if existing.is_none() {
            self.check_worth_preventing()?;
        }
        let naming = existing.clone().unwrap_or_else(|| self.naming(&tests));
        let stated = make::var(&naming.variable);
        let is_only_passed_on = self.deriver.passes_on && tests.plain.is_empty();
        if existing.is_none() {
            self.declare(&naming, (!is_only_passed_on).then_some(&tests), &mut fix);
        }
        fix.rely_on(&self.supplied(&naming, &tests)?);
        fix.note_input(&naming.variable);
        let is_same = |it: &&ExistingOverride<'p>| {
            it.variable() == Some(&naming.variable)
                && it.test.negated == naming.negated
                && (self.is_per_element()
                    || it.test.property == self.property && it.test.is_about(&self.subject))
                && it.node.expr.as_call().is_some()
        };
        let is_repeated = tests.plain.len() > 1 && tests.spellings().len() == 1;
        let read = match tests.overrides.iter().filter(is_same).find_map(ExistingOverride::local) {
            _ if self.deriver.passes_on => stated,
            Some(local) => make::local(local),
            None if is_repeated || self.is_per_element() => {
                let value = self.overridden(&stated, naming.negated, false);
                fix.ensure_local(module, self.place(&tests), &naming.variable, &value, None)
            }
            None => self.overridden(&stated, naming.negated, self.is_in_place()),
        };
        Ok(fix.attached_to(&if naming.negated { read.not() } else { read }))
    }

    /// A local that holds `stated`, for a property that this module can tell itself.
    pub fn stated_here(&self, stated: &Code) -> Code {
        let (tests, mut fix) = (self.module_tests(), FixBuilder::default());
        let is_same = |it: &&ExistingOverride<'p>| {
            it.variable().is_none() && it.test.property == self.property && !it.test.negated
        };
        if let Some(local) =
            tests.overrides.iter().filter(is_same).find_map(ExistingOverride::local)
        {
            return make::local(local);
        }
        let (name, value) = (self.plain_name(), self.overridden(stated, false, false));
        let comment = "Stated here, as a plan cannot tell it from the value.";
        let local =
            fix.ensure_local(self.module(), self.place(&tests), &name, &value, Some(comment));
        self.guard_local(&local, &mut fix);
        fix.attached_to(&local)
    }

    /// `stated`, or where that is null the old test.
    fn overridden(&self, stated: &Code, negated: bool, is_in_place: bool) -> Code {
        let actual = match is_in_place {
            _ if self.is_per_element() => {
                return make::call("merge", [self.actual_per_element(), stated.clone()]);
            }
            true => self.property.about(&Code::of(&self.subject)),
            false => null_safe(&self.subject, &self.property, None),
        };
        code!(
            "coalesce(_stated, _actual)",
            stated,
            actual = if negated { actual.not() } else { actual }
        )
    }

    /// Whether the code goes where the subject is written, under the same conditions.
    fn is_in_place(&self) -> bool {
        let place = &self.deriver.place;
        std::ptr::eq(place.argument.attribute, self.subject.argument.attribute)
            && place.expr.span.contains(self.subject.expr.span)
    }

    /// Blocks that name the elements differently still share it.
    fn actual_per_element(&self) -> Code {
        let test = self.test_of_element(&make::name("key"), &make::name("item"));
        code!("{ for key, item in _all : key => _test }", all = iterable(&self.whole()), test)
    }

    /// The test, with other code for the variables of its `for`.
    pub(super) fn test_of_element(&self, key: &Code, element: &Code) -> Code {
        let names = self.clause.into_iter().flat_map(|clause| {
            clause.key_name.iter().map(|name| (name, key)).chain([(&clause.value_name, element)])
        });
        let holes = names.flat_map(|(name, code)| {
            self.subject.expr.spans_of_name(name).into_iter().map(|span| (span, code.clone()))
        });
        self.property.about(&Code::edited(&self.subject, &Vec::from_iter(holes)))
    }

    /// Near the first test, so that every user of the local agrees on the place.
    fn place(&self, tests: &ModuleTests<'p>) -> LocalPlace<'p> {
        let is_in_block = self.subject.declaration().is_some_and(|block| block.kind() != "locals");
        match (tests.plain.first(), resources_decided_by(&self.whole()).first()) {
            (Some((first, _)), _) => place_near(first),
            (None, Some(resource)) if is_in_block => LocalPlace::Above(resource),
            _ => place_near(&self.subject),
        }
    }

    /// Before any caller fails, a maintainer takes an input that is plainly about another.
    fn check_worth_preventing(&self) -> Result<(), String> {
        let (whole, flow) = (self.whole(), &self.deriver.flow);
        let compacted = flow.resolved(&whole);
        let inner = compacted.expr.as_plain_call().and_then(|(_, arguments)| match arguments {
            [only] => Some(compacted.child(only)),
            _ => None,
        });
        match input_path(&whole).or_else(|| input_path(&inner.unwrap_or(compacted))) {
            None if self.subject.scope.is_ahead_of_need() => Err(format!(
                "`{}` is made from several values, so an input that states it is worth adding only once a caller fails.",
                one_line(whole.text())
            )),
            _ => Ok(()),
        }
    }
}
