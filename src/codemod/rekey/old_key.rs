//! Rewrites each use of an old key so that it yields what it did.

use std::sync::Arc;

use super::Family;
use crate::codemod::code::{free_binding, free_local};
use crate::edit::{ChangeSet, LocalPlace};
use crate::eval::Referent;
use crate::semantic::{Usage, usages_in, usages_of_block};
use crate::syntax::{Expr, ExprKind, For, SourceFile, Span, StepKind};
use crate::workspace::Declaration;

/// How code gets at the old keys once the siblings have their new `for_each`.
pub struct OldKeyCode {
    /// A reference to a map from each new key to the old one: `local.subnet_ids`.
    pub map: String,
    /// The old key within a sibling, where there is a shorter way than the map: `each.value`.
    pub in_instance: Option<String>,
    /// What the old keys are, for naming things: `id`, `arn`, `document`.
    pub noun: String,
    /// Old keys that are written out, as code, each with the code of its new key.
    pub elements: Vec<(String, String)>,
}

/// Functions whose result does not depend on the order of a list.
const UNORDERED: [&str; 8] =
    ["toset", "sort", "length", "anytrue", "alltrue", "sum", "one", "contains"];

impl<'p> Family<'p> {
    /// Adds the edits, and says whether they use `old.map`. An error is a sentence for the user.
    pub fn rewrite_uses(&self, old: &OldKeyCode, changes: &mut ChangeSet) -> Result<bool, String> {
        let mut rewriter =
            Rewriter { family: self, old, changes, keys: Vec::new(), uses_map: false };
        let uses: Vec<(&Declaration, Usage<'_>)> = self
            .elements()
            .flat_map(|element| {
                usages_of_block(self.module(), element)
                    .into_iter()
                    .map(move |found| (element, found))
            })
            .collect();
        self.elements().for_each(|element| rewriter.find_each_key(element));
        let undecided: Vec<_> =
            uses.into_iter().filter(|(_, found)| !rewriter.stays_whole(found)).collect();
        let needing: Vec<_> =
            undecided.into_iter().filter(|(_, found)| !rewriter.reindexes(found)).collect();
        for element in self.elements() {
            let uses: Vec<Usage<'_>> = needing
                .iter()
                .filter(|(used, _)| used.index == element.index)
                .map(|(_, found)| *found)
                .collect();
            rewriter.view(element, &uses)?;
        }
        rewriter.finish()
    }

    /// Whether anything at all depends on what the keys are.
    pub fn has_uses_of_keys(&self) -> bool {
        let old = OldKeyCode {
            map: String::new(),
            in_instance: None,
            noun: String::new(),
            elements: Vec::new(),
        };
        self.rewrite_uses(&old, &mut ChangeSet::default()).unwrap_or(true)
    }
}

struct Rewriter<'a, 'p> {
    family: &'a Family<'p>,
    old: &'a OldKeyCode,
    changes: &'a mut ChangeSet,
    keys: Vec<Key<'p>>,
    uses_map: bool,
}

/// An expression that was an old key and would now be a new one.
struct Key<'p> {
    block: &'p Declaration,
    file: &'p Arc<SourceFile>,
    span: Span,
    /// Code for the old key, unless it must be looked up.
    direct: Option<String>,
}

