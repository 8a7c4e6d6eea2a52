//! The name in the files of `terraform test`.

use super::Rename;
use crate::eval::step_name;
use crate::semantic::{mentions_in, steps_of};
use crate::syntax::{Block, ExprKind};
use crate::workspace::TestFile;

impl Rename<'_> {
    pub(super) fn in_test(&mut self, test: &TestFile<'_>) -> Result<(), String> {
        let (file, old) = (&test.file, self.old);
        let (own, others): (Vec<_>, Vec<_>) =
            test.runs().partition(|(dir, _)| self.has_module(dir));
        // The file's own variables serve every run, whichever module that tests.
        let is_shared = others.iter().any(|(dir, _)| {
            self.repository.workspace.module_at(dir).is_none_or(|(_, other)| old.is_in(other))
        });
        let is_variable = old.kind() == "variable" && !own.is_empty();
        for block in &file.body.blocks {
            let is_own = own.iter().any(|(_, run)| std::ptr::eq(*run, block));
            for mention in mentions_in(file, block) {
                let sees_module =
                    is_own && (mention.parent.kind == "assert" || mention.parent.kind == "run");
                let span = old
                    .span_in(mention.expr)
                    .filter(|_| sees_module || is_variable && (is_own || !is_shared));
                span.into_iter().for_each(|span| self.respell(file, span));
                if let Some(("run", [run, output, ..])) = mention.expr.as_reference()
                    && old.kind() == "output"
                    && step_name(output).is_some_and(|it| it == old.last())
                    && own.iter().any(|(_, it)| it.labels.first() == step_name(run))
                {
                    self.respell(file, output.span);
                }
            }
            match block.kind.as_str() {
                "variables" if is_variable => self.in_values(file, &block.body, is_shared)?,
                "run" if is_variable && is_own => {
                    block
                        .body
                        .blocks_of("variables")
                        .try_for_each(|it| self.in_values(file, &it.body, false))?;
                }
                _ => {}
            }
        }
        if old.kind() == "output" {
            self.in_overridden_outputs(test);
        }
        Ok(())
    }

    fn in_overridden_outputs(&mut self, test: &TestFile<'_>) {
        let tree = &self.group.tree;
        let leads_here = |(dir, block, target)| {
            let (module, rest) = steps_of(tree, tree.module_at(dir)?, target).pop()?;
            (rest.is_empty() && self.has_module(&module.dir)).then_some(block)
        };
        let overrides: Vec<&Block> = test.targets().into_iter().filter_map(leads_here).collect();
        for outputs in overrides.into_iter().filter_map(|it| it.body.attribute("outputs")) {
            let ExprKind::Object(items) = &outputs.value.kind else { continue };
            for item in items.iter().filter(|it| it.key.as_str() == Some(self.old.last())) {
                self.respell(&test.file, item.key.span);
            }
        }
    }
}
