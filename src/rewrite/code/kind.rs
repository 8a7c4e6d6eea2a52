//! The tree, and what can be asked of it.

use std::rc::Rc;

use smol_str::SmolStr;

use crate::edit::ChangeSet;
use crate::rewrite::proposal::{Risk, add_new};
use crate::syntax::{BinaryOperator, UnaryOperator};

/// Cheap to clone. Two are equal if they differ only in layout, comments and parentheses.
#[derive(Clone)]
pub struct Code(pub(super) Rc<Tree>);

#[derive(Clone)]
pub(super) struct Tree {
    pub kind: Kind,
    /// In source order.
    pub parts: Vec<Code>,
    pub layout: Layout,
    pub needs: Vec<Rc<Needs>>,
}

/// Each names its parts.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Null,
    Bool(bool),
    Number(f64),
    String(SmolStr),
    Name(SmolStr),
    /// The literals around the interpolations, which are the parts.
    Template(Vec<SmolStr>),
    /// A template with `%{ }` directives, as written around its parts.
    Directives(Vec<SmolStr>),
    /// `(x)` or `"${x}"`.
    Wrapped,
    Tuple,
    /// Each key, then its value.
    Object,
    /// Of its only part. The later steps of a splat are outside it, as they are written.
    Attribute(SmolStr),
    /// The collection and the key.
    Index,
    LegacyIndex(u32),
    Splat,
    LegacySplat,
    Call {
        name: SmolStr,
        expands: bool,
    },
    Unary(UnaryOperator),
    Binary(BinaryOperator),
    /// The condition and the two results.
    Conditional,
    /// See [`ForParts`].
    For {
        has_key: bool,
        groups: bool,
    },
    /// The `k, v` of a `for`.
    ForNames(Option<SmolStr>, SmolStr),
}

#[derive(Clone)]
pub(super) enum Layout {
    /// On one line if it fits.
    Automatic,
    /// On one line however long it is.
    Unbroken,
    /// A line for each part.
    Broken,
    /// The text before, between and after the parts, and how long the whole was as written.
    Written(Rc<[SmolStr]>, usize),
}

/// The edits that code relies on, such as the declaration of a variable that it reads.
#[derive(Clone, Default)]
pub struct Needs {
    pub changes: ChangeSet,
    pub risks: Vec<Risk>,
    /// The variables that the edits declare or pass, innermost last.
    pub inputs: Vec<SmolStr>,
    /// Two of the edits declare one name in different ways.
    pub conflicts: bool,
}

pub struct ForParts<'a> {
    pub names: &'a Code,
    pub collection: &'a Code,
    pub key: Option<&'a Code>,
    pub value: &'a Code,
    pub condition: Option<&'a Code>,
}

impl Needs {
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.risks.is_empty() && self.inputs.is_empty()
    }

    pub fn add(&mut self, other: &Needs) {
        self.conflicts |= other.conflicts || self.changes.merge(&other.changes).is_err();
        add_new(&mut self.risks, &other.risks);
        self.inputs.extend_from_slice(&other.inputs);
    }
}

impl Code {
    pub(super) fn from_tree(kind: Kind, parts: Vec<Code>, layout: Layout) -> Self {
        Self(Rc::new(Tree { kind, parts, layout, needs: Vec::new() }))
    }

    pub(super) fn changed(&self, change: impl FnOnce(&mut Tree)) -> Self {
        let mut tree = Tree::clone(&self.0);
        change(&mut tree);
        Self(Rc::new(tree))
    }

    /// Inside any parentheses, as are [`Self::parts`].
    pub fn kind(&self) -> &Kind {
        &self.inner().0.kind
    }

    pub fn parts(&self) -> &[Code] {
        &self.inner().0.parts
    }

    fn inner(&self) -> &Code {
        match (&self.0.kind, &self.0.parts[..]) {
            (Kind::Wrapped, [inner]) => inner.inner(),
            _ => self,
        }
    }

    /// Without the parentheses around it.
    pub fn unwrapped(&self) -> Code {
        if self.0.kind == Kind::Wrapped { self.inner().resting_on(self) } else { self.clone() }
    }

