//! The attributes that the files of `terraform test` make up, in `mock_*` and `override_*` blocks.

use std::sync::Arc;

use smol_str::SmolStr;

use super::site::{Subject, word_in};
use super::{Edit, Match, RuleIndex, Sources};
use crate::edit::ChangeSet;
use crate::rewrite::Code;
use crate::rules::language::{Operation, Rename, Rule, dotted};
use crate::rules::pattern::VALUE;
use crate::rules::values::Values;
use crate::semantic::{Name, steps_of};
use crate::syntax::{Block, Expr, ExprKind, Location, ObjectItem, SourceFile};
use crate::workspace::{Module, Tree};

/// A block with `defaults`, `values` or `outputs`.
#[derive(Clone, Copy)]
pub struct Mock<'a> {
    tree: &'a Arc<Tree>,
    home: &'a Module,
    file: &'a Arc<SourceFile>,
    block: &'a Block,
}

pub fn matches(sources: Sources<'_>, index: &RuleIndex) -> Vec<Match> {
    let mut found = Vec::new();
    for (home, test) in sources.tests_with_homes() {
        let defaults = test.file.body.blocks_of("mock_provider").flat_map(|it| &it.body.blocks);
        let defaults = defaults.filter_map(|it| {
            Some((it, it.kind.strip_prefix("mock_")?, it.labels.first()?.as_str()))
        });
        let overrides = test.targets().into_iter().filter_map(|(_, block, target)| {
            let (first, steps) = target.as_reference()?;
            let names = [first]
                .into_iter()
                .chain(steps.iter().filter_map(|it| Some(it.attribute()?.as_str())));
            Some((
                block,
                block.kind.strip_prefix("override_")?,
                Vec::from_iter(names).into_iter().nth_back(1)?,
            ))
        });
        for (block, kind, name) in defaults.chain(overrides) {
            for rule in index.on(kind, name) {
                if let Operation::RenameArgument(rename) | Operation::RenameAttribute(rename) =
                    &rule.operation
                {
                    found.extend(
                        Mock { tree: sources.tree, home, file: &test.file, block }
                            .matches(rule, rename),
                    );
                }
            }
        }
    }
    found
}

/// The `override_*` blocks whose target is `subject`, which is called `name`.
pub fn values_for<'a>(
    sources: Sources<'a>,
    subject: Subject<'a>,
    name: &'a Name,
) -> impl Iterator<Item = Mock<'a>> {
    sources.tests_with_homes().flat_map(move |(home, test)| {
        test.targets().into_iter().filter_map(move |(dir, block, target)| {
            let mut steps =
                steps_of(sources.tree, sources.tree.module_at(dir)?, target).into_iter();
            let is_it = steps.any(|(module, names)| {
                module.id == subject.module.id && names.iter().map(|it| it.0).eq(name.parts())
            });
            is_it.then_some(Mock { tree: sources.tree, home, file: &test.file, block })
        })
    })
}

impl Mock<'_> {
    pub fn matches(self, rule: &'static Rule, rename: &Rename) -> impl Iterator<Item = Match> {
        let message =
            format!("the made-up `{}` becomes `{}`", dotted(&rename.from), dotted(&rename.to));
        let all = self.renamed(rename).into_iter();
        all.map(move |(location, edit)| {
            Match::new((rule, self.home), location, message.clone(), edit)
        })
    }

    /// For each item that has the old name.
    pub fn renamed(self, rename: &Rename) -> Vec<(Location, Result<Edit, String>)> {
        let objects = ["defaults", "values", "outputs"].map(|name| self.block.body.attribute(name));
        let objects = objects.into_iter().flatten().map(|it| &it.value);
        let edit = |item: &ObjectItem| {
            let ([new], Some(old)) = (rename.new_names(), rename.from.last()) else {
                return Err(format!("Give `{}` its value by hand.", dotted(&rename.to)));
            };
            let mut changes = ChangeSet::default();
            changes.replace(self.file, word_in(self.file, item.key.span, old), new.as_str());
            if let Some(pattern) = &rename.value {
                let holes =
                    [(VALUE.into(), Code::of_source(&self.file.text, &item.value, None))].into();
                let value = Values::new(self.tree, self.home, self.file, self.block)
                    .mapped(pattern, &holes);
                changes.replace(self.file, item.value.span, value.print());
            }
            Ok(changes.into())
        };
        let items = objects.flat_map(|object| items_at(object, &rename.from));
        items.map(|item| (Location::new(self.file, item.key.span), edit(item))).collect()
    }
}

fn items_at<'a>(value: &'a Expr, path: &[SmolStr]) -> Vec<&'a ObjectItem> {
    match (&value.unwrapped().kind, path) {
        (ExprKind::Tuple(elements), _) => {
            elements.iter().flat_map(|it| items_at(it, path)).collect()
        }
        (ExprKind::Object(items), [name, rest @ ..]) => {
            let named = items.iter().filter(|item| item.key.as_str() == Some(name));
            named
                .flat_map(|it| if rest.is_empty() { vec![it] } else { items_at(&it.value, rest) })
                .collect()
        }
        _ => Vec::new(),
    }
}
