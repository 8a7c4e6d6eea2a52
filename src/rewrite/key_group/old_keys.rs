//! Rewrites each use of an old key so that it yields what it did.

use super::blocks::KeyGroup;
use crate::edit::LocalPlace;
use crate::eval::Referent;
use crate::rewrite::builder::FixBuilder;
use crate::rewrite::code::{Code, code, make};
use crate::rewrite::names::{free_binding, identifier};
use crate::semantic::{Functions, Role, Usage, usages_in, usages_of_block};
use crate::syntax::{Expr, ExprKind, For, Span, StepKind};
use crate::workspace::{Argument, Declaration};

/// How code gets at the old keys once the siblings have their new `for_each`.
pub struct OldKeyCode {
    /// A reference to a map from each new key to the old one: `local.subnet_ids`.
    pub map: Code,
    /// The old key within a sibling, where there is a shorter way than the map: `each.value`.
    pub in_instance: Option<Code>,
    /// What the old keys are, for naming things: `id`, `arn`, `document`.
    pub noun: String,
    /// Old keys that are written out, each with its new key.
    pub elements: Vec<(Code, Code)>,
}

impl<'p> KeyGroup<'p> {
    /// Adds the edits, and says whether they use `old.map`. An error is a sentence for the user.
    pub fn rewrite_usages(&self, old: &OldKeyCode, fix: &mut FixBuilder) -> Result<bool, String> {
        let mut rewriter = Rewriter { group: self, old, fix, keys: Vec::new(), uses_map: false };
        let usages: Vec<(&Declaration, Usage<'_>)> = self
            .blocks()
            .flat_map(|block| {
                usages_of_block(self.module(), block).into_iter().map(move |usage| (block, usage))
            })
            .collect();
        self.blocks().for_each(|block| rewriter.find_each_key(block));
        let undecided: Vec<_> =
            usages.into_iter().filter(|(_, usage)| !rewriter.stays_whole(usage)).collect();
        let needing: Vec<_> =
            undecided.into_iter().filter(|(_, usage)| !rewriter.reindexes(usage)).collect();
        for block in self.blocks() {
            let usages: Vec<Usage<'_>> = needing
                .iter()
                .filter(|(used, _)| used.index == block.index)
                .map(|(_, usage)| *usage)
                .collect();
            rewriter.view(block, &usages)?;
        }
        rewriter.finish()
    }

    /// Whether anything at all depends on what the keys are.
    pub fn has_usages_of_keys(&self) -> bool {
        let old = OldKeyCode {
            map: make::null(),
            in_instance: None,
            noun: String::new(),
            elements: Vec::new(),
        };
        self.rewrite_usages(&old, &mut FixBuilder::default()).unwrap_or(true)
    }
}

struct Rewriter<'a, 'p> {
    group: &'a KeyGroup<'p>,
    old: &'a OldKeyCode,
    fix: &'a mut FixBuilder,
    keys: Vec<KeyRead<'p>>,
    uses_map: bool,
}

/// An expression that was an old key and would now be a new one.
struct KeyRead<'p> {
    block: &'p Declaration,
    argument: Argument<'p>,
    span: Span,
    code: Code,
    /// Code for the old key, unless it must be looked up.
    direct: Option<Code>,
}

