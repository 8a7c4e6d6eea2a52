//! Rewrites every use of an index: in the blocks themselves, and wherever they are referred to.
//!
//! A counted block is a tuple, and so is a splat of it. A `for` over the list gives a tuple too, in
//! the same order, where `values()` would sort by key.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::counted::{Family, element_read, instances_of, is_count_index, picked_by_index};
use super::forms::Forms;
use super::keys::Key;
use crate::codemod::code::{free_binding, operand, spliced};
use crate::edit::{ChangeSet, LocalPlace, free_name};
use crate::eval::{BoundExpr, Reference, Referent};
use crate::rewrite::names::{label, plural};
use crate::semantic::all_arguments;
use crate::syntax::{Expr, ExprKind, Span, Step, StepKind, quote};
use crate::workspace::Declaration;

pub fn changes(family: &Family<'_>, key: &Key) -> Result<ChangeSet, String> {
    family.blocks().try_for_each(check_provisioners)?;
    // A first pass learns which blocks need their old index, and which lists a name.
    let mut rewriter = Rewriter {
        family,
        forms: Forms::of(family, key),
        needs: RefCell::default(),
        locals: Vec::new(),
    };
    rewriter.uses();
    if let Some(why) = rewriter.needs.borrow_mut().obstacle.take() {
        return Err(why);
    }
    rewriter.name_lists();
    let mut changes = rewriter.uses();
    for (place, element) in family.elements.iter().enumerate() {
        let (forms, condition) = (&rewriter.forms, element.condition.as_deref());
        let numbered = rewriter.needs.borrow().numbered.contains(&place);
        let for_each = match &rewriter.locals[place] {
            Some(name) => {
                if rewriter.locals[..place].iter().flatten().all(|earlier| earlier != name) {
                    let above = LocalPlace::Above(element.block);
                    changes.add_local(
                        family.list.module(),
                        above,
                        name,
                        &forms.elements(condition),
                        None,
                    );
                }
                forms.for_each(&format!("local.{name}"), None, numbered)
            }
            None => forms.for_each(forms.list, condition, numbered),
        };
        let leader = family.chained_to(element).filter(|_| !numbered);
        let for_each = leader.map_or(for_each, Declaration::address);
        if let Some(count) = element.block.argument("count") {
            changes.replace(count.file, count.attribute.span, format!("for_each = {for_each}"));
        }
    }
    Ok(changes)
}

/// On destroy, a provisioner may read the key and nothing else.
fn check_provisioners(block: &Declaration) -> Result<(), String> {
    let mut reads_index = false;
    for (_, nested) in block.nested_blocks() {
        if block.runs_on_destroy(nested) {
            nested.body.for_each_value(&mut |value| {
                value.free_references(&mut |expr, _, _| reads_index |= is_count_index(expr));
            });
        }
    }
    if reads_index {
        return Err(format!(
            "A provisioner of `{}` reads `count.index` on destroy, when only the key is left.",
            block.address()
        ));
    }
    Ok(())
}

/// Blocks are named by their place in the family.
struct Rewriter<'a, 'p> {
    family: &'a Family<'p>,
    forms: Forms<'a>,
    needs: RefCell<Needs>,
    /// For each block, the new local that holds its elements, if one does.
    locals: Vec<Option<String>>,
}

#[derive(Default)]
struct Needs {
    /// The blocks that use their index as a number.
    numbered: BTreeSet<usize>,
    /// Those whose list is written out again, to find their instances by.
    listed: BTreeSet<usize>,
    obstacle: Option<String>,
}

/// An argument that is being rewritten.
struct Site<'p> {
    block: &'p Declaration,
    /// That of `block`, if it is in the family.
    place: Option<usize>,
    node: BoundExpr<'p>,
    references: Vec<Reference<'p>>,
}

