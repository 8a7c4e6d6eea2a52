//! The rewrites: a finding in, a change set out. No I/O.

/// A rewrite, as users choose it and read about it.
pub struct Codemod {
    pub name: &'static str,
    /// One line, for `tffix list`.
    pub summary: &'static str,
    /// Markdown, for `tffix explain`.
    pub manual: &'static str,
    /// It runs only when named with `--only`.
    pub opt_in: bool,
}

/// In the order in which they are tried.
pub static CODEMODS: &[Codemod] = &[];

pub fn named(name: &str) -> Option<&'static Codemod> {
    CODEMODS.iter().find(|codemod| codemod.name == name)
}