impl<'p> Rewriter<'_, 'p> {
    fn find_each_key(&mut self, block: &'p Declaration) {
        let is_sibling = self.group.siblings.iter().any(|sibling| sibling.index == block.index);
        let value_is_key =
            !is_sibling && self.group.inherited_keys(block).is_some_and(|keys| keys.is_set);
        let is_key = |referent: &Referent<'_>| match referent {
            Referent::Builtin("each", name) => *name == "key" || (*name == "value" && value_is_key),
            _ => false,
        };
        for usage in usages_in(self.group.module(), block, is_key) {
            let direct = self.old.in_instance.clone().filter(|_| is_sibling);
            self.keys.push(KeyRead {
                block,
                argument: usage.argument,
                span: usage.reference.head(),
                code: match usage.reference.referent {
                    Referent::Builtin(_, "key") => code!("each.key"),
                    _ => code!("each.value"),
                },
                direct,
            });
        }
    }

    /// Whether a use of all the instances means the same with the new keys, its `for` keys aside.
    fn stays_whole(&mut self, usage: &Usage<'p>) -> bool {
        if matches!(usage.role(), Role::Moved | Role::Removed) {
            return true;
        }
        if !usage.reference.rest.is_empty() {
            return false;
        }
        let is_for_each = usage.argument.name() == "for_each" && usage.is_top_level();
        let kept =
            self.group.inherited_keys(usage.block).filter(|_| is_for_each).unwrap_or_default().kept;
        let is_unordered = |expr: &Expr| {
            let outer = usage.argument.value().parent_of(expr).and_then(Expr::as_call);
            outer.is_some_and(|call| Functions::IgnoreOrder.include(&call.name))
        };
        let Some(parent) = usage.parent() else { return kept.contains(&usage.expr().span) };
        match &parent.kind {
            ExprKind::For(each)
                if std::ptr::eq(each.clause.collection.unwrapped(), usage.expr()) =>
            {
                let stays = (each.key.is_some() && !each.groups)
                    || (each.key.is_none() && is_unordered(parent));
                if stays {
                    self.find_for_key(usage, each, &kept);
                }
                stays
            }
            _ if kept.contains(&usage.expr().span) => true,
            ExprKind::Call(call) => {
                call.name == "length" || (call.name == "values" && is_unordered(parent))
            }
            _ => {
                matches!(usage.role(), Role::DependsOn | Role::ReplaceTriggeredBy | Role::Ordering)
            }
        }
    }

    fn find_for_key(&mut self, usage: &Usage<'p>, each: &'p For, kept: &[Span]) {
        for part in each.key.iter().chain([&each.value]).chain(&each.condition) {
            part.free_references(&mut |expr, root, _| {
                if each.clause.key_name.as_deref() == Some(root) && !kept.contains(&expr.span) {
                    self.keys.push(KeyRead {
                        block: usage.block,
                        argument: usage.argument,
                        span: expr.span_before_step(0),
                        code: make::name(root),
                        direct: None,
                    });
                }
            });
        }
    }

    /// Gives a use of one instance its new key, where that can be written directly.
    fn reindexes(&mut self, usage: &Usage<'p>) -> bool {
        let Some(StepKind::Index(index)) = usage.reference.rest.first().map(|step| &step.kind)
        else {
            return false;
        };
        let is_index = |key: &KeyRead<'_>| {
            std::ptr::eq(key.argument.attribute, usage.argument.attribute)
                && key.span == index.unwrapped().span
        };
        if let Some(place) = self.keys.iter().position(is_index) {
            self.keys.remove(place);
            return true;
        }
        let written = Code::of(&self.group.scope.node(usage.argument).child(index));
        let in_sibling =
            self.group.siblings.iter().any(|sibling| sibling.index == usage.block.index);
        let new_key = match self.old.elements.iter().find(|(old, _)| *old == written) {
            Some((_, new)) => new.clone(),
            None if in_sibling && self.old.in_instance.as_ref() == Some(&written) => {
                code!("each.key")
            }
            None => return false,
        };
        if new_key != written {
            self.fix.replace_span(usage.argument, index.span, &new_key);
        }
        true
    }

    /// Points `usages` at the instances of `block` under their old keys.
    fn view(&mut self, block: &'p Declaration, usages: &[Usage<'p>]) -> Result<(), String> {
        let address = block.address();
        let is_static = |usage: &&Usage<'_>| {
            matches!(usage.role(), Role::DependsOn | Role::ReplaceTriggeredBy | Role::Import)
        };
        if let Some(usage) = usages.iter().find(is_static) {
            return Err(format!(
                "`{}` names one instance of `{address}` by a key that would change.",
                usage.block.address()
            ));
        }
        let (map, Some(first)) = (&self.old.map, usages.first()) else { return Ok(()) };
        self.uses_map = true;
        let instances = make::reference(block);
        let view = match block.kind() {
            // Two keys of a data source may turn out to read the same thing, which `zipmap` allows.
            "data" if self.group.siblings.iter().any(|sibling| sibling.index == block.index) => {
                code!("zipmap(values(_map), values(_instances))", map, instances)
            }
            _ => {
                let [key, value] =
                    ["key", "instance"].map(|it| free_binding(it, &[map, &instances]));
                code!(
                    "{ for _key, _value in _instances : _map[_key] => _value }",
                    key,
                    value,
                    instances,
                    map
                )
            }
        };
        if usages.len() == 1 && first.parent().is_none() && first.reference.rest.is_empty() {
            self.fix.replace_span(first.argument, first.expr().span, &view);
            return Ok(());
        }
        let mut name = format!("{}_by_{}", identifier(block.name()), self.old.noun);
        if self.group.blocks().any(|it| it.index < block.index && it.name() == block.name()) {
            name = format!("{}_{name}", block.block().labels[0]);
        }
        let place = LocalPlace::Above(block);
        let local = self.fix.ensure_local(self.group.module(), place, &name, &view, None);
        usages
            .iter()
            .for_each(|it| self.fix.replace_span(it.argument, it.reference.head(), &local));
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
            let old_key = key.direct.clone().unwrap_or_else(|| self.old.map.index(&key.code));
            self.fix.replace_span(key.argument, key.span, &old_key);
        }
        Ok(self.uses_map)
    }
}
