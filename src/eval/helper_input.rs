//! The optional inputs that fixes add. Codemods write them, and a hypothetical caller passes them.

use crate::workspace::Declaration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HelperKind {
    /// The length of a list.
    Count,
    /// Whether a value is set.
    Flag,
    /// The same for each element of a list or a map.
    FlagPerElement,
    /// The elements of a list or a set, under static keys.
    ElementsByKey,
    /// A static key for each element of a list.
    ListedKeys,
    /// The keys of a map, under static keys.
    MappedKeys,
    /// The static key for one string.
    Key,
    /// Whether instances are keyed by name or position.
    StaticKeys,
    /// Documents with placeholders for their apply-time values.
    Outline,
    /// What to wait for, in place of a `depends_on` on the call.
    Ordering,
}

impl HelperKind {
    /// The forms of its name, where `*` is the other input's; its type; and its default.
    fn row(self) -> (&'static [&'static str], &'static str, &'static str) {
        match self {
            Self::Count => (&["*_count", "number_of_*"], "number", "null"),
            Self::Flag => (&["has_*", "create_*"], "bool", "null"),
            Self::FlagPerElement => (&["*_with_*"], "map(bool)", "null"),
            Self::ElementsByKey => (&["*_by_key"], "map(string)", "null"),
            Self::ListedKeys => (&["*_keys"], "list(string)", "null"),
            Self::MappedKeys => (&["*_keys"], "map(string)", "null"),
            Self::Key => (&["*_key"], "string", "null"),
            Self::StaticKeys => (&["*_static_keys"], "bool", "false"),
            Self::Outline => (&["*_outline"], "string", "null"),
            Self::Ordering => (&[ORDERING_INPUT], "any", "[]"),
        }
    }

    pub fn name_for(self, stem: &str) -> String {
        self.row().0[0].replace('*', stem)
    }

    /// What `name` is about, if it has one of this kind's forms.
    pub fn stem_of(self, name: &str) -> Option<&str> {
        // A name that was taken got a number.
        let name = name.trim_end_matches(|last: char| last.is_ascii_digit()).trim_end_matches('_');
        self.row().0.iter().find_map(|form| {
            match (form.strip_prefix('*'), form.strip_suffix('*')) {
                (Some(_), Some(start)) => {
                    let infix = &start[1..];
                    Some(name.contains(infix).then(|| name.rsplit_once(infix))??.0)
                }
                (Some(suffix), None) => name.strip_suffix(suffix),
                (None, prefix) => name.strip_prefix(prefix?),
            }
        })
    }

    pub fn type_code(self) -> &'static str {
        self.row().1
    }

    pub fn default_code(self) -> &'static str {
        self.row().2
    }

    /// Whether `variable` has this kind's type and default.
    pub fn is_declared_as(self, variable: &Declaration) -> bool {
        let is = |name: &str, code: &str| {
            variable.argument(name).is_some_and(|it| it.file.slice(it.value().span) == code)
        };
        is("type", self.type_code()) && is("default", self.default_code())
    }
}

/// The variable by which a module lets callers order it without `depends_on`.
pub const ORDERING_INPUT: &str = "module_depends_on";
