//! The `validation` or `precondition` that stops a run in which a stated count or flag is wrong.

use super::module_tests::{ModuleTests, resources_decided_by};
use super::naming::Naming;
use super::null_safe::null_safe;
use super::value::StatedValue;
use crate::rewrite::builder::FixBuilder;
use crate::rewrite::code::{Code, code, make};
use crate::rewrite::names::free_binding;
use crate::rewrite::new_block::NewBlock;
use crate::semantic::{is_guaranteed, may_have_precondition};
use crate::workspace::{Declaration, Version};

const VALIDATION_ACROSS_VARIABLES: Version = Version::new(1, 9, 0);

impl<'p> StatedValue<'_, 'p> {
    /// Declares the helper input. It is checked against the first of `tests`, if they are given.
    pub(super) fn declare(
        &self,
        naming: &Naming,
        tests: Option<&ModuleTests<'p>>,
        fix: &mut FixBuilder,
    ) {
        let (module, input) = (self.module(), self.helper_input(naming));
        let Some(tests) = tests.filter(|_| self.deriver.settings.guards) else {
            fix.ensure_input(module, &input);
            return;
        };
        // Every test of the module must lead to the same guard.
        let first =
            tests.plain.first().map(|(_, it)| Self::new(&it.subject, &it.property, &self.deriver));
        let (first, stated) = (first.as_ref().unwrap_or(self), make::var(&naming.variable));
        let rule = |kind, carrier| {
            let agrees = first.agrees_with(&stated, naming.negated, carrier);
            let holds = match self.is_per_element() {
                true => agrees,
                false => code!("_stated == null || _agrees", stated, agrees),
            };
            rule(kind, &holds, &self.complaint(&naming.variable, naming))
        };
        let is_validated = is_guaranteed(module, VALIDATION_ACROSS_VARIABLES);
        let validation = is_validated.then(|| rule("validation", None));
        fix.ensure_validated_input(module, &input, validation.as_ref());
        if let Some(carrier) = first.carrier().filter(|_| !is_validated) {
            fix.add_to_lifecycle(carrier, &rule("precondition", Some(carrier)));
        }
    }

    /// For a value that `local` states, with no variable to validate.
    pub(super) fn guard_local(&self, local: &Code, fix: &mut FixBuilder) {
        if let Some(carrier) = self.carrier().filter(|_| self.deriver.settings.guards) {
            let holds = self.agrees_with(local, false, Some(carrier));
            let complaint = self.complaint(&local.to_string(), &Naming::plain(String::new()));
            fix.add_to_lifecycle(carrier, &rule("precondition", &holds, &complaint));
        }
    }

    fn agrees_with(&self, stated: &Code, negated: bool, carrier: Option<&Declaration>) -> Code {
        if self.is_per_element() {
            let all = Code::of(&self.whole());
            let [key, flag] = ["key", "flag"].map(|name| free_binding(name, &[&all]));
            let test = self.test_of_element(&key, &all.index(&key));
            let stated = match stated.as_named("var") {
                Some(_) => code!("coalesce(_stated, {})", stated),
                None => stated.clone(),
            };
            return code!(
                "alltrue([for _key, _flag in _stated : _flag == _test])",
                key,
                flag,
                stated,
                test
            );
        }
        let within = carrier.and_then(|it| it.argument("count"));
        let actual = null_safe(&self.subject, &self.property, within);
        code!("_stated == _actual", stated, actual = if negated { actual.not() } else { actual })
    }

    /// A resource that waits for the value already.
    fn carrier(&self) -> Option<&'p Declaration> {
        let mut resources = resources_decided_by(&self.whole()).into_iter();
        resources.find(|resource| may_have_precondition(self.subject.scope, resource))
    }
}

fn rule(kind: &str, condition: &Code, complaint: &str) -> NewBlock {
    NewBlock::new(kind, &[])
        .argument("condition", &condition.on_one_line())
        .argument("error_message", &make::string(complaint))
}
