//! A variable's name where it is given a value: in var files and in the `inputs` of Terragrunt.

use std::path::Path;
use std::sync::Arc;

use super::{Rename, name_of};
use crate::eval::step_name;
use crate::syntax::{Body, Dialect, Expr, ExprKind, Location, SourceFile, Span};
use crate::workspace::{Deployments, Tree, Unit};

/// `name = value`, as an attribute or in an object.
struct Setting<'a> {
    name: &'a str,
    name_span: Span,
    value: &'a Expr,
}

impl Rename<'_> {
    pub(super) fn in_root_inputs(&mut self) -> Result<(), String> {
        let (repository, tree) = (self.repository, &self.group.tree);
        for deployments in &self.group.deployments {
            if !self.has_module(&tree.module(deployments.root.module).dir) {
                continue;
            }
            for file in deployments.var_files(tree).map_err(|it| it.describe(repository.base))? {
                let is_used = |tree: &Tree, other: &Deployments| {
                    other.var_files(tree).is_ok_and(|all| all.iter().any(|it| it.path == file.path))
                };
                let sets_it = file.body.attribute(self.old.last()).is_some();
                self.in_values(&file, &file.body, sets_it && self.serves_another_root(is_used))?;
            }
            if let Some(unit) = &deployments.root.terragrunt {
                self.in_unit(unit, &deployments.root.dir)?;
            }
        }
        Ok(())
    }

    /// Whether `is_used` holds for a root that keeps a variable of the old name.
    fn serves_another_root(&self, is_used: impl Fn(&Tree, &Deployments) -> bool) -> bool {
        self.repository.workspace.groups.iter().any(|group| {
            group.deployments.iter().any(|other| {
                let module = group.tree.module(other.root.module);
                !self.has_module(&module.dir)
                    && self.old.is_in(module)
                    && is_used(&group.tree, other)
            })
        })
    }

    fn in_unit(&mut self, unit: &Unit, dir: &Path) -> Result<(), String> {
        let (old, files) = (self.old.last(), || unit.files.iter().chain(&unit.other_files));
        let has_key = |file: &Arc<SourceFile>| inputs_of(file).iter().any(|it| it.name == old);
        let is_borrowed = unit.inputs.contains_key(old) && !unit.files.iter().any(has_key);
        for file in if is_borrowed { &unit.other_files } else { &unit.files } {
            let is_used = |_: &Tree, other: &Deployments| {
                let all = other.root.terragrunt.iter();
                all.flat_map(|it| it.files.iter().chain(&it.other_files))
                    .any(|it| it.path == file.path)
            };
            let is_included =
                !file.path.starts_with(dir) && self.repository.workspace.unfollowed_units > 0;
            let is_shared = is_borrowed
                || is_included
                || files().any(|it| reads_input(it, old))
                || has_key(file) && self.serves_another_root(is_used);
            self.in_settings(file, &inputs_of(file), is_shared)?;
        }
        let is_unread =
            unit.has_unread_values || unit.has_other_inputs && !unit.inputs.contains_key(old);
        if is_unread {
            let dir = self.repository.path(dir);
            self.risk(format!("The Terragrunt unit in {dir} has inputs that tffix cannot read, which may set `{old}`."));
        }
        Ok(())
    }

    /// Where others need the old name too, the new one is set beside it.
    pub(super) fn in_values(
        &mut self,
        file: &Arc<SourceFile>,
        body: &Body,
        is_shared: bool,
    ) -> Result<(), String> {
        let all = body.attributes.iter().map(|it| Setting {
            name: &it.name,
            name_span: name_of(it),
            value: &it.value,
        });
        self.in_settings(file, &Vec::from_iter(all), is_shared)
    }

    fn in_settings(
        &mut self,
        file: &Arc<SourceFile>,
        all: &[Setting<'_>],
        is_shared: bool,
    ) -> Result<(), String> {
        let (old, new) = (self.old.last(), self.new.last());
        let taken = all.iter().find(|it| it.name == new);
        for Setting { name_span, value, .. } in all.iter().filter(|it| it.name == old) {
            let code = file.slice(value.span);
            match taken {
                // As after the opposite rename.
                Some(taken) if file.slice(taken.value.span) == code => {
                    if !is_shared && file.dialect == Dialect::Native {
                        self.edits
                            .changes
                            .remove_item(file, Span::new(name_span.start, value.span.end));
                    }
                }
                Some(taken) => {
                    let place = self.repository.place(&Location::new(file, taken.name_span));
                    return Err(format!(
                        "{place}: `{new}` is set here already, to another value than `{old}`"
                    ));
                }
                None if !is_shared => self.respell(file, *name_span),
                None => {
                    let copy = match file.dialect {
                        Dialect::Native => format!("{new} = {code}\n"),
                        _ => format!("\"{new}\": {code}, "),
                    };
                    self.edits.replace(file, Span::at(name_span.start), &copy);
                    let note = format!(
                        "{} serves others too, so it now sets both `{old}` and `{new}`.",
                        self.repository.path(&file.path)
                    );
                    crate::rewrite::add_new(&mut self.notes, &[note]);
                }
            }
        }
        Ok(())
    }
}

/// Those that are written out in the file's `inputs`, or in a local that is merged into them.
fn inputs_of(file: &SourceFile) -> Vec<Setting<'_>> {
    let mut waiting = Vec::from_iter(file.body.attribute("inputs").map(|it| &it.value));
    let (mut found, mut seen) = (Vec::new(), Vec::new());
    while let Some(expr) = waiting.pop().map(Expr::unwrapped) {
        match (&expr.kind, expr.as_reference()) {
            (ExprKind::Object(items), _) => found.extend(items.iter().filter_map(|item| {
                Some(Setting {
                    name: item.key.as_str()?,
                    name_span: item.key.span,
                    value: &item.value,
                })
            })),
            (ExprKind::Call(call), _) if matches!(&*call.name, "merge" | "try") => {
                waiting.extend(&call.arguments)
            }
            (ExprKind::Conditional(parts), _) => waiting.extend(&parts[1..]),
            (_, Some(("local", [step])))
                if let Some(name) = step_name(step).filter(|it| !seen.contains(it)) =>
            {
                seen.push(name);
                let locals = file.body.blocks_of("locals").filter_map(|it| it.body.attribute(name));
                waiting.extend(locals.map(|it| &it.value));
            }
            _ => {}
        }
    }
    found
}

/// Whether it takes `name` out of an object that may be among the inputs.
fn reads_input(file: &SourceFile, name: &str) -> bool {
    let mut reads = false;
    file.body.for_each_value(&mut |value| {
        value.free_references(&mut |_, _, steps| {
            reads |= steps.windows(2).any(|pair| {
                let [outer, inner] =
                    [&pair[0], &pair[1]].map(|it| step_name(it).map_or("", |it| it));
                inner == name && !matches!(outer, "locals" | "outputs")
            });
        });
    });
    reads
}
