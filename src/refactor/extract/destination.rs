//! The module that blocks move to.

use std::path::{Path, PathBuf};

use smol_str::SmolStr;

use super::Moving;
use crate::refactor::Repository;
use crate::syntax::is_identifier;
use crate::workspace::{
    BlockAddress, Declaration, Group, Module, is_config_file, is_download, relative, resolve,
};

pub struct Destination<'a> {
    /// That of the call.
    pub name: &'a str,
    pub dir: PathBuf,
    /// The call and its module, unless both are new.
    pub existing: Option<(&'a Declaration, &'a Module)>,
}

impl<'a> Destination<'a> {
    pub fn find(
        repository: &Repository<'_>,
        (group, module): (&'a Group, &'a Module),
        name: &'a str,
        source: Option<&str>,
    ) -> Result<Self, String> {
        if !is_identifier(name) {
            return Err(format!("`module.{name}` is not the address of a call in this module"));
        }
        let dir = resolve(&module.dir, source.unwrap_or(&format!("modules/{name}")));
        let Some(call) = module.declaration("module", &[name]) else {
            let (host, is_code) =
                (group.tree.host(), |name: &SmolStr| is_config_file(Path::new(name)));
            let has_code = host.matching(&dir, "*").is_some_and(|it| it.names.iter().any(is_code));
            if has_code || host.has_file(&dir) || is_download(&dir) {
                let dir = repository.path(&dir);
                return Err(format!(
                    "{dir} is taken; name a folder without Terraform files with `--source`"
                ));
            }
            return Ok(Self { name, dir, existing: None });
        };
        let (tree, refusal) = (&group.tree, |why: &str| Err(format!("`module.{name}` {why}")));
        let Some(called) = tree.called_locally(module.id, call) else {
            return refusal("does not call a local module that tffix can read");
        };
        let others = tree.callers(called.id).into_iter().filter(|(_, it)| !std::ptr::eq(*it, call));
        let others = others.map(|(_, it)| repository.place(&it.location()));
        let planned = group.roots().filter(|it| it.module == called.id).map(|it| &it.dir);
        let mut others = others
            .chain(planned.chain(tree.unreadable_callers(called.id)).map(|it| repository.path(it)));
        if let Some(other) = others.next() {
            refusal(&format!(
                "is not the only user of its module, and {other} would get the blocks too"
            ))
        } else if let Some(meta) = call.meta_argument() {
            refusal(&format!(
                "has `{}`, so each of its instances would get the blocks",
                meta.name()
            ))
        } else if source.is_some() && dir != called.dir {
            refusal("exists already, with another source")
        } else if call.is_overridden() || !module.would_take_new_code(&call.file.path) {
            refusal("is overridden, generated or in JSON")
        } else {
            Ok(Self { name, dir: called.dir.clone(), existing: Some((call, called)) })
        }
    }

    /// Whether it can take `moving`.
    pub fn check(&self, moving: &Moving<'_>) -> Result<(), String> {
        for name in &moving.names {
            if matches!(name.kind(), "variable" | "output") {
                return Err(format!(
                    "`{name}` is part of this module's interface, and can only move to another file"
                ));
            } else if name.managed() == Some(self.address()) {
                return Err(format!("`{name}` cannot move into itself"));
            } else if self.module().is_some_and(|module| name.is_in(module)) {
                return Err(format!(
                    "`{name}` is taken in `module.{}`; rename one of the two first",
                    self.name
                ));
            }
        }
        Ok(())
    }

    pub fn module(&self) -> Option<&'a Module> {
        Some(self.existing?.1)
    }

    pub fn address(&self) -> BlockAddress {
        BlockAddress::Module(self.name.into())
    }

    pub fn is(&self, block: &Declaration) -> bool {
        self.existing.is_some_and(|(call, _)| call.index == block.index)
    }

    pub fn has_local(&self, name: &str) -> bool {
        self.module().is_some_and(|module| module.local(name).is_some())
    }

    pub fn declares(&self, kind: &str, name: &str) -> bool {
        self.module().is_some_and(|module| module.declaration(kind, &[name]).is_some())
    }

    /// The `source` that leads from here to where `source` does from `caller`.
    pub fn source_of(&self, caller: &Path, source: &str) -> String {
        as_source(relative(&resolve(caller, source), &self.dir))
    }

    pub fn source_in(&self, caller: &Path) -> String {
        as_source(relative(&self.dir, caller))
    }
}

fn as_source(path: String) -> String {
    match path.as_str() {
        "." | ".." => path + "/",
        _ if path.starts_with("../") => path,
        _ => format!("./{path}"),
    }
}
