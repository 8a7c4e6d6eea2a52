//! What a codemod hands to the engine.

use crate::edit::ChangeSet;
use crate::eval::TraceStep;
use crate::syntax::Location;
use crate::workspace::{InstanceKey, ModuleId};

pub enum Attempt {
    /// Another kind of fault.
    NotMine,
    /// Its kind, which it cannot fix here: a sentence says why.
    Declined(String),
    /// Best first. The engine keeps the first that it can prove.
    Proposals(Vec<Proposal>),
}

impl From<Result<Proposal, String>> for Attempt {
    fn from(result: Result<Proposal, String>) -> Self {
        result.map_or_else(Self::Declined, |proposal| Self::Proposals(vec![proposal]))
    }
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
    /// The blocks whose instance keys change. The engine pairs old instances with new and writes
    /// the `moved` blocks.
    pub rekeys: Vec<Rekey>,
    pub key_lists: Vec<KeyList>,
    pub renames: Vec<Rename>,
    /// The codemod answers for ordering itself, by a risk or by a module's own contract.
    pub answers_for_order: bool,
}

/// Something that tffix cannot check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Risk {
    /// A sentence.
    pub reason: String,
    /// The flag that lets tffix check it, if one does: `--state FILE`.
    pub settled_by: Option<String>,
}

impl Risk {
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), settled_by: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rekey {
    pub module: ModuleId,
    /// Within the module.
    pub address: String,
    pub old_keys: OldKeys,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OldKeys {
    /// They exist only in state. Instances whose keys a plan knows today must keep them.
    ApplyTime,
    /// A plan knows them, but only state shows exactly what they are: rendered text.
    Rendered,
    /// They follow from the source, so the moves need no state.
    Static,
}

/// Which key each instance of a counted block gets, for those that nothing else tells apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyList {
    pub module: ModuleId,
    pub address: String,
    /// An expression of the module before the edit: the new keys, in the order of the old indexes.
    pub code: String,
}

/// A module call that becomes one instance of another. The codemod writes this `moved` block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rename {
    pub module: ModuleId,
    /// The names of the two calls.
    pub from: String,
    pub to: String,
    pub key: InstanceKey,
}

/// A finding of a codemod's own.
pub struct Detection {
    pub level: Level,
    pub location: Location,
    pub message: String,
    pub trace: Vec<TraceStep>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// Nothing fails: an opt-in refactor applies here, or says why it does not.
    Note,
    Latent,
    Warning,
    Error,
}
