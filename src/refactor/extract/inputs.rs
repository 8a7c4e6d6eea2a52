//! The variables by which moving code reads what stays.

use super::crossing::Crossing;
use super::{Extraction, types};
use crate::edit::free_name;
use crate::eval::{Reference, Referent};
use crate::rewrite::{Code, NewBlock, code, make};
use crate::semantic::Mention;
use crate::workspace::{Argument, Declaration, is_reserved_variable};

pub struct Input<'a> {
    pub name: String,
    /// What the call passes.
    pub value: Code,
    kind: Kind<'a>,
}

enum Kind<'a> {
    /// With each place that reads it.
    Value(Vec<(Mention<'a>, Crossing<'a>)>),
    /// With its description.
    Ordering(String),
}

impl<'a> Extraction<'a> {
    /// For a reference in moving code to something that stays.
    pub(super) fn pass_in(
        &mut self,
        mention: Mention<'a>,
        reference: Reference<'a>,
    ) -> Result<(), String> {
        if matches!(reference.referent, Referent::Block(block) if self.destination.is(block)) {
            return self.inline_output(mention, reference);
        }
        let Some(crossing) = Crossing::of(self.scope, reference) else { return Ok(()) };
        if matches!(reference.referent, Referent::Builtin(..)) {
            if self.is_only_a_root() {
                crossing.redirect(&mention, &code!("path.root"), &mut self.inside);
                return Ok(());
            }
            let own = self.moving.blocks.iter().find(|it| std::ptr::eq(it.block(), mention.block));
            if own.is_some_and(|block| block.runs_on_destroy(mention.parent)) {
                return Err(self.refusal(
                    &mention,
                    "a destroy-time provisioner cannot be given the old `path.module`",
                ));
            }
        }
        if let Some(name) = self.passed_already(&crossing) {
            crossing.redirect(&mention, &make::var(name), &mut self.inside);
            return Ok(());
        }
        let place =
            self.inputs.iter().position(|it| it.value == crossing.value).unwrap_or_else(|| {
                let name = self.free_variable(&crossing.name(), reference.referent);
                self.inputs.push(Input {
                    name,
                    value: crossing.value.clone(),
                    kind: Kind::Value(Vec::new()),
                });
                self.inputs.len() - 1
            });
        let input = &mut self.inputs[place];
        crossing.redirect(&mention, &make::var(&input.name), &mut self.inside);
        if let Kind::Value(readers) = &mut input.kind {
            readers.push((mention, crossing));
        }
        Ok(())
    }

    /// A reference to a variable that is given `awaited`, for the `depends_on` of `block`.
    pub(super) fn ordering_input(&mut self, hint: &str, block: &str, awaited: Vec<Code>) -> Code {
        let value = make::tuple(awaited);
        let is_it = |it: &&Input<'_>| it.value == value && matches!(it.kind, Kind::Ordering(_));
        if let Some(input) = self.inputs.iter().find(is_it) {
            return make::var(&input.name);
        }
        let name = self.free_variable(hint, Referent::Undeclared);
        let kind = Kind::Ordering(format!("What {block} must wait for."));
        self.inputs.push(Input { name: name.clone(), value, kind });
        make::var(&name)
    }

    /// There, `path.root` is `path.module` in every plan.
    fn is_only_a_root(&self) -> bool {
        let (tree, module) = (&self.group.tree, self.module);
        let mut deployments = self
            .group
            .deployments
            .iter()
            .filter(|it| it.root.module == module.id)
            .flat_map(|it| &it.all);
        tree.callers(module.id).is_empty() && deployments.any(|it| !it.may_be_published(tree))
    }

    fn free_variable(&self, hint: &str, referent: Referent<'_>) -> String {
        let is_taken = |name: &str| {
            is_reserved_variable(name)
                || self.destination.declares("variable", name)
                || self.inputs.iter().any(|it| it.name == name)
        };
        match referent {
            Referent::Local(_) if is_taken(hint) => free_name(&format!("local_{hint}"), is_taken),
            _ => free_name(hint, is_taken),
        }
    }

    /// Its `variable` block.
    pub(super) fn declare_input(&self, input: &Input<'a>) -> NewBlock {
        let block = NewBlock::new("variable", &[&input.name]);
        let readers = match &input.kind {
            Kind::Ordering(description) => {
                let block = block.argument("description", &make::string(description));
                return block.argument("type", &code!("any")).argument("default", &code!("[]"));
            }
            Kind::Value(readers) => readers,
        };
        let crossing = &readers[0].1;
        let own = |name: &str| {
            self.outer_variable(crossing)?
                .argument(name)
                .filter(Argument::is_native)
                .map(Code::of_argument)
        };
        let description = || make::string(&crossing.description(" in the calling module"));
        let ty = || types::of(self.scope, readers);
        let mut block =
            block.argument("description", &own("description").unwrap_or_else(description));
        block = block.argument("type", &own("type").unwrap_or_else(ty));
        for (flag, is_set) in [
            ("sensitive", crossing.is_sensitive(self.scope)),
            ("ephemeral", crossing.is_ephemeral(self.scope)),
        ] {
            if is_set {
                block = block.argument(flag, &make::bool(true));
            }
        }
        block
    }

    pub(super) fn outer_variable(&self, crossing: &Crossing<'a>) -> Option<&'a Declaration> {
        let Referent::Variable(name) = crossing.reference.referent else { return None };
        self.module.declaration("variable", &[name])
    }
}
