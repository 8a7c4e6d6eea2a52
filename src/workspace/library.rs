//! Signs that a module is deployed by callers in other repositories.

use super::{Module, Root};

/// Folders whose roots only show a module.
const EXAMPLES: [&str; 4] = ["example", "examples", "samples", "wrappers"];
/// Folders whose roots test a module, unless they are one environment among others.
const TESTS: [&str; 3] = ["test", "tests", "fixtures"];

impl Module {
    /// Whether `root`, which reaches it, is one of its examples.
    pub fn is_shown_by(&self, root: &Root) -> bool {
        self.is_reached_from(root, &EXAMPLES)
    }

    /// Whether `roots`, which all reach it, include an example of it or are only its tests.
    pub fn is_library_by<'a>(&self, roots: impl IntoIterator<Item = &'a Root>) -> bool {
        let roots = Vec::from_iter(roots);
        roots.iter().any(|root| self.is_shown_by(root))
            || !roots.is_empty() && roots.iter().all(|root| self.is_reached_from(root, &TESTS))
    }

    /// Whether `root` lies in a folder with one of these `names` that this module is not in.
    fn is_reached_from(&self, root: &Root, names: &[&str]) -> bool {
        let shared = root.dir.iter().zip(&self.dir).take_while(|(left, right)| left == right);
        root.dir.iter().skip(shared.count()).any(|folder| names.iter().any(|it| folder == *it))
    }

    /// Of a module that nothing here calls, and that is given no values.
    pub fn looks_published(&self) -> bool {
        let mut folders = self.dir.iter().rev().map(|folder| folder.to_string_lossy());
        let is_named_so = folders.next().is_some_and(|own| own.starts_with("terraform-"))
            || folders.take(2).any(|folder| folder == "modules");
        let needs_input =
            self.declarations_of("variable").any(|it| it.argument("default").is_none());
        !self.is_deployed_directly() && (is_named_so || needs_input)
    }
}
