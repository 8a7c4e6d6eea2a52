//! Which files a fix may write.

use std::path::Path;

use super::file_name::{ConfigName, holds_inputs};
use super::test_files::is_test_file;
use super::{Module, ModuleId, Tree, Version, generated};
use crate::syntax::Dialect;

/// What may be edited besides the paths that the user named.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Reach {
    /// For a fix that is only shown.
    pub other_paths: bool,
    /// For a fix that goes to a copy, or upstream.
    pub downloads: bool,
}

impl Tree {
    /// Whether `module` is somebody else's, so that only its calls can be edited.
    pub fn is_read_only(&self, module: &Module) -> bool {
        module.downloaded && !self.reach.downloads
    }

    pub fn is_under_named_path(&self, path: &Path) -> bool {
        self.selection().is_under_named_path(path)
    }

    /// Why tffix may not write or create `path`, as a clause that follows its name.
    pub fn why_not_editable(&self, path: &Path) -> Option<String> {
        let modules = self.modules_with_file(path);
        let file = modules.first().and_then(|&id| self.module(id).file(path));
        let is_legacy = |&id: &ModuleId| {
            let required = self.module(id).required_version.as_ref();
            let highest = required.and_then(|required| required.highest(Version::CURRENT));
            self.has_legacy_root(id) || highest.is_some_and(|it| it < Version::FIRST_REWRITTEN)
        };
        let is_download = modules.iter().any(|&id| self.module(id).downloaded);
        let is_named = self.is_under_named_path(path);
        let is_left_out =
            || if is_named { !self.selection().may_write(path) } else { self.is_excluded(path) };
        let reason = if is_download && (!self.reach.downloads || self.package_of(path).is_none()) {
            "is part of a downloaded module"
        } else if !is_download && !is_named && !self.reach.other_paths {
            "is outside the given paths"
        } else if !is_download && is_left_out() {
            "is excluded or ignored"
        } else if holds_inputs(path) {
            "holds input values, which tffix does not edit"
        } else if modules.is_empty() && !is_test_file(path) {
            "would not be read as part of a module"
        } else if ConfigName::of(path).is_some_and(|name| name.dialect == Dialect::Json) {
            "is JSON, which tffix does not edit"
        } else if file.is_some_and(|file| generated::is_generated(file)) {
            "is generated, as its header says"
        } else if modules.iter().any(is_legacy) {
            "is in a module pinned below Terraform 0.12"
        } else {
            return None;
        };
        Some(reason.to_owned())
    }
}