impl<'p> Rewriter<'_, 'p> {
    fn find_each_key(&mut self, element: &'p Declaration) {
        let is_sibling = self.family.siblings.iter().any(|sibling| sibling.index == element.index);
        let value_is_key =
            !is_sibling && self.family.inherited_keys(element).is_some_and(|found| found.is_set);
        let is_key = |referent: &Referent<'_>| match referent {
            Referent::Builtin("each", name) => *name == "key" || (*name == "value" && value_is_key),
            _ => false,
        };
        for found in usages_in(self.family.module(), element, is_key) {
            let direct = self.old.in_instance.clone().filter(|_| is_sibling);
            self.keys.push(Key {
                block: element,
                file: found.argument.file,
                span: head(&found),
                direct,
            });
        }
    }

    /// Whether a use of all the instances means the same with the new keys, its `for` keys aside.
    fn stays_whole(&mut self, found: &Usage<'p>) -> bool {
        if matches!(found.block.kind(), "moved" | "removed") {
            return true;
        }
        if !found.reference.rest.is_empty() {
            return false;
        }
        let is_for_each = found.argument.name() == "for_each" && found.is_top_level();
        let kept = self
            .family
            .inherited_keys(found.block)
            .filter(|_| is_for_each)
            .unwrap_or_default()
            .kept;
        let is_unordered = |expr: &Expr| {
            let outer = found.argument.value().parent_of(expr).and_then(Expr::as_call);
            outer.is_some_and(|call| UNORDERED.contains(&call.name.as_str()))
        };
        let Some(parent) = found.parent() else { return kept.contains(&found.expr().span) };
        match &parent.kind {
            ExprKind::For(each)
                if std::ptr::eq(each.clause.collection.unwrapped(), found.expr()) =>
            {
                let stays = (each.key.is_some() && !each.groups)
                    || (each.key.is_none() && is_unordered(parent));
                if stays {
                    self.find_for_key(found, each, &kept);
                }
                stays
            }
            _ if kept.contains(&found.expr().span) => true,
            ExprKind::Call(call) => {
                call.name == "length" || (call.name == "values" && is_unordered(parent))
            }
            _ => matches!(
                found.argument.name(),
                "depends_on" | "module_depends_on" | "replace_triggered_by"
            ),
        }
    }

    fn find_for_key(&mut self, found: &Usage<'p>, each: &'p For, kept: &[Span]) {
        for part in each.key.iter().chain([&each.value]).chain(&each.condition) {
            part.free_references(&mut |expr, root, _| {
                if each.clause.key_name.as_deref() == Some(root) && !kept.contains(&expr.span) {
                    let span = Span::new(expr.span.start, expr.span.start + root.len() as u32);
                    self.keys.push(Key {
                        block: found.block,
                        file: found.argument.file,
                        span,
                        direct: None,
                    });
                }
            });
        }
    }

    /// Gives a use of one instance its new key, where that can be written directly.
    fn reindexes(&mut self, found: &Usage<'p>) -> bool {
        let (file, Some(step)) = (found.argument.file, found.reference.rest.first()) else {
            return false;
        };
        let StepKind::Index(index) = &step.kind else { return false };
        let is_index =
            |key: &Key<'_>| Arc::ptr_eq(key.file, file) && key.span == index.unwrapped().span;
        if let Some(place) = self.keys.iter().position(is_index) {
            self.keys.remove(place);
            return true;
        }
        let written = file.slice(index.unwrapped().span);
        let in_sibling =
            self.family.siblings.iter().any(|sibling| sibling.index == found.block.index);
        let new_key = match self.old.elements.iter().find(|(old, _)| old == written) {
            Some((_, new)) => new,
            None if in_sibling && self.old.in_instance.as_deref() == Some(written) => "each.key",
            None => return false,
        };
        if new_key != written {
            self.changes.replace(file, index.span, new_key);
        }
        true
    }

    /// Points `uses` at the instances of `element` under their old keys.
    fn view(&mut self, element: &'p Declaration, uses: &[Usage<'p>]) -> Result<(), String> {
        let address = element.address();
        let is_static = |found: &&Usage<'_>| {
            matches!(found.argument.name(), "depends_on" | "replace_triggered_by")
                || found.block.kind() == "import"
        };
        if let Some(found) = uses.iter().find(is_static) {
            return Err(format!(
                "`{}` names one instance of `{address}` by a key that would change.",
                found.block.address()
            ));
        }
        let (map, Some(first)) = (&self.old.map, uses.first()) else { return Ok(()) };
        self.uses_map = true;
        let code = match element.kind() {
            // Two keys of a data source may turn out to read the same thing, which `zipmap` allows.
            "data" if self.family.siblings.iter().any(|sibling| sibling.index == element.index) => {
                format!("zipmap(values({map}), values({address}))")
            }
            _ => {
                let [key, value] =
                    ["key", "instance"].map(|name| free_binding(name, &[map, &address]));
                format!("{{ for {key}, {value} in {address} : {map}[{key}] => {value} }}")
            }
        };
        if uses.len() == 1 && first.parent().is_none() && first.reference.rest.is_empty() {
            self.changes.replace(first.argument.file, first.expr().span, code);
            return Ok(());
        }
        let name = free_local(
            self.family.module(),
            &format!("{}_by_{}", element.name().replace('-', "_"), self.old.noun),
        );
        let is_shared_name = self
            .family
            .elements()
            .any(|other| other.index < element.index && other.name() == element.name());
        let name = if is_shared_name {
            free_local(self.family.module(), &format!("{}_{name}", element.block().labels[0]))
        } else {
            name
        };
        self.changes.add_local(
            self.family.module(),
            LocalPlace::Above(element),
            &name,
            &code,
            None,
        );
        uses.iter().for_each(|found| {
            self.changes.replace(found.argument.file, head(found), format!("local.{name}"))
        });
        Ok(())
    }

    fn finish(mut self) -> Result<bool, String> {
        for key in &self.keys {
            if key.block.nested_blocks().iter().any(|(_, nested)| {
                nested.span.contains(key.span) && key.block.runs_on_destroy(nested)
            }) {
                return Err(format!(
                    "A destroy-time provisioner of `{}` reads `each.key`, and may read nothing in its place.",
                    key.block.address()
                ));
            }
            self.uses_map |= key.direct.is_none();
            let looked_up = || format!("{}[{}]", self.old.map, key.file.slice(key.span));
            self.changes.replace(key.file, key.span, key.direct.clone().unwrap_or_else(looked_up));
        }
        Ok(self.uses_map)
    }
}

/// The part of a reference that names its referent.
fn head(found: &Usage<'_>) -> Span {
    let whole = found.expr().span;
    Span::new(whole.start, found.reference.rest.first().map_or(whole.end, |step| step.span.start))
}
