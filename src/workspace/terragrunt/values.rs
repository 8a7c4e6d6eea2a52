//! The values that a unit puts on Terraform's command line, as files of values.

use std::path::Path;
use std::sync::Arc;

use super::{CommandLineValue, Unit};
use crate::problem::Problem;
use crate::syntax::{Dialect, SourceFile, quote};
use crate::workspace::reader::Reader;

impl Unit {
    /// Terraform runs in a copy of the last of `folders` with the first copied over it. Nothing if a
    /// value is not to be had, as a hook may write a file.
    pub(in crate::workspace) fn value_files(
        &self,
        folders: [&Path; 2],
        reader: &Reader,
    ) -> Result<Option<Vec<Arc<SourceFile>>>, Problem> {
        let mut files = Vec::new();
        for value in &self.command_line {
            let file = match value {
                CommandLineValue::Var(assignment) => self.assigned(assignment),
                CommandLineValue::VarFile { path, is_required } => {
                    match folders.iter().map(|dir| dir.join(path)).find(|it| it.is_file()) {
                        None if !is_required => continue,
                        found => found.map(|it| reader.parse_values(&it)).transpose()?,
                    }
                }
            };
            let Some(file) = file else { return Ok(None) };
            files.push(file);
        }
        Ok(Some(files))
    }

    fn assigned(&self, assignment: &str) -> Option<Arc<SourceFile>> {
        let (name, value) = assignment.split_once('=')?;
        let value = if value.starts_with(['[', '{']) { value.to_owned() } else { quote(value) };
        let (path, text) = (self.files.last()?.path.clone(), format!("{name} = {value}\n"));
        SourceFile::parse(path, text.into(), Dialect::Native).ok().map(Arc::new)
    }
}
