//! What the rules share while they work out one fix.

use std::rc::Rc;
use std::sync::Arc;

use super::filter::Filter;
use crate::edit::LocalPlace;
use crate::eval::BoundExpr;
use crate::eval::value::Origin;
use crate::rewrite::Decline::{self, NotApplicable};
use crate::rewrite::names::free_binding;
use crate::rewrite::plan_time::{self, Property};
use crate::rewrite::{
    Code, FixBuilder, KeyGroup, Kind, OldKeys, Proposal, Settings, make, place_near,
};
use crate::semantic::{Fuel, Upstream};
use crate::syntax::{Expr, ExprKind, ForClause, Span};
use crate::workspace::Argument;

#[derive(Clone)]
pub struct StaticKeyRewriter<'a, 'p> {
    pub group: &'a KeyGroup<'p>,
    pub strategy: Strategy,
    pub settings: Settings,
    pub fuel: &'a Fuel,
    pub fix: FixBuilder,
    /// The elements of a set that are written out, each with its new key.
    pub written_elements: Vec<(Code, Code)>,
    /// For each part of the `for_each`: the old key of an instance that it makes.
    pub old_key_forms: Vec<Option<Code>>,
    /// The `for` whose keys are being worked out replaces the old one.
    pub edits_in_place: bool,
    /// What is being written is a list of keys, which must be in the order of another list.
    pub keeps_order: bool,
    /// What is being written is new, so that no caller has keys to keep.
    pub is_new_interface: bool,
    /// The map that each collection has been given.
    pub named_maps: Vec<(&'p Expr, Code)>,
    /// How many lists have been keyed by position.
    pub positional_lists: usize,
    /// Replacements that go into whatever code is next built around them, or else into the file.
    pending: Vec<(Argument<'p>, Span, Code)>,
}

/// In the order in which they are tried.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strategy {
    /// Names for keys, and the smallest change to inputs.
    Natural,
    /// An input is passed a second time, as a map.
    SecondInput,
    /// The old map stays, and is read through a map of its keys.
    Indirect,
    /// Positions for keys.
    Positional,
    /// The caller passes the whole of a set that is gathered from its inputs.
    WholeSet,
}

impl Strategy {
    pub const ALL: [Self; 5] =
        [Self::Natural, Self::SecondInput, Self::Indirect, Self::Positional, Self::WholeSet];
}

#[derive(Clone, Copy)]
pub struct Mode {
    /// The new code replaces the old, so whatever only the old code used may change too.
    pub in_place: bool,
    /// What drops elements on their way to the `for_each`.
    pub filter: Option<Filter>,
    /// The result is merged with others, so positions alone would collide.
    pub merged: bool,
}

impl Mode {
    pub const IN_PLACE: Self = Self { in_place: true, filter: None, merged: false };
    pub const COPY: Self = Self { in_place: false, ..Self::IN_PLACE };

    pub fn copied(self) -> Self {
        Self { in_place: false, ..self }
    }

    pub fn filtered(self, filter: Option<Filter>) -> Self {
        Self { filter: self.filter.max(filter), ..self }
    }

    pub fn is_filtered(self) -> bool {
        self.filter.is_some()
    }
}

pub type Rewritten = Result<Code, Decline>;

impl<'a, 'p> StaticKeyRewriter<'a, 'p> {
    pub fn new(
        group: &'a KeyGroup<'p>,
        strategy: Strategy,
        settings: Settings,
        fuel: &'a Fuel,
    ) -> Self {
        Self {
            group,
            strategy,
            settings,
            fuel,
            fix: FixBuilder::default(),
            written_elements: Vec::new(),
            old_key_forms: Vec::new(),
            edits_in_place: false,
            keeps_order: false,
            is_new_interface: false,
            named_maps: Vec::new(),
            positional_lists: 0,
            pending: Vec::new(),
        }
    }

    pub fn finish(&mut self, summary: String) -> Result<Proposal, Decline> {
        for (argument, span, code) in &self.pending {
            self.fix.replace_span(*argument, *span, code);
        }
        std::mem::take(&mut self.fix).finish(summary, self.group.effects(OldKeys::ApplyTime))
    }

    /// Runs `rule` if there is fuel left.
    pub fn deeper<T>(
        &mut self,
        rule: impl FnOnce(&mut Self) -> Result<T, Decline>,
    ) -> Result<T, Decline> {
        self.fuel.step(|| rule(self)).unwrap_or(Err(NotApplicable))
    }

    /// Runs `rule`, and leaves no trace of it if it fails.
    pub fn attempt<T>(
        &mut self,
        rule: impl FnOnce(&mut Self) -> Result<T, Decline>,
    ) -> Result<T, Decline> {
        let saved = self.clone();
        self.deeper(rule).inspect_err(|_| *self = saved)
    }

    /// Runs `rule` for a list of keys that is read by position.
    pub fn in_order(&mut self, rule: impl FnOnce(&mut Self) -> Rewritten) -> Rewritten {
        let before = std::mem::replace(&mut self.keeps_order, true);
        let keys = self.attempt(rule);
        self.keeps_order = before;
        keys
    }

