//! Terraform's versions and version constraints, which are not Cargo's.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
    pub patch: u32,
}

/// Stands for the last minor version or patch of a series, whichever that was.
const LAST: u32 = 999;

impl Version {
    /// What plans a root that names no version.
    pub const CURRENT: Version = Version::new(1, 15, 5);

    /// The first with today's language. What is pinned below it is reported and not rewritten.
    pub(super) const FIRST_REWRITTEN: Version = Version::new(0, 12, 0);

    /// Stands for the newest release of anything.
    pub const LAST: Version = Version::new(LAST, LAST, LAST);

    pub const fn new(major: u32, minor: u32, patch: u32) -> Self {
        Self { major, minor, patch }
    }

    /// The Terraform that plans as this version of OpenTofu does. OpenTofu forked just before
    /// Terraform 1.6, and has short-circuited `&&` and `||` since 1.10, as Terraform has since 1.12.
    pub(super) fn terraform_like_opentofu(self) -> Version {
        match (self.major, self.minor) {
            (0, _) | (1, ..=9) => self,
            (1, 10) => Version::new(1, 12, 2),
            _ => Version::CURRENT,
        }
    }

    /// The Terraform release that the result of [`Constraint::highest`] stands for.
    pub(super) fn terraform_release(self) -> Version {
        const LAST_OF_0: [u32; 5] = [15, 31, 7, 11, 5];
        const LAST_OF_1: [u32; 14] = [11, 9, 9, 10, 7, 7, 6, 5, 5, 8, 5, 4, 2, 5];
        if self.patch != LAST {
            return self;
        }
        let minor = if self.major == 0 { self.minor.min(15) } else { self.minor };
        let patch = match self.major {
            0 => minor.checked_sub(11).and_then(|series| LAST_OF_0.get(series as usize)),
            _ => LAST_OF_1.get(minor as usize),
        };
        Version::new(self.major, minor, patch.copied().unwrap_or(0))
    }

    /// A version and how many of its parts were written. A pre-release counts as its release.
    fn parse_parts(text: &str) -> Option<(Version, usize)> {
        let text = text.trim();
        let release = text.strip_prefix('v').unwrap_or(text).split(['-', '+']).next()?;
        let parts: Vec<u32> =
            release.split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
        let part = |index: usize| parts.get(index).copied().unwrap_or(0);
        (parts.len() <= 3).then(|| (Version::new(part(0), part(1), part(2)), parts.len()))
    }

    fn next(self) -> Version {
        Version { patch: self.patch.saturating_add(1), ..self }
    }

    fn previous(self) -> Option<Version> {
        match (self.major, self.minor, self.patch) {
            (0, 0, 0) => None,
            (major, 0, 0) => Some(Version::new(major - 1, LAST, LAST)),
            (major, minor, 0) => Some(Version::new(major, minor - 1, LAST)),
            (major, minor, patch) => Some(Version::new(major, minor, patch - 1)),
        }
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
        Version::parse_parts(text)
            .map(|(version, _)| version)
            .ok_or_else(|| format!("`{text}` is not a version such as 1.5.7"))
    }
}

/// A range of versions, less some single ones.
#[derive(Clone, Debug, Default)]
pub struct Constraint {
    at_least: Option<Version>,
    below: Option<Version>,
    except: Vec<Version>,
}

impl Constraint {
    pub fn parse(text: &str) -> Option<Self> {
        text.split(',').try_fold(Self::default(), |all, term| Some(all.and(Self::term(term)?)))
    }

    fn term(text: &str) -> Option<Self> {
        let (operator, version) = text.split_at(text.find(|c: char| c.is_ascii_alphanumeric())?);
        let (version, parts) = Version::parse_parts(version)?;
        let Version { major, minor, .. } = version;
        let (at_least, below) = match (operator.trim(), parts) {
            ("" | "=", _) => (Some(version), Some(version.next())),
            (">=", _) | ("~>", 1) => (Some(version), None),
            (">", _) => (Some(version.next()), None),
            ("<", _) => (None, Some(version)),
            ("<=", _) => (None, Some(version.next())),
            ("~>", 2) => (Some(version), Some(Version::new(major.checked_add(1)?, 0, 0))),
            ("~>", _) => (Some(version), Some(Version::new(major, minor.checked_add(1)?, 0))),
            ("!=", _) => return Some(Self { except: vec![version], ..Self::default() }),
            _ => return None,
        };
        Some(Self { at_least, below, except: Vec::new() })
    }

