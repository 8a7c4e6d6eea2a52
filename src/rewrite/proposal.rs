//! What a codemod hands to the engine.

use smol_str::SmolStr;

use crate::edit::ChangeSet;
use crate::eval::TypeAttribute;
use crate::syntax::Location;
use crate::workspace::{BlockAddress, BlockId, InstanceKey};

/// Why a rule makes no proposal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Decline {
    /// The code is not of its kind.
    NotApplicable,
    /// It is, and cannot be fixed here: a sentence for the user.
    Because(String),
}

impl From<String> for Decline {
    fn from(reason: String) -> Self {
        Self::Because(reason)
    }
}

/// Best first: the engine keeps the first that it can verify.
pub type Attempt = Result<Vec<Proposal>, Decline>;

/// The proposals among `results`, or else the first reason that any of them gives.
pub fn any_proposal(results: impl IntoIterator<Item = Result<Proposal, Decline>>) -> Attempt {
    let (mut proposals, mut decline) = (Vec::new(), Decline::NotApplicable);
    for result in results {
        match result {
            Ok(proposal) => proposals.push(proposal),
            Err(reason) if decline == Decline::NotApplicable => decline = reason,
            Err(_) => {}
        }
    }
    if proposals.is_empty() { Err(decline) } else { Ok(proposals) }
}

/// One step. Where a place has several faults, the engine asks again on the edited tree.
#[derive(Clone, Default)]
pub struct Proposal {
    /// In the imperative: "key `aws_route.out` by route table name".
    pub summary: String,
    pub changes: ChangeSet,
    /// What only the codemod knows to be unchecked. The engine adds the risks of missing state and
    /// of an uncertain verdict.
    pub risks: Vec<Risk>,
    pub effects: Effects,
    /// It is so short that it comes before all that are as safe, whichever codemod made them.
    pub is_preferred: bool,
}

/// All that a proposal changes besides code. The engine rejects whatever is not declared here.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Effects {
    /// The engine pairs old instances with new and writes the `moved` blocks.
    pub rekeys: Vec<Rekey>,
    pub renames: Vec<Rename>,
    pub transfers: Vec<Transfer>,
    pub dropped_edges: Vec<DroppedEdge>,
    /// Ordering that is lost makes the fix unsafe, where otherwise it rules the fix out.
    pub drops_depends_on: bool,
    /// Data sources that are now read while planning. The codemod answers for each.
    pub early_reads: Vec<BlockId>,
    /// The attributes whose formats the new code relies on.
    pub formatted: Vec<TypeAttribute>,
}

impl Effects {
    pub fn rekeying(rekeys: Vec<Rekey>) -> Self {
        Self { rekeys, ..Self::default() }
    }

    pub fn add(&mut self, other: &Effects) {
        add_new(&mut self.rekeys, &other.rekeys);
        add_new(&mut self.renames, &other.renames);
        add_new(&mut self.transfers, &other.transfers);
        add_new(&mut self.dropped_edges, &other.dropped_edges);
        self.drops_depends_on |= other.drops_depends_on;
        add_new(&mut self.early_reads, &other.early_reads);
        add_new(&mut self.formatted, &other.formatted);
    }
}

pub fn add_new<T: Clone + PartialEq>(list: &mut Vec<T>, more: &[T]) {
    for item in more {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
}

/// Something that tffix cannot check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Risk {
    /// A sentence.
    pub reason: String,
    /// The flag that lets tffix check it, if one does: `--state FILE`.
    pub resolved_by_flag: Option<String>,
}

impl Risk {
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), resolved_by_flag: None }
    }

    pub fn on_held_back_fix() -> Self {
        Self::new("It builds on another fix that is held back.")
    }
}

/// A block whose instance keys change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rekey {
    pub block: BlockId,
    pub old_keys: OldKeys,
    /// For a counted block, whose instances nothing else may tell apart.
    pub new_keys: Option<KeyList>,
}

/// The new keys of a block, in the order of its old indexes.
#[derive(Clone, Debug)]
pub struct KeyList {
    /// An expression of the module before the edit.
    pub list: Location,
    /// The key of an element is this attribute of it, or else the element itself.
    pub attribute: Option<SmolStr>,
}

impl PartialEq for KeyList {
    fn eq(&self, other: &Self) -> bool {
        (self.list.text(), &self.attribute) == (other.list.text(), &other.attribute)
    }
}

impl Eq for KeyList {}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum OldKeys {
    /// They exist only in state. Instances whose keys a plan knows today must keep them.
    ApplyTime,
    /// A plan knows them, but only state shows exactly what they are: rendered text.
    Rendered,
    /// They follow from the source, so the moves need no state.
    Static,
}

/// What `call` waited for is now passed as `input`, and its module decides what waits for that. The
/// codemod answers for it, by a risk or by the module's own contract.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DroppedEdge {
    pub call: BlockId,
    pub input: &'static str,
}

/// A module call that becomes one instance of another. The codemod writes this `moved` block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rename {
    pub from: BlockId,
    /// In the same module.
    pub to: BlockAddress,
    pub key: InstanceKey,
}

/// In the module of `call`, the instances of one resource become those of another, which had none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transfer {
    pub call: BlockId,
    pub from: BlockAddress,
    pub to: BlockAddress,
}
