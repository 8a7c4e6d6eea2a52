//! What the rules share while they work out one fix.

use std::rc::Rc;
use std::sync::Arc;

use crate::codemod::code::{free_binding, free_local, spliced};
use crate::rewrite::plan_time::Property as Question;
use crate::codemod::rekey::Family;
use crate::codemod::wrap::{wrapped, wrapped_if_grown};
use crate::edit::{ChangeSet, LocalPlace};
use crate::eval::value::Origin;
use crate::eval::{BoundExpr, Referent};
use crate::rewrite::{OldKeys, Proposal, Risk, add_new};
use crate::semantic::Usage;
use crate::syntax::{Expr, ForClause, SourceFile, Span};
use crate::workspace::ModuleId;

/// Expressions visited for one fix. Locals that use each other twice over would otherwise explode.
const MOST_STEPS: usize = 500;

#[derive(Clone)]
pub struct Keyer<'a, 'p> {
    pub family: &'a Family<'p>,
    pub strategy: Strategy,
    pub changes: ChangeSet,
    pub risks: Vec<Risk>,
    /// Elements of a set that are written out, as code, each with the code of its new key.
    pub written_elements: Vec<(String, String)>,
    /// For each part of the `for_each`: code for the old key of an instance that it makes.
    pub old_key_forms: Vec<Option<String>>,
    /// The `for` whose keys are being worked out replaces the old one.
    pub edits_in_place: bool,
    /// What is being written is new, so that no caller has keys to keep.
    pub is_new_interface: bool,
    /// The map that each collection has been given.
    pub named_maps: Vec<(&'p Expr, String)>,
    pub added_locals: Vec<(ModuleId, String)>,
    /// Replacements that go into whatever code is next built around them, or else into the file.
    pending: Vec<(&'p Arc<SourceFile>, Span, String)>,
    steps: usize,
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
}

impl Strategy {
    pub const ALL: [Self; 4] = [Self::Natural, Self::SecondInput, Self::Indirect, Self::Positional];
}

#[derive(Clone, Copy)]
pub struct Mode {
    /// The new code replaces the old, so whatever only the old code used may change too.
    pub in_place: bool,
    /// `compact` drops the empty elements.
    pub compacted: bool,
    /// The result is merged with others, so positions alone would collide.
    pub merged: bool,
}

impl Mode {
    pub const IN_PLACE: Self = Self { in_place: true, compacted: false, merged: false };
    pub const COPY: Self = Self { in_place: false, ..Self::IN_PLACE };

    pub fn copied(self) -> Self {
        Self { in_place: false, ..self }
    }
}

pub enum Refusal {
    NoRule,
    /// A sentence for the user.
    Because(String),
}

pub type Code = Result<String, Refusal>;

impl<'a, 'p> Keyer<'a, 'p> {
    pub fn new(family: &'a Family<'p>, strategy: Strategy) -> Self {
        Self {
            family,
            strategy,
            changes: ChangeSet::default(),
            risks: Vec::new(),
            written_elements: Vec::new(),
            old_key_forms: Vec::new(),
            edits_in_place: false,
            is_new_interface: false,
            named_maps: Vec::new(),
            added_locals: Vec::new(),
            pending: Vec::new(),
            steps: 0,
        }
    }

    pub fn into_proposal(mut self, summary: String) -> Proposal {
        self.pending
            .into_iter()
            .for_each(|(file, span, code)| self.changes.replace(file, span, code));
        let effects = self.family.effects(OldKeys::ApplyTime);
        Proposal { summary, changes: self.changes, risks: self.risks, effects }
    }

    /// Plan-time code for what `node` will be like, where the module can tell that itself.
    pub fn foresee(&mut self, node: &BoundExpr<'p>, question: Question) -> Code {
        if self.input_behind(node).is_some() {
            return Err(Refusal::NoRule);
        }
        let code = crate::rewrite::plan_time::expression(node, question, Default::default()).map_err(|_| Refusal::NoRule)?;
        self.changes.merge(&code.needs().changes).map_err(|_| Refusal::NoRule)?;
        self.risks.append(&mut code.needs().risks);
        Ok(code.print())
    }

    pub fn risk(&mut self, risk: Risk) {
        add_new(&mut self.risks, &[risk]);
    }

    pub fn step(&mut self) -> Result<(), Refusal> {
        self.steps += 1;
        if self.steps > MOST_STEPS { Err(Refusal::NoRule) } else { Ok(()) }
    }

    /// Runs `rule`, and leaves no trace of it if it fails.
    pub fn attempt<T>(
        &mut self,
        rule: impl FnOnce(&mut Self) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let saved = self.clone();
        rule(self).inspect_err(|_| *self = Self { steps: self.steps, ..saved })
    }

    pub fn old_key_in_instance(&self) -> Option<&str> {
        let first = self.old_key_forms.first()?;
        first.as_deref().filter(|_| self.old_key_forms.iter().all(|form| form == first))
    }

    pub fn substitute(&mut self, file: &'p Arc<SourceFile>, span: Span, code: String) {
        self.pending
            .retain(|(other_file, other, _)| !Arc::ptr_eq(other_file, file) || *other != span);
        self.pending.push((file, span, code));
    }

    /// The text of `node` with `parts` replaced, and with the substitutions that wait inside it.
    pub fn splice(&mut self, node: &BoundExpr<'p>, mut parts: Vec<(Span, String)>) -> String {
        let inside = |(file, span, _): &mut (&Arc<SourceFile>, Span, String)| {
            Arc::ptr_eq(file, node.file()) && node.expr.span.contains(*span)
        };
        for (_, span, code) in self.pending.extract_if(.., inside) {
            if !parts.iter().any(|(part, _)| part.start < part.end && part.contains(span)) {
                parts.push((span, code));
            }
        }
        spliced(node, parts)
    }

    /// Whether a `for` names its key or index, or has been given a name for it.
    pub fn has_key_variable(&self, user: &BoundExpr<'p>, iteration: &'p ForClause) -> bool {
        iteration.key_name.is_some() || self.given_names(user, iteration).is_some()
    }

    /// The names that a `for` has been given, if it had no key.
    pub fn given_names(&self, user: &BoundExpr<'p>, iteration: &'p ForClause) -> Option<&str> {
        let given = self.pending.iter().find(|(file, span, _)| {
            Arc::ptr_eq(file, user.file()) && *span == iteration.names_span
        });
        given.map(|(_, _, names)| names.as_str())
    }

    /// The name of a `for`'s key or index, which it is given if it has none.
    pub fn key_variable(
        &mut self,
        user: &BoundExpr<'p>,
        iteration: &'p ForClause,
        base: &str,
    ) -> String {
        if let Some(name) = &iteration.key_name {
            return name.to_string();
        }
        if let Some((name, _)) = self.given_names(user, iteration).and_then(|it| it.split_once(','))
        {
            return name.to_owned();
        }
        // Named after its value where `for`s nest, so that an inner one cannot hide it.
        let around = user.file().slice(user.argument.value().span);
        let base = if around.matches("for ").count() > 1 {
            format!("{}_{base}", iteration.value_name)
        } else {
            base.to_owned()
        };
        let name = free_binding(&base, &[around]);
        self.substitute(
            user.file(),
            iteration.names_span,
            format!("{name}, {}", iteration.value_name),
        );
        name
    }

    /// Whether the `for_each` that is being fixed is all that `uses` serve.
    pub fn is_sole_user(&self, uses: &[Usage<'_>]) -> bool {
        let in_sibling = |found: &Usage<'_>| {
            self.family
                .for_each_arguments()
                .any(|own| std::ptr::eq(own.attribute, found.argument.attribute))
        };
        uses.len() == 1 || (uses.len() == self.family.siblings.len() && uses.iter().all(in_sibling))
    }

    pub fn rewrite(&mut self, node: &BoundExpr<'p>, code: &str) {
        if code != node.text() {
            self.changes.replace(node.file(), node.expr.span, wrapped_if_grown(code, node.text()));
        }
    }

    /// Adds a local that accompanies the one which `definition` defines.
    pub fn local_beside(&mut self, definition: &BoundExpr<'p>, suffix: &str, code: &str) -> String {
        let name =
            free_local(definition.module(), &format!("{}{suffix}", definition.argument.name()));
        self.changes.add_local(
            definition.module(),
            LocalPlace::After(definition.argument),
            &name,
            &wrapped(code),
            None,
        );
        format!("local.{name}")
    }

    /// The variable by which `node` gets its apply-time part, if it does. Other callers may pass
    /// known values there, and the keys made from those must not change.
    pub fn input_behind(&self, node: &BoundExpr<'p>) -> Option<BoundExpr<'p>> {
        input_carrying(node, &origin_of(node)?)
            .filter(|_| !self.family.only_reads() && !self.is_new_interface)
    }
}

pub fn origin_of(node: &BoundExpr<'_>) -> Option<Rc<Origin>> {
    Some(Rc::clone(&node.value().ok()?.apply_time_part()?.as_unknown()?.origin))
}

fn input_carrying<'p>(node: &BoundExpr<'p>, origin: &Rc<Origin>) -> Option<BoundExpr<'p>> {
    let own: Vec<BoundExpr<'p>> = node
        .provenance(origin)
        .references
        .into_iter()
        .filter(|step| step.scope == node.scope)
        .collect();
    let is_variable = |step: &&BoundExpr<'p>| {
        step.reference().is_some_and(|found| matches!(found.referent, Referent::Variable(_)))
    };
    own.iter().find(is_variable).cloned().or_else(|| {
        let last = own.last()?;
        input_carrying(&last.child(&last.binder(last.expr.as_reference()?.0)?.collection), origin)
    })
}

/// `inner` in the first turn of the `for`s around it in which it is apply-time, or else the first.
pub fn telling_turn<'p>(outer: &BoundExpr<'p>, inner: &'p Expr) -> Result<BoundExpr<'p>, Refusal> {
    let turns = outer.descend(inner);
    turns
        .iter()
        .find(|turn| turn.holds_apply_time())
        .or(turns.first())
        .cloned()
        .ok_or(Refusal::NoRule)
}

/// Whether a plan knows how many elements a list has, and in what order.
pub fn is_shaped_list(node: &BoundExpr<'_>) -> bool {
    node.value().is_ok_and(|value| value.items().is_some() && !value.is_set())
}
