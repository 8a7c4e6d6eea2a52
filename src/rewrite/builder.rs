//! Gathers the edits and risks of one proposal. [`super::interface`] adds to modules through it.

use std::sync::Arc;

use smol_str::SmolStr;

use super::code::{Code, Needs, make};
use super::new_block::NewBlock;
use super::proposal::{Decline, Effects, Proposal, Risk, add_new};
use crate::edit::{ChangeSet, line_start};
use crate::eval::BoundExpr;
use crate::syntax::{Block, ExprKind, SourceFile, Span, object_key};
use crate::workspace::{Argument, Declaration, Module, ModuleId};

/// Code that it writes brings its [`Needs`] along.
#[derive(Clone, Default)]
pub struct FixBuilder {
    pub(super) needs: Needs,
    pub(super) new_locals: Vec<(ModuleId, SmolStr, Code)>,
}

impl FixBuilder {
    pub fn replace(&mut self, node: &BoundExpr<'_>, code: &Code) {
        self.replace_span(node.argument, node.expr.span, code);
    }

    /// `span` is one that [`Code::edited`] takes.
    pub fn replace_span(&mut self, argument: Argument<'_>, span: Span, code: &Code) {
        self.rely_on(code);
        let text = code.print_at(argument, span);
        if text != argument.file.slice(span) {
            self.changes().replace(argument.file, span, text);
        }
    }

    pub fn rename_argument(&mut self, argument: Argument<'_>, name: &str) {
        self.changes().replace(argument.file, argument.attribute.name_span(), name);
    }

    /// `comment` is one line of tffix's own. It is left out where it would split a line, or repeat.
    pub fn comment_above(&mut self, argument: Argument<'_>, comment: &'static str) {
        let (text, start) = (&argument.file.text, argument.attribute.span.start);
        let above = line_start(text, start).map(|line| text[..line as usize].trim_end());
        if above.is_some_and(|above| !above.ends_with(comment)) {
            self.changes().replace(argument.file, Span::at(start), format!("# {comment}\n"));
        }
    }

    /// On the line after the last of the arguments `after` that `block` has, or else at its end.
    pub fn add_argument(&mut self, block: &Declaration, name: &str, code: &Code, after: &[&str]) {
        self.rely_on(code);
        let before = after.iter().filter_map(|name| block.block().body.attribute(name));
        let after = before.max_by_key(|attribute| attribute.span);
        self.changes().add_argument(&block.file, block.block(), name, &code.print(), after);
    }

    pub fn replace_with_block(&mut self, file: &Arc<SourceFile>, span: Span, block: &NewBlock) {
        self.needs.add(block.needs());
        self.changes().replace(file, span, block.print());
    }

    /// In the file where `module` keeps its `moved` blocks.
    pub fn add_moved_blocks(&mut self, module: &Module, blocks: &[NewBlock]) {
        self.changes()
            .add_moved_blocks(module, &Vec::from_iter(blocks.iter().map(NewBlock::print)));
    }

    /// At the end of the object literal `object`.
    pub fn add_object_item(&mut self, object: &BoundExpr<'_>, name: &str, code: &Code) {
        self.rely_on(code);
        let item = format!("{} = {}", object_key(name), code.print());
        self.changes().append_item(object.file(), object.expr, &item);
    }

    pub fn add_block_after(&mut self, anchor: &Declaration, block: &NewBlock) {
        self.needs.add(block.needs());
        self.changes().add_block_after(anchor, &block.print());
    }

    /// It is added once to `module`, however many fixes ask for it.
    pub fn add_block_before(&mut self, module: &Module, anchor: &Declaration, block: &NewBlock) {
        self.needs.add(block.needs());
        self.changes().add_block_before(module, anchor, &block.print());
    }

    /// Adds `rule` to the `lifecycle` of `resource`, which is given one if it has none.
    pub fn add_to_lifecycle(&mut self, resource: &Declaration, rule: &NewBlock) {
        self.needs.add(rule.needs());
        self.changes().add_to_lifecycle(&resource.file, resource.block(), &rule.print());
    }

    /// Adds to the `depends_on` of `block`, which is given one if it has none.
    pub fn add_dependencies(&mut self, file: &Arc<SourceFile>, block: &Block, entries: &[Code]) {
        match block.body.attribute("depends_on").map(|list| &list.value) {
            _ if entries.is_empty() => {}
            Some(list) if matches!(list.unwrapped().kind, ExprKind::Tuple(_)) => {
                entries.iter().for_each(|it| self.changes().append_item(file, list, &it.print()));
            }
            _ => {
                let list = make::tuple(entries.iter().cloned()).print();
                self.changes().add_argument(file, block, "depends_on", &list, None);
            }
        }
    }

    /// For the edits that write no expression: removals, comments, whole blocks.
    pub fn changes(&mut self) -> &mut ChangeSet {
        &mut self.needs.changes
    }

    /// Makes the edits that `code` needs, and takes on its risks.
    pub fn rely_on(&mut self, code: &Code) {
        self.needs.add(&code.needs());
    }

    pub fn risk(&mut self, risk: Risk) {
        add_new(&mut self.needs.risks, &[risk]);
    }

    pub fn needs(&self) -> &Needs {
        &self.needs
    }

    /// `code`, with these edits to be made only if it is written in the end.
    pub fn attached_to(self, code: &Code) -> Code {
        code.needing(self.needs)
    }

    /// `summary` is in the imperative.
    pub fn finish(self, summary: String, effects: Effects) -> Result<Proposal, Decline> {
        let Needs { changes, risks, conflicts, .. } = self.needs;
        if conflicts {
            return Err("Two of the inputs that it needs would have the same name."
                .to_owned()
                .into());
        }
        Ok(Proposal { summary, changes, risks, effects, ..Proposal::default() })
    }
}
