//! Terraform's versions and version constraints, which are not Cargo's.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
    pub patch: u32,
}

impl Version {
    /// What plans a root that names no version.
    pub const CURRENT: Version = Version::new(1, 15, 5);

    pub const fn new(major: u32, minor: u32, patch: u32) -> Self {
        Self { major, minor, patch }
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}

impl std::str::FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        todo!()
    }
}

#[derive(Clone, Debug)]
pub struct Constraint {}

impl Constraint {
    pub fn parse(text: &str) -> Option<Self> {
        todo!()
    }

    pub fn allows(&self, version: Version) -> bool {
        todo!()
    }

    /// The lowest version that it allows, if it has a lower bound.
    pub fn lowest(&self) -> Option<Version> {
        todo!()
    }

    /// The highest version up to `limit` that it allows.
    pub fn highest(&self, limit: Version) -> Option<Version> {
        todo!()
    }
}
