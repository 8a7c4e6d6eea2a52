//! The outputs by which the code that stays reads what moves.

use super::Extraction;
use super::crossing::Crossing;
use crate::edit::free_name;
use crate::eval::Reference;
use crate::rewrite::names::{identifier, label};
use crate::rewrite::{Code, NewBlock, make};
use crate::semantic::Mention;
use crate::workspace::Declaration;

pub struct Output {
    name: String,
    /// Its value, or the block that it only waits for.
    meaning: Code,
    pub block: NewBlock,
}

impl<'a> Extraction<'a> {
    /// For a reference to something that moves, in code that stays.
    pub(super) fn pass_out(
        &mut self,
        mention: Mention<'a>,
        reference: Reference<'a>,
    ) -> Result<(), String> {
        self.check_editable(&mention)?;
        let Some(crossing) = Crossing::of(self.scope, reference) else { return Ok(()) };
        let flags = [
            ("sensitive", crossing.is_sensitive(self.scope)),
            ("ephemeral", crossing.is_ephemeral(self.scope)),
        ];
        let read = self.output(&crossing.name(), &crossing.value, |block| {
            let block = block
                .argument("description", &make::string(&crossing.description("")))
                .argument("value", &crossing.value);
            flags
                .iter()
                .filter(|it| it.1)
                .fold(block, |block, (flag, _)| block.argument(flag, &make::bool(true)))
        });
        crossing.redirect(&mention, &read, &mut self.outside);
        Ok(())
    }

    /// A reference to an output that waits for `block`, and for nothing else in its module.
    pub(super) fn ordering_output(&mut self, block: &Declaration) -> Code {
        let awaited = make::tuple([make::reference(block)]);
        self.output(&format!("{}_ready", identifier(&label(block))), &awaited, |output| {
            let description =
                format!("For `depends_on`: what refers to it waits for {}.", block.address());
            let output = output.argument("description", &make::string(&description));
            output
                .argument("value", &make::bool(true))
                .blank_line()
                .argument("depends_on", &awaited)
        })
    }

    /// A reference to it from the caller.
    fn output(
        &mut self,
        hint: &str,
        meaning: &Code,
        fill: impl FnOnce(NewBlock) -> NewBlock,
    ) -> Code {
        let name = self.outputs.iter().find(|it| it.meaning == *meaning).map(|it| it.name.clone());
        let name = name.unwrap_or_else(|| {
            let is_taken = |name: &str| {
                self.destination.declares("output", name)
                    || self.outputs.iter().any(|it| it.name == name)
            };
            let name = free_name(hint, is_taken);
            let block = fill(NewBlock::new("output", &[&name]));
            self.outputs.push(Output { name: name.clone(), meaning: meaning.clone(), block });
            name
        });
        self.call().attribute(&name)
    }

    pub(super) fn call(&self) -> Code {
        make::name("module").attribute(self.destination.name)
    }

    pub(super) fn check_editable(&self, mention: &Mention<'_>) -> Result<(), String> {
        match self.group.tree.modules_with_file(&mention.file.path).len() {
            0 | 1 => Ok(()),
            _ => Err(self.refusal(
                mention,
                "this would have to change, and its file is linked into several modules",
            )),
        }
    }
}