    /// Terraform converts the strings `"true"` and `"false"` where it needs a condition.
    pub fn as_bool(&self) -> Option<bool> {
        match self.kind() {
            Kind::Bool(value) => Some(*value),
            _ => self.as_str()?.parse().ok(),
        }
    }

    pub fn as_count(&self) -> Option<usize> {
        match self.kind() {
            Kind::Number(value) => (value.fract() == 0.0 && *value >= 0.0).then_some(*value as _),
            _ => self.as_str()?.parse().ok(),
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self.kind() {
            Kind::String(text) => Some(text),
            _ => None,
        }
    }

    /// Where it calls `function`, and the last argument is not followed by `...`.
    pub fn arguments_of(&self, function: &str) -> Option<&[Code]> {
        matches!(self.kind(), Kind::Call { name, expands: false } if name == function)
            .then(|| self.parts())
    }

    pub fn as_for(&self) -> Option<ForParts<'_>> {
        let (Kind::For { has_key, .. }, [names, collection, rest @ ..]) =
            (self.kind(), self.parts())
        else {
            return None;
        };
        let (key, rest) = rest.split_at_checked(usize::from(*has_key))?;
        let (key, value, condition) = (key.first(), rest.first()?, rest.get(1));
        Some(ForParts { names, collection, key, value, condition })
    }

    /// The `NAME` of `first.NAME`, as in `var.NAME` or `local.NAME`.
    pub fn as_named(&self, first: &str) -> Option<&str> {
        match (self.kind(), self.parts()) {
            (Kind::Attribute(name), [base]) if base.is_name(first) => Some(name),
            _ => None,
        }
    }

    pub fn is_name(&self, name: &str) -> bool {
        matches!(self.kind(), Kind::Name(own) if own == name)
    }

    /// Whether it is a name followed by nothing but steps.
    pub fn is_reference(&self) -> bool {
        match self.parts().first() {
            Some(base) if self.kind().is_step() => base.is_reference(),
            _ => matches!(self.kind(), Kind::Name(_)),
        }
    }

    /// Whether `test` holds for it, or for anything inside it.
    pub fn any(&self, test: &impl Fn(&Code) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.any(test))
    }

    /// Whether a reference in it starts with `name`, and no `for` in it binds that.
    pub fn uses_name(&self, name: &str) -> bool {
        match self.as_for() {
            Some(each) if each.names.binds(name) => each.collection.uses_name(name),
            _ => self.is_name(name) || self.parts().iter().any(|part| part.uses_name(name)),
        }
    }

    /// For the names of a `for`.
    pub fn binds(&self, name: &str) -> bool {
        matches!(self.kind(), Kind::ForNames(key, value) if value == name || key.as_deref() == Some(name))
    }

    /// With edits that are made wherever it is written. Code that is simplified away takes them along.
    pub fn needing(&self, needs: Needs) -> Code {
        self.changed(|tree| tree.needs.push(Rc::new(needs)))
    }

    pub fn at_risk(&self, reason: impl Into<String>) -> Code {
        self.needing(Needs { risks: vec![Risk::new(reason)], ..Needs::default() })
    }

    /// With the needs of `other`, which it does not contain but was worked out from.
    pub fn resting_on(&self, other: &Code) -> Code {
        let mut needs = Vec::new();
        other.gather_needs(&mut needs);
        if needs.is_empty() { self.clone() } else { self.changed(|it| it.needs.extend(needs)) }
    }

    /// Those of all its parts too.
    pub fn needs(&self) -> Needs {
        let (mut each, mut all) = (Vec::new(), Needs::default());
        self.gather_needs(&mut each);
        each.iter().for_each(|needs| all.add(needs));
        all
    }

    fn gather_needs(&self, found: &mut Vec<Rc<Needs>>) {
        self.0.parts.iter().for_each(|part| part.gather_needs(found));
        for needs in &self.0.needs {
            if !found.iter().any(|other| Rc::ptr_eq(other, needs)) {
                found.push(Rc::clone(needs));
            }
        }
    }
}

impl Kind {
    pub fn is_step(&self) -> bool {
        use Kind::*;
        matches!(self, Attribute(_) | Index | LegacyIndex(_) | Splat | LegacySplat)
    }
}

impl PartialEq for Code {
    fn eq(&self, other: &Self) -> bool {
        self.kind() == other.kind() && self.parts() == other.parts()
    }
}
