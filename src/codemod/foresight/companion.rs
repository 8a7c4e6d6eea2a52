//! An answer that is stated ahead of apply: its optional input, its local and its guard.

use std::collections::BTreeSet;

use super::derive::{Derived, name_span, reached, uses_bound_name};
use super::fallback::{iterable, null_safe};
use super::hardened::Hardened;
use super::question::{Query, Question};
use super::term::{Term, Tightness};
use crate::codemod::code::{may_use, spliced};
use crate::edit::{ChangeSet, LocalPlace, NewVariable, free_name};
use crate::eval::value::Type;
use crate::eval::{BoundExpr, Referent};
use crate::semantic::Fuel;
use crate::syntax::{ForClause, quote};
use crate::workspace::{Declaration, Module, Version};

const CHECK_BLOCKS: Version = Version::new(1, 5, 0);
const VALIDATION_ACROSS_VARIABLES: Version = Version::new(1, 9, 0);
/// A longer fallback gets a local of its own, as the guard repeats it.
const LONGEST_REPEATED: usize = 40;

#[derive(Clone)]
pub struct Companion<'a, 'p> {
    pub subject: BoundExpr<'p>,
    pub question: Question,
    /// The `for` over whose elements the question is asked, if it is asked of each.
    pub elements: Option<&'p ForClause>,
    pub fuel: &'a Fuel,
}

impl<'a, 'p> Companion<'a, 'p> {
    pub fn new(subject: &BoundExpr<'p>, question: &Question, fuel: &'a Fuel) -> Self {
        Self { subject: subject.unwrapped(), question: question.clone(), elements: None, fuel }
    }

    /// The companion for `query`, if one answer, or one for each element of a list or map, serves it.
    pub fn of(query: &Query<'p>, fuel: &'a Fuel) -> Option<Self> {
        let whole = Self::new(&query.subject, &query.question, fuel);
        let mut binders = Vec::new();
        query
            .subject
            .expr
            .free_references(&mut |_, root, _| binders.extend(query.subject.binder(root)));
        let Some(&clause) = binders.first() else {
            return (!uses_bound_name(&query.subject)).then_some(whole);
        };
        let collection = query.subject.child(&clause.collection);
        let fits = binders.iter().all(|other| std::ptr::eq(*other, clause))
            && query.question != Question::Length
            && !uses_bound_name(&collection)
            && !matches!(collection.ty(), Type::Set(_));
        fits.then_some(Self { elements: Some(clause), ..whole })
    }

