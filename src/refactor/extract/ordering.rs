//! The entries of `depends_on` that come to cross the boundary of the module.

use super::Extraction;
use crate::edit::with_comments;
use crate::eval::{Reference, Referent};
use crate::rewrite::names::{identifier, label};
use crate::rewrite::{Code, add_new, make};
use crate::semantic::{Mention, ModuleGraph};
use crate::syntax::{ExprKind, comments};
use crate::workspace::{Argument, Declaration};

/// Each is an entry that crosses, and its block.
type Entries<'s, 'a> = &'s [(Mention<'a>, Reference<'a>)];

impl<'a> Extraction<'a> {
    pub(super) fn keep_ordering(&mut self, entries: Entries<'_, 'a>) -> Result<(), String> {
        let graph = ModuleGraph::of(self.module);
        for list in
            entries.chunk_by(|left, right| std::ptr::eq(left.0.attribute, right.0.attribute))
        {
            let (mention, is_inside) = (list[0].0, self.moving.holds(&list[0].0));
            self.check_editable(&mention)?;
            let own = self.module.declarations().iter().find(|it| {
                it.block().kind == mention.block.kind && it.block().labels == mention.block.labels
            });
            let (ExprKind::Tuple(items), Some(own)) = (&mention.attribute.value.kind, own) else {
                return Err(self.refusal(&mention, "this `depends_on` is not a list"));
            };
            let replacements = match is_inside {
                true => self.waits_inside(own, list, &graph),
                false => self.waits_outside(own, list, &graph)?,
            };
            let argument = Argument { file: mention.file, attribute: mention.attribute };
            let edits = if is_inside { &mut self.inside } else { &mut self.outside };
            if let ([(only, _)], [replacement]) = (list, &replacements[..]) {
                edits.replace(mention.file, only.expr.span, &replacement.to_string());
                continue;
            } else if !argument.is_native() {
                return Err(
                    self.refusal(&mention, "tffix cannot rewrite this `depends_on` in JSON")
                );
            }
            let kept = items
                .iter()
                .filter(|item| !list.iter().any(|(it, _)| item.span.contains(it.expr.span)));
            let node = self.scope.node(argument);
            let all = Vec::from_iter(kept.map(|it| Code::of(&node.child(it))).chain(replacements));
            match all.is_empty() {
                true => edits.changes.remove_item(mention.file, mention.attribute.span),
                false => {
                    edits.replace(mention.file, argument.value().span, &make::tuple(all).print())
                }
            }
        }
        Ok(())
    }

    /// What stands in the `depends_on` of `own`, which moves, for the entries that stay. The call can
    /// wait for those if all that moves did, and no read would be put off by it.
    fn waits_inside(
        &mut self,
        own: &Declaration,
        list: Entries<'_, 'a>,
        graph: &ModuleGraph,
    ) -> Vec<Code> {
        let (mention, mut replacements, mut awaited) = (list[0].0, Vec::new(), Vec::new());
        let text = mention.file.slice(with_comments(
            mention.file,
            Some(mention.parent),
            mention.attribute.span,
        ));
        let may_order_call = self.destination.existing.is_none() && comments(text).is_empty();
        for (entry, reference) in list {
            let Referent::Block(block) = reference.referent else { continue };
            let node = self.scope.node(Argument { file: entry.file, attribute: entry.attribute });
            let code = if entry.expr.as_str().is_some() {
                make::reference(block)
            } else {
                Code::of(&node.child(entry.expr))
            };
            let waits_already = |it: &&Declaration| {
                (it.kind() == "resource" || self.moving.blocks.len() == 1)
                    && graph.awaited_by([it.address()]).contains(&block.address())
            };
            let lies_between = || {
                let awaited = graph.awaited_by([block.address()]);
                self.moving.addresses().any(|it| awaited.contains(&it))
            };
            if let Some(called) = self.destination.module().filter(|_| self.destination.is(block)) {
                let contents =
                    called.declarations_of("resource").chain(called.declarations_of("module"));
                add_new(&mut replacements, &Vec::from_iter(contents.map(make::reference)));
            } else if may_order_call
                && self.moving.blocks.iter().all(waits_already)
                && !lies_between()
            {
                add_new(&mut self.depends_on, &[code]);
            } else {
                awaited.push(code);
            }
        }
        if !awaited.is_empty() {
            let hint = format!("{}_depends_on", identifier(&label(own)));
            replacements.push(self.ordering_input(&hint, &own.address(), awaited));
        }
        replacements
    }

    /// The same for `own`, which stays. It waits for the whole module unless that makes a cycle, or
    /// could put off a read.
    fn waits_outside(
        &mut self,
        own: &Declaration,
        list: Entries<'_, 'a>,
        graph: &ModuleGraph,
    ) -> Result<Vec<Code>, String> {
        if self.destination.is(own) {
            return Err(self.refusal(&list[0].0, "the module would wait for a block inside itself"));
        }
        let call = self.destination.existing.map(|(call, _)| call.address());
        let is_upstream =
            graph.awaited_by(self.moving.addresses().chain(call)).contains(&own.address());
        let awaited = graph.awaited_by([own.address()]);
        let awaits_all = self.destination.existing.is_none()
            && self.moving.blocks.iter().all(|it| awaited.contains(&it.address()));
        if !is_upstream && (awaits_all || matches!(own.kind(), "resource" | "output")) {
            let mut entries =
                Reference::dependencies(self.module, &list[0].0.attribute.value).into_iter();
            let has_call = entries.any(|it| {
                it.rest.is_empty()
                    && matches!(it.referent, Referent::Block(it) if self.destination.is(it))
            });
            return Ok(Vec::from_iter((!has_call).then(|| self.call())));
        }
        let mut replacements = Vec::new();
        for (_, reference) in list {
            if let Referent::Block(block) = reference.referent {
                add_new(&mut replacements, &[self.ordering_output(block)]);
            }
        }
        Ok(replacements)
    }
}
