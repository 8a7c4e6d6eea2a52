//! Every place where a name is written, even in an argument that is overridden or a file that is hidden.

use std::sync::Arc;

use super::name::Name;
use crate::syntax::{Attribute, Block, Expr, ExprKind, Location, SourceFile, Span};
use crate::workspace::{Module, TestFile, Tree};

/// A reference, or an entry of `depends_on` in quotes.
#[derive(Clone, Copy)]
pub struct Mention<'a> {
    pub file: &'a Arc<SourceFile>,
    /// The top-level one, and the one that has `attribute`.
    pub block: &'a Block,
    pub parent: &'a Block,
    pub attribute: &'a Attribute,
    pub expr: &'a Expr,
}

impl Mention<'_> {
    pub fn location(&self) -> Location {
        Location::new(self.file, self.expr.span)
    }

    pub fn is_dependency(&self) -> bool {
        self.attribute.name == "depends_on" && self.block.kind != "locals"
    }
}

/// But for addresses, and for the names of providers and of attributes, which look like references.
pub fn mentions_in_module(module: &Module) -> Vec<Mention<'_>> {
    let blocks =
        module.all_files().flat_map(|file| file.body.blocks.iter().map(move |it| (file, it)));
    blocks.flat_map(|(file, block)| mentions_in(file, block)).collect()
}

pub fn mentions_in<'a>(file: &'a Arc<SourceFile>, block: &'a Block) -> Vec<Mention<'a>> {
    let (mut found, mut waiting) = (Vec::new(), vec![(block, Vec::new())]);
    while let Some((parent, iterators)) = waiting.pop() {
        for attribute in &parent.body.attributes {
            let mention = |expr| Mention { file, block, parent, attribute, expr };
            let is_own = std::ptr::eq(parent, block);
            let starts_with_name = match (parent.kind.as_str(), attribute.name.as_str()) {
                ("lifecycle", "ignore_changes") | ("dynamic", "iterator") | ("moved", _) => {
                    continue;
                }
                ("required_providers", _) => continue,
                ("import", "to") | ("removed", "from") => is_own,
                ("resource" | "data" | "ephemeral" | "import", "provider") => true,
                (kind, "target") => kind.starts_with("override_"),
                _ => false,
            };
            let is_providers = is_own && block.kind == "module" && attribute.name == "providers";
            attribute.value.free_references(&mut |expr, root, _| {
                let is_name = starts_with_name && std::ptr::eq(expr, &attribute.value)
                    || is_providers && !matches!(root, "var" | "local");
                found.extend((!is_name && !iterators.contains(&root)).then(|| mention(expr)));
            });
            if let ExprKind::Tuple(entries) = &attribute.value.kind {
                let quoted = entries.iter().filter(|it| it.as_str().is_some()).map(mention);
                found.extend(quoted.filter(Mention::is_dependency));
            }
        }
        let iterators = Vec::from_iter(iterators.into_iter().chain(parent.dynamic_iterator()));
        waiting.extend(parent.body.blocks.iter().map(|inner| (inner, iterators.clone())));
    }
    found.sort_by_key(|mention| mention.expr.span);
    found
}

/// An address that reaches a block from its own module or from above.
pub struct AddressMention<'a> {
    pub file: &'a Arc<SourceFile>,
    /// Where the block's name starts in it, and the last part of that.
    pub start: u32,
    pub last: Span,
}

/// The `to` of each `import`, the `from` of each `removed` and each test's `target` that leads to `name`.
pub fn addresses_of<'a>(
    tree: &'a Tree,
    (module, name): (&Module, &Name),
    tests: &'a [TestFile<'_>],
) -> Vec<AddressMention<'a>> {
    let mut addresses = Vec::new();
    for above in tree.modules_above([module.id]).into_iter().map(|id| tree.module(id)) {
        for file in above.all_files() {
            let named =
                [("import", "to"), ("removed", "from")].into_iter().flat_map(|(kind, name)| {
                    file.body.blocks_of(kind).filter_map(move |block| block.body.attribute(name))
                });
            addresses.extend(named.map(|it| (file, above, &it.value)));
        }
    }
    for test in tests {
        let targets = test.targets().into_iter();
        addresses.extend(
            targets.filter_map(|(dir, _, it)| Some((&test.file, tree.module_at(dir)?, it))),
        );
    }
    let found = addresses.into_iter().filter_map(|(file, top, address)| {
        let steps = steps_of(tree, top, address).into_iter();
        let mut here = steps.filter(|(inner, _)| inner.id == module.id);
        let (_, parts) = here.find(|(_, parts)| {
            parts.iter().map(|it| it.0).take(name.parts().len()).eq(name.parts())
        })?;
        Some(AddressMention {
            file,
            start: parts[0].1.start,
            last: parts[name.parts().len() - 1].1,
        })
    });
    found.collect()
}

/// Each local module that `address` goes through or ends at, with the names in it from there on.
pub fn steps_of<'t, 'e>(
    tree: &'t Tree,
    top: &'t Module,
    address: &'e Expr,
) -> Vec<(&'t Module, Vec<(&'e str, Span)>)> {
    let Some((first, steps)) = address.as_reference() else { return Vec::new() };
    let names = steps.iter().filter_map(|step| {
        let name = step.attribute()?;
        Some((name.as_str(), Span::new(step.span.end - name.len() as u32, step.span.end)))
    });
    let names = Vec::from_iter([(first, address.span_before_step(0))].into_iter().chain(names));
    let next = |(module, names): &(&'t Module, Vec<(&'e str, Span)>)| {
        let [("module", _), (call, _), rest @ ..] = &names[..] else { return None };
        let called = tree.called_locally(module.id, module.declaration("module", &[call])?)?;
        Some((called, rest.to_vec()))
    };
    std::iter::successors(Some((top, names)), next).collect()
}
