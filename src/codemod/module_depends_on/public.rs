//! What tffix knows of some public modules without downloading them.

use std::sync::LazyLock;

use crate::eval::{BoundExpr, Scope};
use crate::workspace::{Constraint, Declaration, SourceAddress, SourceKind, Target, Version};

/// A range of versions of one module.
pub struct KnownVersions {
    registry: &'static str,
    repository: &'static str,
    folder: &'static str,
    from: Version,
    below: Option<Version>,
    /// It has a data source that feeds a `count`.
    can_fail: bool,
    /// It has `module_depends_on`, of type `list(any)`.
    pub offers: bool,
    /// Some of its resources do not wait for that variable.
    pub waits_in_part: bool,
    /// `name=default` for each input that switches that data source off when false.
    switches: &'static str,
}

const NEWEST: Version = Version::new(u32::MAX - 1, 0, 0);

static TABLE: LazyLock<Vec<KnownVersions>> = LazyLock::new(|| {
    let table = include_str!("../../../codemods/module-depends-on/public-modules.tsv");
    table.lines().skip(1).filter_map(KnownVersions::parse).collect()
});

/// The versions that `block` calls, if it is a module call that tffix cannot follow.
pub fn unfollowed<'p>(scope: Scope<'p>, block: &'p Declaration) -> Option<&'static KnownVersions> {
    called_by(block).filter(|_| scope.target(block) == Target::Remote)
}

/// The range with the version that `terraform init` would choose for `call`.
pub fn called_by(call: &Declaration) -> Option<&'static KnownVersions> {
    let address = SourceAddress::parse(call.source().filter(|_| call.kind() == "module")?)?;
    let version = match (address.kind, call.argument("version"), address.reference.as_deref()) {
        (SourceKind::Registry, Some(version), _) => {
            Constraint::parse(version.value().as_str()?)?.highest(NEWEST)?
        }
        (_, _, None | Some("main" | "master")) => NEWEST,
        (_, _, Some(tag)) => tag.parse().ok().filter(|_| tag.contains('.'))?,
    };
    let is_current = |versions: &KnownVersions| {
        version >= versions.from && versions.below.is_none_or(|end| version < end)
    };
    TABLE.iter().find(|versions| versions.is_at(&address) && is_current(versions))
}

pub fn lacks_variable(call: &Declaration) -> String {
    let address = call.address();
    match called_by(call).and_then(KnownVersions::upgrade) {
        Some(version) => format!(
            "This version of `{address}` has no `module_depends_on`. Upgrade it to {version} or later, and run tffix again."
        ),
        None => format!(
            "`{address}` is a remote module without a `module_depends_on` input. Add one at its source, or drop \
             `depends_on` and build one of its inputs from what it waits for."
        ),
    }
}

impl KnownVersions {
    fn parse(line: &'static str) -> Option<Self> {
        let cells: Vec<_> = line.split('\t').collect();
        let [registry, repository, folder, from, below, fails, offers, switches] = cells[..] else {
            return None;
        };
        Some(Self {
            registry,
            repository,
            folder: folder.trim_start_matches('.'),
            from: from.parse().ok()?,
            below: below.parse().ok(),
            can_fail: fails == "yes",
            offers: offers != "no",
            waits_in_part: offers == "in part",
            switches,
        })
    }

    fn is_at(&self, address: &SourceAddress) -> bool {
        let repository = address.package.strip_prefix("github.com/");
        address.subdir == self.folder
            && (address.package == self.registry || repository == Some(self.repository))
    }

    /// Whether an instance of `call` would fail under a `depends_on` that waits.
    pub fn fails<'p>(&self, scope: Scope<'p>, call: &'p Declaration) -> bool {
        let switches = || self.switches.split(' ').filter_map(|switch| switch.split_once('='));
        self.can_fail
            && scope.expansion(call).instances.iter().any(|instance| {
                switches().all(|(name, default)| match call.argument(name) {
                    Some(set) => {
                        BoundExpr::new(scope, set, instance.bindings.clone())
                            .known_text()
                            .as_deref()
                            != Some("false")
                    }
                    None => default == "true",
                })
            })
    }

    /// The first later version that offers the variable.
    fn upgrade(&self) -> Option<Version> {
        let is_later = |other: &&Self| {
            (other.registry, other.folder) == (self.registry, self.folder) && other.from > self.from
        };
        TABLE.iter().filter(is_later).find(|later| later.offers).map(|later| later.from)
    }
}
