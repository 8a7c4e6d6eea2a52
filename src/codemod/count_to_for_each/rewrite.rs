//! Rewrites every use of an index: in the blocks themselves, and wherever they are referred to.
//!
//! A counted block is a tuple, and so is a splat of it. A `for` over the list gives a tuple too, in
//! the same order, where `values()` would sort by key.

use std::collections::{BTreeMap, BTreeSet};

use super::counted::{CountGroup, element_read, instances_of, is_count_index, picked_by_index};
use super::forms::Forms;
use crate::edit::LocalPlace;
use crate::eval::{BoundExpr, Reference, Referent};
use crate::rewrite::names::{collection_name, free_binding};
use crate::rewrite::{Code, FixBuilder, code, make};
use crate::semantic::all_arguments;
use crate::syntax::{Expr, ExprKind, Span, Step, StepKind};
use crate::workspace::Declaration;

pub fn rewrite(group: &CountGroup<'_>, forms: &Forms<'_>) -> Result<FixBuilder, String> {
    group.blocks().try_for_each(check_provisioners)?;
    let (fix, numbered, locals) = Default::default();
    let mut rewriter = Rewriter { group, forms, fix, numbered, locals };
    // Earlier moves chain with the new ones as they stand.
    let blocks = group.list.module().declarations().iter();
    for block in blocks.filter(|it| !matches!(it.kind(), "moved" | "removed")) {
        rewriter.rewrite_block(block)?;
    }
    (0..group.counted.len()).for_each(|place| rewriter.replace_count(place));
    Ok(rewriter.fix)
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

/// Blocks are named by their place in the group.
struct Rewriter<'a, 'p> {
    group: &'a CountGroup<'p>,
    forms: &'a Forms<'a>,
    fix: FixBuilder,
    /// The blocks that use their index as a number.
    numbered: BTreeSet<usize>,
    /// The new locals that hold elements, each by the first block with its condition.
    locals: BTreeMap<usize, Code>,
}

/// An argument that is being rewritten.
struct Site<'p> {
    block: &'p Declaration,
    /// That of `block`, if it is in the group.
    place: Option<usize>,
    node: BoundExpr<'p>,
    references: Vec<Reference<'p>>,
}

type Holes = Vec<(Span, Code)>;