    pub fn module(&self) -> &'p Module {
        self.subject.module()
    }

    /// What the question is about: the subject, or the collection that it is a part of.
    pub fn whole(&self) -> BoundExpr<'p> {
        self.elements.map_or_else(
            || self.subject.clone(),
            |elements| self.subject.child(&elements.collection).unwrapped(),
        )
    }

    /// The local that holds what the caller states, or else the answer itself.
    pub fn stated_by_caller(&self) -> Derived {
        let (module, actual) = (self.module(), self.actual());
        if let Some((local, variable)) = Hardened::existing(self.subject.scope, &actual) {
            let supplied = self.supplied(self.subject.scope, variable)?;
            let relay = Term::from_parts(format!("var.{variable}"), [&supplied]);
            return Ok(Term::from_parts(format!("local.{local}"), [&supplied]).relayed_as(relay));
        }
        let declared = declared_as(module, &self.description());
        let name = declared.map_or_else(|| self.free_name(), |variable| variable.name().to_owned());
        let supplied = self.supplied(self.subject.scope, &name)?;

        let local = free_name(&name, |name| module.local(name).is_some());
        let mut changes = ChangeSet::default();
        let stated = format!("var.{name}");
        let actual = self.short(actual, &local, &mut changes);
        let is_right = match self.elements {
            Some(_) => format!("merge({actual}, {stated}) == {actual}"),
            None => format!(
                "{stated} == null || {stated} == {}",
                Term::new(&actual).at_least(Tightness::Sum)
            ),
        };
        let required = module.required_version.as_ref().and_then(|required| required.lowest());
        let validation = required
            .is_some_and(|lowest| lowest >= VALIDATION_ACROSS_VARIABLES)
            .then(|| self.rule("validation", &is_right, &name));
        match (declared, &validation) {
            (None, _) => {
                self.declare(module, &name, self.description(), validation.clone(), &mut changes)
            }
            (Some(variable), Some(validation)) => {
                changes.add_nested_block(&variable.file, variable.block(), validation)
            }
            (Some(_), None) => {}
        }
        let guard = validation.is_none().then_some(is_right.as_str());
        self.define(&local, [&stated, &actual], guard, &name, &mut changes);

        let mut only_declared = ChangeSet::default();
        if declared.is_none() {
            self.declare(module, &name, self.description(), None, &mut only_declared);
        }
        let relay = Term::from_parts(stated, [&supplied]).needing(only_declared, Some(&name));
        Ok(Term::from_parts(format!("local.{local}"), [&supplied])
            .needing(changes, Some(&name))
            .relayed_as(relay))
    }

    /// The local that holds `expected`, guarded, for an answer that this module can give itself.
    pub fn stated_here(&self, expected: &Term) -> Term {
        let (module, actual) = (self.module(), self.actual());
        if let Some(local) = Hardened::existing_expectation(self.subject.scope, &actual) {
            return Term::new(format!("local.{local}"));
        }
        let (local, mut changes) = (self.free_name(), ChangeSet::default());
        let name = free_name(&format!("{local}_expected"), |name| module.local(name).is_some());
        changes.add_local(module, self.place(), &name, &expected.code, None);
        let (stated, actual) = (format!("local.{name}"), self.short(actual, &local, &mut changes));
        let is_right = match self.elements {
            Some(_) => format!("merge({actual}, {stated}) == {actual}"),
            None => format!("{stated} == {}", Term::new(&actual).at_least(Tightness::Sum)),
        };
        self.define(&local, [&stated, &actual], Some(&is_right), &stated, &mut changes);
        Term::from_parts(format!("local.{local}"), [expected]).needing(changes, None)
    }

    /// The answer as the old code found it.
    fn actual(&self) -> String {
        let Some(elements) = self.elements else { return null_safe(&self.subject, &self.question) };
        // Blocks that name the elements differently still share it.
        let mut names = Vec::new();
        self.subject.expr.free_references(&mut |used, root, _| {
            let name = if root == elements.value_name { "item" } else { "key" };
            names.extend(elements.binds(root).then(|| (name_span(used, root), name.to_owned())));
        });
        let test = self.question.about(&Term::new(spliced(&self.subject, names))).code;
        format!("{{ for key, item in {} : key => {test} }}", iterable(&self.whole()))
    }

    fn short(&self, actual: String, local: &str, changes: &mut ChangeSet) -> String {
        if actual.len() <= LONGEST_REPEATED && self.elements.is_none() && !actual.contains('\n') {
            return actual;
        }
        let name =
            free_name(&format!("{local}_actual"), |name| self.module().local(name).is_some());
        changes.add_local(
            self.module(),
            self.place(),
            &name,
            &Term::new(actual).at_least(Tightness::Conditional),
            None,
        );
        format!("local.{name}")
    }

    /// A guard that is part of the value holds back every block that uses it, which a precondition
    /// cannot do for a module call, and it works in every version.
    fn define(
        &self,
        local: &str,
        [stated, actual]: [&str; 2],
        is_right: Option<&str>,
        blamed: &str,
        changes: &mut ChangeSet,
    ) {
        let module = self.module();
        let (values, convert) = match (self.elements, &self.question) {
            (Some(_), _) => (vec![format!("merge({actual}, {stated})")], "tobool"),
            (None, question) => (
                vec![stated.to_owned(), actual.to_owned()],
                if *question == Question::Length { "tonumber" } else { "tobool" },
            ),
        };
        let code = match (is_right, &values[..]) {
            (None, [merged]) => merged.clone(),
            (None, _) => format!("coalesce({})", values.join(", ")),
            (Some(is_right), _) => format!(
                "coalesce(\n{},\n# Never the result: it stops the run if {blamed} is wrong.\n{is_right}\n? null\n: {convert}({}),\n)",
                values.join(",\n"),
                quote(&self.complaint(blamed)),
            ),
        };
        changes.add_local(module, self.place(), local, &code, None);
        if is_right.is_some()
            && self.may_add_check()
            && let Some(anchor) = self.anchor()
        {
            let name = free_name(local, |name| module.declaration("check", &[name]).is_some());
            let holds = format!("local.{local} == {}", Term::new(actual).at_least(Tightness::Sum));
            let comment = format!(
                "# Keeps the guard in local.{local} in force when nothing is created from it."
            );
            changes.add_block_after(
                anchor,
                &format!(
                    "{comment}\ncheck {} {{\n{}\n}}",
                    quote(&name),
                    self.rule("assert", &holds, blamed)
                ),
            );
        }
    }

    /// A module that names no version still runs on that of whatever calls it.
    fn may_add_check(&self) -> bool {
        let plan = self.subject.scope.plan;
        let (mut waiting, mut seen) = (vec![self.module()], BTreeSet::new());
        while let Some(module) = waiting.pop() {
            let required = module.required_version.as_ref();
            if required
                .and_then(|required| required.highest(Version::CURRENT))
                .is_some_and(|highest| highest < CHECK_BLOCKS)
            {
                return false;
            }
            let callers = plan.tree.callers(module.id).into_iter().map(|(caller, _)| caller);
            waiting.extend(callers.filter(|caller| seen.insert(caller.id)));
        }
        plan.deployment.root.version >= CHECK_BLOCKS && may_use(self.module(), CHECK_BLOCKS)
    }

    fn rule(&self, kind: &str, condition: &str, blamed: &str) -> String {
        format!(
            "{kind} {{\ncondition = {condition}\nerror_message = {}\n}}",
            quote(&self.complaint(blamed))
        )
    }

    pub fn declare(
        &self,
        module: &Module,
        name: &str,
        description: String,
        validation: Option<String>,
        changes: &mut ChangeSet,
    ) {
        let type_code = match (self.elements, &self.question) {
            (Some(_), _) => "map(bool)",
            (None, Question::Length) => "number",
            (None, _) => "bool",
        };
        let beside = self
            .beside()
            .filter(|_| module.id == self.module().id)
            .map(|variable| variable.name().to_owned());
        let (name, blocks) = (name.to_owned(), Vec::from_iter(validation));
        let variable = NewVariable {
            name,
            description,
            type_code: type_code.to_owned(),
            default_code: "null".to_owned(),
            blocks,
            beside,
        };
        changes.add_variable(module, variable);
    }

    /// The variable that it is about, or the first of them.
    pub fn beside(&self) -> Option<&'p Declaration> {
        reached(&self.whole()).iter().find_map(|reference| match reference.referent {
            Referent::Variable(name) => self.module().declaration("variable", &[name]),
            _ => None,
        })
    }

    /// The first block that reads the same thing, so that every user of the local agrees on it.
    fn first_user(&self) -> Option<&'p Declaration> {
        let (whole, own) = (self.whole(), self.subject.declaration()?);
        let decides = |block: &&Declaration| {
            let mut arguments =
                ["count", "for_each"].iter().filter_map(|name| block.argument(name));
            arguments.any(|argument| argument.location().text().contains(whole.text()))
        };
        self.module()
            .declarations()
            .iter()
            .filter(|block| std::sync::Arc::ptr_eq(&block.file, &own.file))
            .find(decides)
            .or(Some(own))
    }

    fn place(&self) -> LocalPlace<'p> {
        match (self.subject.declaration(), self.first_user()) {
            (Some(own), Some(first)) if own.kind() != "locals" => LocalPlace::Above(first),
            _ => LocalPlace::Before(self.subject.argument),
        }
    }

    /// What the check follows: like a validation, it stays with the variable.
    fn anchor(&self) -> Option<&'p Declaration> {
        let is_open = |variable: &&Declaration| {
            self.subject.scope.plan.tree.why_not_editable(&variable.file.path).is_none()
        };
        self.beside().filter(is_open).or_else(|| self.first_user())
    }
}

/// A variable that an earlier fix gave this description.
pub fn declared_as<'p>(module: &'p Module, description: &str) -> Option<&'p Declaration> {
    module.declarations_of("variable").find(|variable| {
        variable.argument("description").and_then(|text| text.value().as_str()) == Some(description)
    })
}
