//! What a `*.tffix.hcl` file says. `docs/rules.md` gives the spelling.

use std::path::PathBuf;

use smol_str::SmolStr;

use super::pattern::Pattern;
use crate::syntax::Location;
use crate::workspace::Constraint;

/// The names of nested blocks from the top of a block down, and then that of an argument.
pub type ArgumentPath = Vec<SmolStr>;

/// A `codemod` block.
pub struct RuleSet {
    pub name: &'static str,
    pub summary: String,
    pub description: Option<String>,
    pub opt_in: bool,
    pub location: Location,
    pub rules: Vec<Rule>,
}

pub struct Rule {
    pub codemod: &'static str,
    /// Its file and line, as a report spells them.
    pub place: String,
    pub operation: Operation,
    /// The kind and the first label of each block that it applies to.
    pub types: Vec<(&'static str, SmolStr)>,
    pub when: Option<Pattern>,
    pub versions: Vec<Requirement>,
    pub safety: Safety,
    pub note: Option<String>,
}

/// What a rule's author says of its fixes.
#[derive(Clone, PartialEq)]
pub enum Safety {
    Vouched,
    Unstated,
    /// A sentence.
    Risk(String),
}

#[derive(Clone)]
pub struct Requirement {
    /// A provider, `terraform` or `opentofu`.
    pub of: SmolStr,
    pub constraint: Constraint,
    /// As it is written.
    pub text: SmolStr,
}

pub enum Operation {
    Rewrite {
        from: Pattern,
        to: Pattern,
    },
    RenameInput(CallRename),
    RenameOutput(CallRename),
    RenameArgument(Rename),
    /// Only where it is read.
    RenameAttribute(Rename),
    RemoveArgument {
        name: ArgumentPath,
        is_readable: bool,
    },
    AddArgument {
        name: ArgumentPath,
        value: Pattern,
    },
    MapValue {
        name: ArgumentPath,
        value: Pattern,
    },
    BlocksToAttribute {
        from: ArgumentPath,
        to: SmolStr,
        is_single: bool,
    },
    AttributeToBlocks(AttributeToBlocks),
    ChangeAttributeType {
        name: ArgumentPath,
        change: TypeChange,
    },
    ChangeType(ChangeType),
    DataToLocal {
        attribute: SmolStr,
        forms: Vec<DataForm>,
    },
    /// Without a name, it is about the whole block.
    Report {
        name: ArgumentPath,
        message: String,
        is_readable: bool,
    },
}

pub struct CallRename {
    pub source: String,
    /// The folders that a local `source` may mean.
    pub dirs: Vec<PathBuf>,
    pub version: Option<Requirement>,
    pub rename: Rename,
}

pub struct Rename {
    pub from: ArgumentPath,
    /// In the same block as `from`, or below that.
    pub to: ArgumentPath,
    /// The new value, from the old.
    pub value: Option<Pattern>,
    /// The old value, from the new.
    pub read: Option<Pattern>,
}

pub struct AttributeToBlocks {
    pub from: ArgumentPath,
    pub to: SmolStr,
    pub for_each: Option<Pattern>,
    /// An object. Without one, each element must be written as one.
    pub content: Option<Pattern>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TypeChange {
    ObjectToList,
    ListToObject,
    ListToSet,
}

pub struct ChangeType {
    pub to: SmolStr,
    /// The provider accepts a `moved` block from the old type.
    pub is_moved: bool,
    pub renames: Vec<Rename>,
}

/// One way to write a data source, and the value of its attribute then.
pub struct DataForm {
    /// An object with every argument.
    pub from: Pattern,
    pub to: Pattern,
}

impl Rename {
    /// The part of `to` that takes the place of the last name of `from`.
    pub fn new_names(&self) -> &[SmolStr] {
        &self.to[self.from.len() - 1..]
    }
}

impl TypeChange {
    /// The old type and the new.
    pub fn names(self) -> [&'static str; 2] {
        match self {
            Self::ObjectToList => ["object", "list"],
            Self::ListToObject => ["list", "object"],
            Self::ListToSet => ["list", "set"],
        }
    }
}

impl Rule {
    /// Its message, if it is a `report`.
    pub fn advice(&self) -> Option<&str> {
        match &self.operation {
            Operation::Report { message, .. } => Some(message),
            _ => None,
        }
    }

    pub fn is(&self, other: &Rule) -> bool {
        std::ptr::eq(self, other)
    }
}

/// As a rule spells it.
pub fn dotted(path: &[SmolStr]) -> String {
    path.join(".")
}
