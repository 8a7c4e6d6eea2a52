//! Where the module exists already, what used to cross its boundary may no longer need to.

use super::crossing::Crossing;
use super::{Extraction, types};
use crate::eval::value::Type;
use crate::eval::{Reference, Referent};
use crate::rewrite::Code;
use crate::semantic::{Mention, Role, usages_of_variable};
use crate::syntax::{Attribute, Span, Step};
use crate::workspace::{Argument, Declaration};

impl<'a> Extraction<'a> {
    /// Removes each variable that is only given something that moves, which its readers then read
    /// themselves. Gives the arguments that go.
    pub(super) fn inline_inputs(&mut self) -> Vec<*const Attribute> {
        let Some((call, called)) = self.destination.existing else { return Vec::new() };
        let mut inlined = Vec::new();
        for argument in
            call.inputs().filter(|_| called.test_files().is_empty() && called.twins.is_empty())
        {
            let is_plain =
                |it: &Reference<'_>| it.rest.iter().all(|step| Step::attribute(step).is_some());
            let reference = Reference::parse(self.module, argument.value()).filter(is_plain);
            let reference = reference.filter(|it| self.moving.has(it.referent));
            let crossing = reference
                .and_then(|it| Crossing::of(self.scope, it))
                .filter(Crossing::is_used_whole);
            let variable = crossing.and_then(|it| self.variable_keeping(argument, &it));
            let usages = usages_of_variable(called, argument.name());
            let are_values = usages.iter().all(|it| {
                it.role() == Role::Value && it.argument.is_native() && !it.block.is_overridden()
            });
            let Some(variable) =
                variable.filter(|it| are_values && called.would_take_new_code(&it.file.path))
            else {
                continue;
            };
            for usage in usages {
                self.outside.replace(
                    usage.argument.file,
                    usage.reference.head(),
                    argument.file.slice(argument.value().span),
                );
            }
            self.outside.remove(&variable.file, None, variable.block().span);
            self.outside.changes.remove_item(argument.file, argument.attribute.span);
            inlined.push(std::ptr::from_ref(argument.attribute));
        }
        inlined
    }

    /// The variable that the call gives this very value.
    pub(super) fn passed_already(&self, crossing: &Crossing<'a>) -> Option<&'a str> {
        let mut alike = self
            .destination
            .existing?
            .0
            .inputs()
            .filter(|it| Code::of_argument(*it) == crossing.value);
        Some(alike.find_map(|it| self.variable_keeping(it, crossing))?.name())
    }

    /// The variable that `argument` sets, if it neither checks its value nor changes it.
    fn variable_keeping(
        &self,
        argument: Argument<'_>,
        crossing: &Crossing<'a>,
    ) -> Option<&'a Declaration> {
        let variable = self.destination.module()?.declaration("variable", &[argument.name()])?;
        let ty = self.scope.variable_type(variable);
        let outer = || self.outer_variable(crossing).map(|it| self.scope.variable_type(it));
        let keeps_type = ty == Type::Any
            || outer().or_else(|| types::of_value(self.scope, crossing, false)) == Some(ty);
        let has_optional = variable
            .argument("type")
            .is_some_and(|it| it.file.slice(it.value().span).contains("optional"));
        let is_checked =
            !variable.nested_blocks().is_empty() && self.moving.has(crossing.reference.referent);
        let keeps_value = variable.flag("nullable") != Some(false)
            && (variable.flag("sensitive") == Some(true)) == crossing.is_sensitive(self.scope);
        (keeps_type && keeps_value && !has_optional && !is_checked && !variable.is_overridden())
            .then_some(variable)
    }

    /// For moving code that reads an output of the module that it moves to.
    pub(super) fn inline_output(
        &mut self,
        mention: Mention<'a>,
        reference: Reference<'a>,
    ) -> Result<(), String> {
        let output = reference
            .attribute()
            .and_then(|name| self.destination.module()?.declaration("output", &[name]));
        let Some(value) = output.and_then(|it| it.argument("value")).filter(Argument::is_native)
        else {
            return Err(self.refusal(
                &mention,
                "this reads the module that it would move to, and not one output of it",
            ));
        };
        let is_inlined = |it: &Reference<'_>| match (it.referent, self.destination.existing) {
            (Referent::Variable(name), Some((call, _))) => {
                call.argument(name).is_some_and(|passed| {
                    Reference::all_in(self.module, passed.value())
                        .iter()
                        .any(|it| self.moving.has(it.referent))
                })
            }
            _ => false,
        };
        if self
            .destination
            .module()
            .is_some_and(|called| Reference::all_in(called, value.value()).iter().any(is_inlined))
        {
            return Err(self.refusal(
                &mention,
                "this reads an output that is made from what moves; move that first",
            ));
        }
        let span = Span::new(reference.expr.span.start, reference.rest[0].span.end);
        let argument = Argument { file: mention.file, attribute: mention.attribute };
        self.inside.replace(mention.file, span, &Code::of_argument(value).print_at(argument, span));
        Ok(())
    }
}