impl<'p> Rewriter<'_, 'p> {
    fn rewrite_block(&mut self, block: &'p Declaration) -> Result<(), String> {
        let (scope, place) = (self.group.list.scope, self.group.place_of(block));
        let count = place.and(block.argument("count")).map(|count| count.attribute.span);
        let arguments = all_arguments(block).into_iter();
        let sites = arguments.filter(|it| Some(it.attribute.span) != count).map(|argument| {
            let references = Reference::all_in(scope.module(), argument.value());
            Site { block, place, node: scope.node(argument), references }
        });
        let sites: Vec<_> = sites.collect();
        // How a block reads its element depends on whether any argument needs the number.
        for site in sites.iter().filter(|_| place.is_some()) {
            self.holes(site, site.node.expr)?;
        }
        for site in &sites {
            for (span, code) in self.holes(site, site.node.expr)? {
                self.fix.replace_span(site.node.argument, span, &code);
            }
        }
        Ok(())
    }

    fn replace_count(&mut self, place: usize) {
        let (group, forms) = (self.group, self.forms);
        let (counted, alike) = (&group.counted[place], group.switched_with(place));
        let numbered = self.numbered.contains(&place);
        let is_repeated = alike.len() > 1 && !forms.is_short();
        let own = if is_repeated || self.locals.contains_key(&alike[0]) {
            forms.for_each(&self.elements(place), None, numbered)
        } else {
            forms.for_each(&forms.list, counted.condition().as_ref(), numbered)
        };
        let for_each = group.chained_to(counted).filter(|_| !numbered).map_or(own, make::reference);
        if let Some(count) = counted.block.argument("count") {
            self.fix.rename_argument(count, "for_each");
            self.fix.replace_span(count, count.value().span, &for_each);
        }
    }

    /// The elements that the block at `place` has instances for. A long list gets a name.
    fn elements(&mut self, place: usize) -> Code {
        let (module, first) = (self.group.list.module(), self.group.switched_with(place)[0]);
        let (block, condition) =
            (self.group.counted[first].block, self.group.counted[first].condition());
        if condition.is_none() && self.forms.is_short() {
            return self.forms.list.clone();
        }
        let local = self.locals.entry(first).or_insert_with(|| {
            let base = collection_name(block, &self.forms.noun);
            let name = match condition {
                _ if self.fix.free_local(module, &base) == base => base,
                Some(_) => format!("enabled_{base}"),
                None => format!("{base}_list"),
            };
            let elements = self.forms.elements(condition.as_ref());
            self.fix.ensure_local(module, LocalPlace::Above(block), &name, &elements, None)
        });
        local.clone()
    }

    /// The list to look an index up in, which a condition makes no difference to.
    fn list(&mut self, place: usize) -> Code {
        if self.forms.is_short() { self.forms.list.clone() } else { self.elements(place) }
    }

    /// The parts of `expr` that change.
    fn holes(&mut self, site: &Site<'p>, expr: &'p Expr) -> Result<Holes, String> {
        let mut holes = Vec::new();
        expr.walk(&mut |expr, enclosing| {
            let Some(code) = self.rewritten(site, expr) else { return true };
            holes.push(code.and_then(|code| {
                if code.uses_name("each") && enclosing.iter().any(|clause| clause.binds("each")) {
                    let block = site.block.address();
                    return Err(format!("A `for` in `{block}` already uses the name `each`."));
                }
                Ok((expr.span, code))
            }));
            false
        });
        holes.into_iter().collect()
    }

    fn followed_by(
        &mut self,
        site: &Site<'p>,
        base: &Code,
        steps: &'p [Step],
    ) -> Result<Code, String> {
        let mut holes = Vec::new();
        for step in steps {
            if let StepKind::Index(key) = &step.kind {
                holes.extend(self.holes(site, key)?);
            }
        }
        Ok(base.then_steps_with(steps, |key| Code::edited(&site.node.child(key), &holes)))
    }

    /// The new code for all of `expr`, or nothing if only parts of it may change.
    fn rewritten(&mut self, site: &Site<'p>, expr: &'p Expr) -> Option<Result<Code, String>> {
        let forms = self.forms;
        if let Some(place) = site.place {
            if let Some(rest) = element_read(&site.node.child(expr), &forms.list) {
                let element = forms.element(self.numbered.contains(&place));
                return Some(self.followed_by(site, &element, rest));
            }
            if let Some(picked) = picked_by_index(expr).map(Expr::unwrapped)
                && let Some((target, reference)) = self.target(site, picked)
                && instances_of(&site.node.child(picked)).is_some()
            {
                let instance = self.address(target).index(&code!("each.key"));
                let rest = reference.rest.get(1..).unwrap_or_default();
                return Some(self.followed_by(site, &instance, rest));
            }
            if is_count_index(expr) && expr.as_reference().is_some() {
                self.numbered.insert(place);
                return Some(Ok(forms.position(|| self.list(place))));
            }
        }
        let (target, reference) = self.target(site, expr)?;
        Some(self.reference(site, target, &reference))
    }

    /// The block of the group that `expr` refers to.
    fn target(&self, site: &Site<'p>, expr: &Expr) -> Option<(usize, Reference<'p>)> {
        let reference = site.references.iter().find(|it| std::ptr::eq(it.expr, expr))?;
        let Referent::Block(block) = reference.referent else { return None };
        Some((self.group.place_of(block)?, *reference))
    }

    fn address(&self, place: usize) -> Code {
        make::reference(self.group.counted[place].block)
    }

    fn reference(
        &mut self,
        site: &Site<'p>,
        target: usize,
        reference: &Reference<'p>,
    ) -> Result<Code, String> {
        let (address, argument) = (self.address(target), site.node.argument.name());
        // Terraform orders by block, whichever instance is named.
        if argument == "depends_on" {
            return Ok(address);
        }
        let (inside, outside) = split_at_splat(reference.rest);
        if let Some((first, later)) = outside.split_first()
            && let Some(key) = self.key_at(site, target, first)?
        {
            let instance = self.followed_by(site, &address.index(&key), inside)?;
            return self.followed_by(site, &instance, later);
        }
        if argument == "replace_triggered_by" || ignores_keys(site, reference) {
            return Ok(address);
        }
        let it = free_binding(&self.forms.noun, &[&self.followed_by(site, &address, inside)?]);
        let value = self.followed_by(site, &address.index(&self.forms.key_of(&it)), inside)?;
        let all = code!("[for _it in _list : _value]", it, list = self.elements(target), value);
        self.followed_by(site, &all, outside)
    }

    /// The key of the instance that `step` picks by number, if it picks one.
    fn key_at(
        &mut self,
        site: &Site<'p>,
        target: usize,
        step: &'p Step,
    ) -> Result<Option<Code>, String> {
        let index = match &step.kind {
            StepKind::Index(index) if site.place.is_some() && is_count_index(index) => {
                return Ok(Some(code!("each.key")));
            }
            StepKind::Index(it) => Code::edited(&site.node.child(it), &self.holes(site, it)?),
            StepKind::LegacyIndex(index) => make::count(*index as usize),
            _ => return Ok(None),
        };
        match (site.block.kind(), site.node.argument.name()) {
            (_, "replace_triggered_by") => Err(format!(
                "The `replace_triggered_by` of `{}` names an instance by number, and cannot look up its key.",
                site.block.address()
            )),
            // Before Terraform 1.6, the key of an import must be a literal.
            ("import", "to") if let Some(key) = self.known_key(&index) => {
                Ok(Some(make::string(&key)))
            }
            _ => Ok(Some(self.forms.key_of(&self.list(target).index(&index)))),
        }
    }

    fn known_key(&self, index: &Code) -> Option<String> {
        let list = self.group.list.value_or_opaque();
        self.forms.key.of(list.items()?.get(index.as_count()?)?)
    }
}

/// The steps that a splat at the start covers, and those after them.
fn split_at_splat(steps: &[Step]) -> (&[Step], &[Step]) {
    match steps.split_first() {
        Some((Step { kind: StepKind::Splat, .. }, later)) => (later, &[]),
        Some((Step { kind: StepKind::LegacySplat, .. }, later)) => {
            let is_covered = |step: &&Step| {
                matches!(step.kind, StepKind::Attribute(_) | StepKind::LegacyIndex(_))
            };
            later.split_at(later.iter().take_while(is_covered).count())
        }
        _ => (&[], steps),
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
