//! Adds locals, inputs and outputs to a module, or finds the ones that it has already.
//!
//! What an earlier run wrote is recognised by its name and its code, never by its description.

use super::builder::FixBuilder;
use super::code::{Code, make};
use super::new_block::NewBlock;
use super::proposal::Decline;
use crate::edit::{LocalPlace, NewVariable, free_name};
use crate::eval::{BoundExpr, HelperKind, Referent};
use crate::semantic::{Role, readers_of_outputs, references_through_locals, usages_of_variable};
use crate::workspace::{Argument, Declaration, Module, Tree};

/// An optional input, by which a caller tells a plan something about another.
pub struct HelperInput {
    pub kind: HelperKind,
    /// What it is called, unless something else in the module has that name.
    pub name: String,
    /// The variable that it is about, and is declared after.
    pub beside: Option<String>,
    pub description: String,
}

impl HelperInput {
    /// `path` is a variable's name, with any attributes after dots.
    pub fn about(path: &str, kind: HelperKind, description: String) -> Self {
        let beside = path.split('.').next().map(str::to_owned);
        Self { kind, name: kind.name_for(&path.replace('.', "_")), beside, description }
    }

    /// That of the variable which is this input, or else a free one.
    pub fn name_in(&self, module: &Module) -> String {
        free_name(&self.name, |name| self.is_taken(module, name))
    }

    /// Whether `module` has another variable of this name.
    pub fn is_taken(&self, module: &Module, name: &str) -> bool {
        module.declaration("variable", &[name]).is_some_and(|it| !self.is(module, it))
    }

    /// Whether `variable` has this input's type and default, and is read together with the other.
    pub fn is(&self, module: &Module, variable: &Declaration) -> bool {
        let reads_other = |argument: &Argument<'_>| {
            references_through_locals(module, argument.value()).iter().any(|reference| {
                matches!(reference.referent, Referent::Variable(name) if Some(&**name) == self.beside.as_deref())
            })
        };
        let usages = usages_of_variable(module, variable.name());
        self.kind.is_declared_as(variable)
            && (self.beside.is_none()
                || usages.iter().any(|usage| match usage.block.kind() {
                    "module" => usage.block.arguments().iter().any(reads_other),
                    _ => reads_other(&usage.argument),
                }))
    }
}

/// Next to `user`, so that a reader meets the new local just before its use.
pub fn place_near<'p>(user: &BoundExpr<'p>) -> LocalPlace<'p> {
    match user.declaration().filter(|block| block.kind() != "locals") {
        Some(block) => LocalPlace::Above(block),
        None => LocalPlace::Before(user.argument),
    }
}

impl FixBuilder {
    /// A reference to a local with this value, named `hint` if no other is.
    pub fn ensure_local(
        &mut self,
        module: &Module,
        place: LocalPlace<'_>,
        hint: &str,
        value: &Code,
        comment: Option<&str>,
    ) -> Code {
        let name = free_name(hint, |name| self.local(module, name).is_some_and(|it| it != *value));
        self.rely_on(value);
        if self.local(module, &name).is_none() {
            self.changes().add_local(module, place, &name, &value.print(), comment);
            self.new_locals.push((module.id, name.as_str().into(), value.clone()));
        }
        make::local(&name)
    }

    /// For a local whose value is built after its uses.
    pub fn free_local(&self, module: &Module, hint: &str) -> String {
        free_name(hint, |name| self.local(module, name).is_some())
    }

    fn local(&self, module: &Module, name: &str) -> Option<Code> {
        let mut new = self.new_locals.iter();
        let new = new.find(|(id, other, _)| *id == module.id && other == name);
        new.map(|(.., value)| value.clone()).or_else(|| module.local(name).map(Code::of_argument))
    }

    /// The name of `input`, which is declared unless `module` has it.
    pub fn ensure_input(&mut self, module: &Module, input: &HelperInput) -> String {
        self.ensure_validated_input(module, input, None)
    }

    /// `validation` reads the input by its [`HelperInput::name_in`] the module.
    pub fn ensure_validated_input(
        &mut self,
        module: &Module,
        input: &HelperInput,
        validation: Option<&NewBlock>,
    ) -> String {
        let (name, validation) = (input.name_in(module), validation.map(NewBlock::print));
        match (module.declaration("variable", &[&name]), validation) {
            (Some(variable), Some(validation)) if variable.nested_blocks().is_empty() => {
                self.changes().add_nested_block(&variable.file, variable.block(), &validation);
            }
            (Some(_), _) => {}
            (None, validation) => self.changes().add_variable(
                module,
                NewVariable {
                    name: name.clone(),
                    description: input.description.clone(),
                    type_code: input.kind.type_code().to_owned(),
                    default_code: input.kind.default_code().to_owned(),
                    blocks: Vec::from_iter(validation),
                    beside: input.beside.clone(),
                },
            ),
        }
        self.note_input(&name);
        name
    }

    /// Says that the fix rests on the helper input `name`.
    pub fn note_input(&mut self, name: &str) {
        self.needs.inputs.push(name.into());
    }

    /// Has `call` pass `value` as the input `name`, after the last of the arguments `related`.
    pub fn pass_input(&mut self, call: &Declaration, name: &str, value: &Code, related: &[&str]) {
        self.add_argument(call, name, value, related);
        self.note_input(name);
    }

    /// The name of an output with this value, which follows `beside` and waits for what that does.
    pub fn ensure_output(
        &mut self,
        tree: &Tree,
        (module, beside): (&Module, &Declaration),
        hint: &str,
        description: &str,
        value: &Code,
    ) -> Result<String, Decline> {
        // One more output would change the value of the module for whoever uses it whole.
        let is_read_whole = readers_of_outputs(tree, module)
            .any(|usage| usage.reference.attribute().is_none() && usage.role() == Role::Value);
        if is_read_whole
            || beside.argument("sensitive").is_some()
            || tree.why_not_editable(&beside.file.path).is_some()
        {
            return Err(Decline::NotApplicable);
        }
        let output = |name: &str| module.declaration("output", &[name]);
        let name = free_name(hint, |name| {
            output(name).is_some_and(|it| {
                it.argument("value").map(Code::of_argument).as_ref() != Some(value)
            })
        });
        self.rely_on(value);
        if output(&name).is_none() {
            let mut block = NewBlock::new("output", &[&name])
                .argument("description", &make::string(description))
                .argument("value", value);
            if let Some(order) = beside.argument("depends_on") {
                block = block.blank_line().argument("depends_on", &Code::of_argument(order));
            }
            self.add_block_after(beside, &block);
        }
        Ok(name)
    }
}