impl<'p> Rewriter<'_, 'p> {
    fn uses(&self) -> ChangeSet {
        let (scope, mut changes) = (self.family.list.scope, ChangeSet::default());
        // Earlier moves chain with the new ones as they stand.
        for block in scope
            .module()
            .declarations()
            .iter()
            .filter(|it| !matches!(it.kind(), "moved" | "removed"))
        {
            let place = self.family.place_of(block);
            let count = place.and(block.argument("count")).map(|count| count.attribute.span);
            for argument in
                all_arguments(block).into_iter().filter(|it| Some(it.attribute.span) != count)
            {
                let references = Reference::all_in(scope.module(), argument.value());
                let site = Site { block, place, node: scope.node(argument), references };
                for (span, code) in self.parts(&site, argument.value()) {
                    changes.replace(argument.file, span, code);
                }
            }
        }
        changes
    }

    /// Gives a name to each list that is more than a reference and would be written again.
    fn name_lists(&mut self) {
        let (elements, listed) = (&self.family.elements, &self.needs.get_mut().listed);
        let is_reference = self.family.list.reference().is_some();
        for element in elements {
            let mut alike =
                (0..elements.len()).filter(|&it| elements[it].condition == element.condition);
            let first = alike.clone().next().unwrap_or_default();
            let is_repeated = alike.any(|it| listed.contains(&it) || !is_reference && it != first);
            let name = || {
                let (label, nouns) =
                    (label(elements[first].block).replace('-', "_"), plural(&self.forms.noun));
                let stem = label.strip_suffix(&nouns).or(label.strip_suffix(&self.forms.noun));
                let base = stem
                    .map_or_else(|| format!("{label}_{nouns}"), |stem| format!("{stem}{nouns}"));
                let is_taken = |name: &str| {
                    self.family.list.module().local(name).is_some()
                        || self.locals[..first].iter().flatten().any(|it| it == name)
                };
                match element.condition {
                    _ if !is_taken(&base) => base,
                    Some(_) => free_name(&format!("enabled_{base}"), is_taken),
                    None => free_name(&format!("{base}_list"), is_taken),
                }
            };
            let needs_name = is_repeated && (element.condition.is_some() || !is_reference);
            self.locals.push(needs_name.then(name));
        }
    }

    /// The elements that the block at `place` has instances for.
    fn elements(&self, place: usize) -> String {
        self.needs.borrow_mut().listed.insert(place);
        match self.locals.get(place) {
            Some(Some(name)) => format!("local.{name}"),
            _ => self.forms.list.to_owned(),
        }
    }

    /// The list to look an index up in, which a condition makes no difference to.
    fn list(&self, place: usize) -> String {
        if self.family.list.reference().is_some() {
            self.forms.list.to_owned()
        } else {
            self.elements(place)
        }
    }

    fn parts(&self, site: &Site<'p>, expr: &'p Expr) -> Vec<(Span, String)> {
        let mut parts = Vec::new();
        expr.walk(&mut |expr, enclosing| {
            let Some(code) = self.rewritten(site, expr) else { return true };
            if code.contains("each.") && enclosing.iter().any(|it| it.binds("each")) {
                self.refuse(format!(
                    "A `for` in `{}` already uses the name `each`.",
                    site.block.address()
                ));
            }
            parts.extend((code != site.node.child(expr).text()).then_some((expr.span, code)));
            false
        });
        parts
    }

    fn text(&self, site: &Site<'p>, expr: &'p Expr) -> String {
        spliced(&site.node.child(expr), self.parts(site, expr))
    }

    fn steps(&self, site: &Site<'p>, steps: &'p [Step]) -> String {
        let step = |step: &'p Step| match &step.kind {
            StepKind::Index(index) => format!("[{}]", self.text(site, index)),
            _ => site.node.file().slice(step.span).to_owned(),
        };
        steps.iter().map(step).collect()
    }

    fn refuse(&self, why: String) {
        self.needs.borrow_mut().obstacle.get_or_insert(why);
    }

    /// The new code for all of `expr`, or nothing if only parts of it may change.
    fn rewritten(&self, site: &Site<'p>, expr: &'p Expr) -> Option<String> {
        if let Some(place) = site.place {
            if let Some(rest) = element_read(&site.node.child(expr), self.forms.list) {
                let numbered = self.needs.borrow().numbered.contains(&place);
                return Some(format!("{}{}", self.forms.element(numbered), self.steps(site, rest)));
            }
            if let Some(picked) = picked_by_index(expr).map(Expr::unwrapped)
                && let Some((target, reference)) = self.target(site, picked)
                && instances_of(&site.node.child(picked)).is_some()
            {
                let rest = self.steps(site, reference.rest.get(1..).unwrap_or_default());
                return Some(format!("{}[each.key]{rest}", self.address(target)));
            }
            if is_count_index(expr) && expr.as_reference().is_some() {
                self.needs.borrow_mut().numbered.insert(place);
                let list =
                    if *self.forms.key == Key::Text { String::new() } else { self.list(place) };
                return Some(self.forms.position(&list));
            }
        }
        let (target, reference) = self.target(site, expr)?;
        Some(self.reference(site, target, &reference))
    }

    /// The block of the family that `expr` refers to.
    fn target(&self, site: &Site<'p>, expr: &Expr) -> Option<(usize, Reference<'p>)> {
        let reference = site.references.iter().find(|it| std::ptr::eq(it.expr, expr))?;
        let Referent::Block(block) = reference.referent else { return None };
        Some((self.family.place_of(block)?, *reference))
    }

    fn address(&self, place: usize) -> String {
        self.family.elements[place].block.address()
    }

    fn reference(&self, site: &Site<'p>, target: usize, reference: &Reference<'p>) -> String {
        let (address, argument) = (self.address(target), site.node.argument.name());
        // Terraform orders by block, whichever instance is named.
        if argument == "depends_on" {
            return address;
        }
        let (inside, outside) = match reference.rest.split_first() {
            Some((Step { kind: StepKind::Splat, .. }, later)) => (later, &[][..]),
            Some((Step { kind: StepKind::LegacySplat, .. }, later)) => {
                let covered = |step: &&Step| {
                    matches!(step.kind, StepKind::Attribute(_) | StepKind::LegacyIndex(_))
                };
                later.split_at(later.iter().take_while(covered).count())
            }
            _ => (&[][..], reference.rest),
        };
        let inside = self.steps(site, inside);
        if let Some((first, later)) = outside.split_first()
            && let Some(key) = self.key_at(site, target, first)
        {
            return format!("{address}[{key}]{inside}{}", self.steps(site, later));
        }
        if argument == "replace_triggered_by" || ignores_keys(site, reference) {
            return address;
        }
        let element = free_binding(&self.forms.noun, &[&inside, &address]);
        let (list, key) = (self.elements(target), self.forms.key_of(&element));
        format!("[for {element} in {list} : {address}[{key}]{inside}]{}", self.steps(site, outside))
    }

    /// The key of the instance that `step` picks by number.
    fn key_at(&self, site: &Site<'p>, target: usize, step: &'p Step) -> Option<String> {
        let index = match &step.kind {
            StepKind::Index(index) if site.place.is_some() && is_count_index(index) => {
                return Some("each.key".to_owned());
            }
            StepKind::Index(index) => self.text(site, index),
            StepKind::LegacyIndex(index) => index.to_string(),
            _ => return None,
        };
        let known = self.known_key(&index).map(|key| quote(&key));
        match (site.block.kind(), site.node.argument.name()) {
            (_, "replace_triggered_by") => {
                self.refuse(format!("The `replace_triggered_by` of `{}` names an instance by number, and cannot look up its key.", site.block.address()));
            }
            // Before Terraform 1.6, the key of an import must be a literal.
            ("import", "to") if known.is_some() => return known,
            _ => {}
        }
        Some(self.forms.key_of(&format!("{}[{index}]", operand(&self.list(target)))))
    }

    fn known_key(&self, index: &str) -> Option<String> {
        self.forms.key.of(self
            .family
            .list
            .value_or_opaque()
            .items()?
            .get(index.parse::<usize>().ok()?)?)
    }
}

/// Whether what is around `reference` gives the same for a map of instances as for a tuple.
fn ignores_keys<'p>(site: &Site<'p>, reference: &Reference<'p>) -> bool {
    match site.node.argument.value().parent_of(reference.expr).map(|parent| &parent.kind) {
        Some(ExprKind::Call(call)) => {
            call.name == "length" && instances_of(&site.node.child(reference.expr)).is_some()
        }
        Some(ExprKind::For(each)) => {
            std::ptr::eq(each.clause.collection.unwrapped(), reference.expr)
                && reference.rest.is_empty()
                && each.key.is_some()
                && each.clause.key_name.is_none()
                && !each.groups
        }
        _ => false,
    }
}