    /// Plan-time code for a property of `node`, where the module can tell that itself.
    pub fn at_plan_time(&self, node: &BoundExpr<'p>, property: Property) -> Option<Code> {
        if self.input_behind(node).is_some() {
            return None;
        }
        plan_time::expression(node, property, self.settings).ok()
    }

    /// `span` is in the argument of `user`.
    pub fn substitute(&mut self, user: &BoundExpr<'p>, span: Span, code: Code) {
        self.pending.retain(|(it, other, _)| !Arc::ptr_eq(it.file, user.file()) || *other != span);
        self.pending.push((user.argument, span, code));
    }

    /// `node` with `holes` filled, and with the substitutions that wait inside it.
    pub fn edited(&mut self, node: &BoundExpr<'p>, mut holes: Vec<(Span, Code)>) -> Code {
        let inside = self.pending.extract_if(.., |(argument, span, _)| {
            Arc::ptr_eq(argument.file, node.file()) && node.expr.span.contains(*span)
        });
        holes.extend(inside.map(|(_, span, code)| (span, code)));
        Code::edited(node, &holes)
    }

    /// A conditional that a plan can decide, with `rule` applied to both results.
    pub fn each_branch(
        &mut self,
        node: &BoundExpr<'p>,
        [condition, results @ ..]: &'p [Expr; 3],
        rule: impl Fn(&mut Self, &BoundExpr<'p>) -> Rewritten,
    ) -> Rewritten {
        let mut holes = Vec::new();
        for result in results {
            holes.push((result.span, rule(self, &node.child(result))?));
        }
        // The rule may have replaced what made the condition unknown.
        let condition = node.child(condition);
        let written = self.edited(&condition, Vec::new());
        if condition.holds_apply_time() && written == Code::of(&condition) {
            return Err(NotApplicable);
        }
        holes.push((condition.expr.span, written));
        Ok(self.edited(node, holes))
    }

    /// The name that a `for` has, or has been given, for its key or index.
    pub fn existing_key_variable(&self, user: &BoundExpr<'p>, clause: &ForClause) -> Option<Code> {
        let given = self.pending.iter().find_map(|(argument, span, names)| match names.kind() {
            Kind::ForNames(key, _)
                if Arc::ptr_eq(argument.file, user.file()) && *span == clause.names_span =>
            {
                key.as_ref()
            }
            _ => None,
        });
        clause.key_name.as_ref().or(given).map(|name| make::name(name))
    }

    /// The name of a `for`'s key or index, which it is given if it has none.
    pub fn key_variable(&mut self, user: &BoundExpr<'p>, clause: &ForClause, base: &str) -> Code {
        if let Some(name) = self.existing_key_variable(user, clause) {
            return name;
        }
        let mut loops = 0;
        user.argument.value().walk(&mut |expr, _| {
            loops += usize::from(matches!(expr.kind, ExprKind::For(_)));
            true
        });
        // Named after its value where `for`s nest, so that an inner one cannot hide it.
        let base = if loops > 1 { &format!("{}_{base}", clause.value_name) } else { base };
        let key = free_binding(base, &[&Code::of_argument(user.argument)]);
        let names = make::for_names(Some(&key.to_string()), &clause.value_name);
        self.substitute(user, clause.names_span, names);
        key
    }

    /// Leaves `node` as it is written if `code` is the same.
    pub fn replace(&mut self, node: &BoundExpr<'p>, code: &Code) {
        match *code == Code::of(node) {
            true => self.fix.rely_on(code),
            false => self.fix.replace(node, code),
        }
    }

    /// A local that follows the one which `definition` defines, and is named after it.
    pub fn local_beside(&mut self, definition: &BoundExpr<'p>, suffix: &str, code: &Code) -> Code {
        let (name, place) = (definition.argument.name(), LocalPlace::After(definition.argument));
        self.fix.ensure_local(definition.module(), place, &format!("{name}{suffix}"), code, None)
    }

    /// A local for the expression at `user`. The names in `code` are all the module's own.
    pub fn local_for(&mut self, user: &BoundExpr<'p>, hint: &str, code: &Code) -> Code {
        self.fix.ensure_local(user.module(), place_near(user), hint, code, None)
    }

    /// The variable by which `node` gets its apply-time part, if it does. Other callers may pass
    /// known values there, and the keys made from those must not change.
    pub fn input_behind(&self, node: &BoundExpr<'p>) -> Option<BoundExpr<'p>> {
        input_carrying(node, &node.apply_time_origin()?, &Fuel::default())
            .filter(|_| !self.group.only_reads() && !self.is_new_interface)
    }
}

fn input_carrying<'p>(
    node: &BoundExpr<'p>,
    origin: &Rc<Origin>,
    fuel: &Fuel,
) -> Option<BoundExpr<'p>> {
    let mut own = node.provenance(origin).references;
    own.retain(|step| step.scope == node.scope);
    let is_variable =
        |step: &&BoundExpr<'p>| matches!(Upstream::of(step), Some((Upstream::Variable(_), _)));
    own.iter().find(is_variable).cloned().or_else(|| match Upstream::of(own.last()?)? {
        (Upstream::Element(collection) | Upstream::Key(collection), _) => {
            fuel.step(|| input_carrying(&collection, origin, fuel))?
        }
        _ => None,
    })
}
