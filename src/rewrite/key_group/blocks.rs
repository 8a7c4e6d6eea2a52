//! The blocks of a module that share their instance keys.

use crate::eval::{Reference, Referent, Scope};
use crate::rewrite::code::Code;
use crate::rewrite::proposal::{Effects, OldKeys, Rekey};
use crate::semantic::Usage;
use crate::syntax::{Expr, ExprKind, Span};
use crate::workspace::{Argument, BlockId, Declaration, Module};

/// The blocks of one module whose keys change together.
pub struct KeyGroup<'p> {
    pub scope: Scope<'p>,
    /// Those with the same `for_each`, in source order. Each must be given the new one.
    pub siblings: Vec<&'p Declaration>,
    /// Those whose `for_each` takes its keys from another of them.
    chained: Vec<&'p Declaration>,
}

impl<'p> KeyGroup<'p> {
    pub fn of(scope: Scope<'p>, block: &'p Declaration) -> Self {
        let module = scope.module();
        let written = |block: &Declaration| block.argument("for_each").map(Code::of_argument);
        let own = written(block);
        let is_repeated = |other: &&'p Declaration| scope.repetition(other).is_some();
        let references = block.argument("for_each").map(|it| Reference::all_in(module, it.value()));
        let mut names = references.iter().flatten().filter_map(|it| it.referent.name());
        let mut siblings: Vec<_> = match names.next() {
            Some(name) => module.declarations_mentioning(name).filter(is_repeated).collect(),
            None => module.declarations().iter().filter(is_repeated).collect(),
        };
        siblings.retain(|other| written(other) == own);
        let mut group = Self { scope, siblings, chained: Vec::new() };
        let next_follower = |group: &Self| {
            let readers = group.blocks().flat_map(|own| module.declarations_mentioning(own.name()));
            let follows =
                |it: &&'p Declaration| !group.has(it) && group.inherited_keys(it).is_some();
            readers.filter(is_repeated).filter(follows).min_by_key(|it| it.index)
        };
        while let Some(follower) = next_follower(&group) {
            group.chained.push(follower);
        }
        group
    }

    pub fn module(&self) -> &'p Module {
        self.scope.module()
    }

    /// The `for_each` of each sibling.
    pub fn for_each_arguments(&self) -> impl Iterator<Item = Argument<'p>> {
        self.siblings.iter().filter_map(|sibling| sibling.argument("for_each"))
    }

    /// Whether the `for_each` of these blocks is all that `usages` serve.
    pub fn is_sole_user(&self, usages: &[Usage<'_>]) -> bool {
        let is_in_for_each = |usage: &Usage<'_>| {
            let mut own = self.for_each_arguments();
            own.any(|own| std::ptr::eq(own.attribute, usage.argument.attribute))
        };
        usages.len() == 1
            || (usages.len() == self.siblings.len() && usages.iter().all(is_in_for_each))
    }

    /// Whether no key of it is ever stored, so that they may change for every caller.
    pub fn only_reads(&self) -> bool {
        self.blocks().all(|own| matches!(own.kind(), "data" | "ephemeral" | "import"))
    }

    pub fn effects(&self, old_keys: OldKeys) -> Effects {
        let rekey =
            |own| Rekey { block: BlockId::of(self.module(), own), old_keys, new_keys: None };
        Effects::rekeying(self.blocks().map(rekey).collect())
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = &'p Declaration> {
        self.siblings.iter().chain(&self.chained).copied()
    }

    fn has(&self, block: &Declaration) -> bool {
        self.blocks().any(|own| own.index == block.index)
    }

    /// How the `for_each` of `block` takes its keys from the group, if it does.
    pub(super) fn inherited_keys(&self, block: &'p Declaration) -> Option<Inheritance> {
        let mut inheritance = Inheritance::default();
        self.inherits(block.argument("for_each")?.value(), &mut inheritance)?;
        Some(inheritance).filter(|found| !found.kept.is_empty())
    }

    fn inherits(&self, expr: &'p Expr, found: &mut Inheritance) -> Option<()> {
        let expr = expr.unwrapped();
        match &expr.kind {
            ExprKind::Object(items) if items.is_empty() => Some(()),
            ExprKind::Tuple(items) if items.is_empty() => Some(()),
            ExprKind::Conditional(parts) => {
                parts[1..].iter().try_for_each(|result| self.inherits(result, found))
            }
            ExprKind::Call(call)
                if !call.expands && matches!(&*call.name, "tomap" | "merge" | "toset" | "keys") =>
            {
                found.is_set |= call.name == "toset";
                call.arguments.iter().try_for_each(|argument| self.inherits(argument, found))
            }
            ExprKind::For(each) if !each.groups => {
                let key = each.key.as_ref().unwrap_or(&each.value).unwrapped();
                let is_key = matches!(&key.kind, ExprKind::Name(name) if Some(name) == each.clause.key_name.as_ref());
                self.whole_block(&each.clause.collection).filter(|_| is_key)?;
                found.kept.extend([key.span, each.clause.collection.unwrapped().span]);
                Some(())
            }
            _ => self.whole_block(expr).map(|_| found.kept.push(expr.span)),
        }
    }

    fn whole_block(&self, expr: &'p Expr) -> Option<&'p Declaration> {
        match Reference::parse(self.module(), expr.unwrapped())? {
            Reference { referent: Referent::Block(block), rest: [], .. } if self.has(block) => {
                Some(block)
            }
            _ => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Inheritance {
    /// The references and `for` keys by which the keys pass, which must stay as they are.
    pub kept: Vec<Span>,
    /// `each.value` is the key too.
    pub is_set: bool,
}
