//! Those who use a variable or an output from where tffix cannot edit.

use regex::Regex;

use super::Rename;
use crate::rewrite::add_new;
use crate::workspace::{Module, is_set_in_environment, search_repository};

impl Rename<'_> {
    pub(super) fn outside(&mut self) {
        let (tree, old) = (&self.group.tree, self.old);
        let mut is_root = false;
        for module in self.modules.clone() {
            for dir in tree.unreadable_callers(module.id) {
                let dir = self.repository.path(dir);
                self.risk(format!(
                    "{dir} seems to use the module, and is excluded or cannot be read."
                ));
            }
            for (source, _) in
                self.repository.sources.iter().filter(|(_, dir)| module.dir.starts_with(dir))
            {
                self.risk(format!("Calls of `{source}` are not edited: each needs the new name once it gets this version."));
            }
            is_root |= self.is_deployed(module);
            add_new(&mut self.notes, &tree.to_regenerate(module));
        }
        let name = old.last();
        let unseen = match (old.kind(), is_root) {
            ("variable", true) => {
                format!("`TF_VAR_{name}`, `-var` or the variables of an HCP Terraform workspace")
            }
            ("output", true) => "readers of its remote state, or of `terraform output`".to_owned(),
            _ => String::new(),
        };
        let or = if is_root { ", nor " } else { "" };
        self.notes.push(format!(
            "tffix cannot follow `{old}` into callers in other repositories{or}{unseen}."
        ));
        if is_root {
            self.in_scripts();
        }
    }

    /// Whether it is planned by itself, and is not only a library that nothing here calls.
    fn is_deployed(&self, module: &Module) -> bool {
        let own = self.group.deployments.iter().filter(|it| it.root.module == module.id);
        let mut all = own.flat_map(|it| &it.all);
        all.any(|it| self.old.kind() == "variable" || !it.may_be_published(&self.group.tree))
    }

    fn in_scripts(&mut self) {
        let (old, name) = (self.old, regex::escape(self.old.last()));
        let pattern = match old.kind() {
            "variable" => format!(r#"TF_VAR_{name}\b|-var[= ]+["']?{name}="#),
            _ => format!(r#"outputs(\.{name}\b|\["{name}"\])|\boutput( +-\w+)* +{name}\b"#),
        };
        if old.kind() == "output" {
            self.risk(format!("The state keeps `{old}`, so the next plan changes it, and whatever reads the old name then fails."));
        } else if is_set_in_environment(old.last()) {
            self.risk(format!("`TF_VAR_{}` is set, and would no longer be read.", old.last()));
        }
        let Ok(pattern) = Regex::new(&pattern) else { return };
        for (path, line) in search_repository(&self.repository.request.paths[0], &pattern) {
            let place = format!("{}:{line}", self.repository.path(&path));
            match path.extension().is_some_and(|it| it == "md") {
                true => self.notes.push(format!("{place} has the old name.")),
                false => self.risk(format!("{place} may use the old name.")),
            }
        }
    }
}