    /// What both allow.
    pub fn and(mut self, other: Self) -> Self {
        self.at_least = self.at_least.max(other.at_least);
        self.below = self.below.into_iter().chain(other.below).min();
        self.except.extend(other.except);
        self
    }

    pub fn allows(&self, version: Version) -> bool {
        self.at_least.is_none_or(|bound| version >= bound)
            && self.below.is_none_or(|bound| version < bound)
            && !self.except.contains(&version)
    }

    pub fn exactly(version: Version) -> Self {
        Self { at_least: Some(version), below: Some(version.next()), except: Vec::new() }
    }

    /// Whether `other` allows all that it does.
    pub fn is_within(&self, other: &Self) -> bool {
        self.lowest() >= other.at_least
            && other.below.is_none_or(|limit| self.below.is_some_and(|own| own <= limit))
            && !other.except.iter().any(|&version| self.allows(version))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.clone().and(other.clone()).highest(Version::LAST).is_some()
    }

    /// The lowest version that it allows, if it has a lower bound.
    pub fn lowest(&self) -> Option<Version> {
        self.first_allowed(std::iter::successors(self.at_least, |version| Some(version.next())))
    }

    /// The highest version up to `limit` that it allows. Below a bound such as `< 1.6` that is
    /// 1.5.999, as the last release of a series is not known here.
    pub fn highest(&self, limit: Version) -> Option<Version> {
        let top = self.below.map_or(Some(limit), Version::previous)?.min(limit);
        self.first_allowed(std::iter::successors(Some(top), |version| version.previous()))
    }

    fn first_allowed(&self, candidates: impl Iterator<Item = Version>) -> Option<Version> {
        candidates.take(self.except.len() + 1).find(|&version| self.allows(version))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn version(text: &str) -> Version {
        text.parse().unwrap()
    }

    #[test]
    fn constraints_follow_terraform() {
        for (constraint, allowed, refused) in [
            ("1.5.7", "1.5.7", "1.5.8"),
            ("= 1.5", "1.5.0", "1.5.1"),
            ("~> 1.5", "1.15.5", "2.0.0"),
            ("~>1.5.0", "1.5.7", "1.6.0"),
            ("~> 1", "2.0.0", "0.15.5"),
            ("> 0.11.14, <= v0.13", "0.13.0", "0.11.14"),
            (">= 1.6.0-beta1, != 1.6.1", "1.6.0", "1.6.1"),
        ] {
            let parsed = Constraint::parse(constraint).unwrap();
            assert!(parsed.allows(version(allowed)), "{constraint}");
            assert!(!parsed.allows(version(refused)), "{constraint}");
        }
        for bad in ["", "latest", "^1.2", ">= 1.2 < 2", "1.2.3.4", "~> 4294967295.0"] {
            assert!(Constraint::parse(bad).is_none(), "{bad}");
        }
    }

    #[test]
    fn bounds_skip_exceptions() {
        let constraint = Constraint::parse("> 1.1.0, != 1.1.1, <= 1.4.6, != 1.4.6").unwrap();
        assert_eq!(constraint.lowest(), Some(version("1.1.2")));
        assert_eq!(constraint.highest(Version::CURRENT), Some(version("1.4.5")));
        assert_eq!(Constraint::parse("< 2").unwrap().lowest(), None);
        assert_eq!(Constraint::parse(">= 3").unwrap().highest(Version::CURRENT), None);
    }

    #[test]
    fn one_constraint_is_within_another_or_overlaps_it() {
        for (inner, outer, is_within, overlaps) in [
            ("~> 6.2", ">= 6.0", true, true),
            (">= 5.0", ">= 6.0", false, true),
            ("~> 5.0", ">= 6.0", false, false),
            (">= 6.0", "~> 6.0", false, true),
            ("~> 6.0", ">= 6.0, != 6.1.0", false, true),
            ("6.1.0", "!= 6.1.0", false, false),
        ] {
            let [a, b] = [inner, outer].map(|it| Constraint::parse(it).unwrap());
            assert_eq!((a.is_within(&b), a.overlaps(&b)), (is_within, overlaps), "{inner}");
        }
    }

    #[test]
    fn the_highest_version_is_a_real_release() {
        for (constraint, release) in [
            ("~> 1.5.0", "1.5.7"),
            ("~> 0.11", "0.15.5"),
            ("< 0.12", "0.11.15"),
            (">= 1", "1.15.5"),
        ] {
            let highest = Constraint::parse(constraint).unwrap().highest(Version::CURRENT);
            assert_eq!(highest.unwrap().terraform_release(), version(release));
        }
    }
}
