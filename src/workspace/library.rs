//! What a module is for: a root, a library or an example.
//!
//! [`Tree::role`] is a best guess, and decides only what is reported. A change of address rests on
//! the other questions, which ask whether callers in other repositories may deploy the module.

use std::ffi::OsStr;

use super::{Declaration, Deployment, Module, Root, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleRole {
    /// It is planned by itself.
    Root,
    /// It is called, or looks written to be.
    Library,
    /// It shows or tests another module.
    Example,
}

/// What a folder holds, by its name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Holds {
    Examples,
    /// Modules that only pass their inputs on. They show a module, and are libraries themselves.
    Wrappers,
    Fixtures,
    /// Tests, or else one environment among others.
    Tests,
}

fn holds(folder: &OsStr) -> Option<Holds> {
    match folder.to_str()? {
        "example" | "examples" | "samples" => Some(Holds::Examples),
        "wrappers" => Some(Holds::Wrappers),
        "fixtures" => Some(Holds::Fixtures),
        "test" | "tests" => Some(Holds::Tests),
        _ => None,
    }
}

impl Tree {
    pub fn role(&self, module: &Module) -> ModuleRole {
        let is_for_examples = |it| matches!(holds(it), Some(Holds::Examples | Holds::Fixtures));
        let depth = module.dir.iter().rev().take(3).position(is_for_examples);
        let only_assembles = module.declarations_of("variable").next().is_none()
            && module.declarations_of("module").next().is_some();
        match (self.is_called(module.id), depth) {
            // A test that calls an example does not make it a library.
            (true, Some(0 | 1)) | (false, Some(_)) => ModuleRole::Example,
            (false, None) if only_assembles || module.is_deployed_directly() => ModuleRole::Root,
            _ => ModuleRole::Library,
        }
    }

    pub fn is_library(&self, module: &Module) -> bool {
        self.role(module) == ModuleRole::Library
    }
}

impl Deployment {
    /// Whether its root may be no deployment at all, but a module that others call.
    pub fn may_be_published(&self, tree: &Tree) -> bool {
        tree.module(self.root.module).looks_published() && !self.is_known_to_exist(tree)
    }
}

impl Module {
    /// It has a backend, a `cloud` block or a provider with settings, so nothing is meant to call it.
    pub fn is_deployed_directly(&self) -> bool {
        // Before Terraform 0.13, libraries pinned a provider's version in its block.
        let has_settings = |provider: &Declaration| provider.sets_more_than(&["alias", "version"]);
        self.has_backend() || self.configured_providers().any(has_settings)
    }

    /// Whether `root`, which reaches it, is one of its examples.
    pub fn is_shown_by(&self, root: &Root) -> bool {
        self.is_reached_from(root, [Holds::Examples, Holds::Wrappers])
    }

    /// Whether `roots`, which all reach it, include an example of it or are only its tests.
    pub fn is_library_by<'a>(&self, roots: impl IntoIterator<Item = &'a Root>) -> bool {
        let roots = Vec::from_iter(roots);
        let is_test = |root: &&Root| self.is_reached_from(root, [Holds::Tests, Holds::Fixtures]);
        roots.iter().any(|root| self.is_shown_by(root))
            || !roots.is_empty() && roots.iter().all(is_test)
    }

    /// Whether `root` lies in a folder of one of these `kinds` that this module is not in.
    fn is_reached_from(&self, root: &Root, kinds: [Holds; 2]) -> bool {
        let shared = root.dir.iter().zip(&self.dir).take_while(|(left, right)| left == right);
        root.dir.iter().skip(shared.count()).filter_map(holds).any(|kind| kinds.contains(&kind))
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

#[cfg(test)]
mod tests {
    use super::ModuleRole::*;
    use crate::workspace::Workspace;

    #[test]
    fn a_role_follows_from_callers_folders_and_providers() {
        let calls = |source: &str| format!("module \"m\" {{ source = \"{source}\" }}");
        let workspace = Workspace::from_files(&[
            ("net/main.tf", "provider \"aws\" { version = \"~> 2.0\" }"),
            ("samples/basic/main.tf", &calls("../../net")),
            ("test/basic/main.tf", &calls("../../samples/basic")),
            ("wrappers/main.tf", &(calls("../net") + "\nvariable \"items\" {}")),
        ]);
        let tree = &workspace.groups[0].tree;
        let roles = Vec::from_iter(tree.modules().map(|module| tree.role(module)));
        assert_eq!(roles, [Library, Example, Root, Library]);
        let net = tree.modules().next().unwrap();
        assert!(net.configured_providers().next().is_some() && !net.is_deployed_directly());
    }
}
