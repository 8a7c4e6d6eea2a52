//! What a search for reads is given, and what it finds.

use std::collections::BTreeSet;

use smol_str::SmolStr;

use super::{Holding, Place};
use crate::syntax::{Location, Span};
use crate::workspace::ModuleId;

/// A resource, a data source or a module call.
pub struct Followed<'a> {
    pub module: ModuleId,
    pub address: String,
    /// The attributes of interest. The nested blocks on the way to each are followed too.
    pub paths: Vec<&'a [SmolStr]>,
}

pub struct Read {
    pub location: Location,
    pub form: ReadForm,
    /// It reads one of these, by their places among the blocks that are followed.
    pub blocks: BTreeSet<usize>,
    /// The path of the nested blocks that it reads from. Empty for an instance itself.
    pub parent: Vec<SmolStr>,
    /// It reads from one of those nested blocks, and not from all of them.
    pub is_of_element: bool,
    /// Nothing where it is computed, or a number.
    pub key: Option<SmolStr>,
    /// No other object gets there.
    pub is_certain: bool,
}

/// What the location of a read is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ReadForm {
    Step,
    /// The key of a `lookup`.
    Lookup,
    /// The start of an entry of `ignore_changes`, or a step of it.
    Ignored,
    /// An expression whose elements are gone through.
    Elements,
}

pub struct WholeUse {
    pub location: Location,
    pub blocks: BTreeSet<usize>,
    /// It is an output of a library that nothing in sight calls.
    pub is_published: bool,
    /// It is passed to a variable whose type has this attribute of interest.
    pub in_type: Option<SmolStr>,
}

impl Read {
    /// Whether it names the attribute at `path`.
    pub fn is_of(&self, path: &[SmolStr]) -> bool {
        path.split_last()
            .is_some_and(|it| (self.key.as_ref(), &self.parent[..]) == (Some(it.0), it.1))
    }

    /// Whether it takes from an instance an attribute whose name is computed.
    pub fn is_computed(&self) -> bool {
        self.parent.is_empty() && self.key.is_none() && self.form != ReadForm::Elements
    }
}

impl WholeUse {
    pub(super) fn new(place: &Place<'_>, span: Span, holding: &Holding) -> Self {
        Self {
            location: Location::new(place.file, span),
            blocks: holding.blocks(),
            is_published: false,
            in_type: None,
        }
    }
}
