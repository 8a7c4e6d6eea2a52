//! Terragrunt's own functions, as far as the files tell their results. The others are opaque.

use std::path::Path;

use super::file::File;
use crate::eval::value::{Result, Type, Value, invalid, unknown_from};
use crate::workspace::relative;

/// Nothing for a function that is not among them.
pub(super) fn call(file: &File<'_>, name: &str, arguments: &[Value]) -> Option<Result<Value>> {
    let (host, dir) = (file.reading.host, &*file.dir);
    let exists = |path: &Path| host.has_file(path) || host.has_folder(path);
    let first = arguments.first().and_then(Value::as_str);
    let text = |path: &Path| Value::string(path.to_string_lossy());
    let between = |path: &Path, base: &Path| Value::string(relative(path, base));
    let repository = || dir.ancestors().find(|it| exists(&it.join(".git")));
    let parent = || match &file.parents[..] {
        [] => Some(dir),
        [(_, only)] => Some(&**only),
        all => all.iter().find(|(label, _)| Some(label.as_str()) == first).map(|it| &*it.1),
    };
    let or_default = |found: Option<Value>| {
        Some(
            found
                .or_else(|| arguments.get(1).cloned())
                .ok_or_else(|| invalid("there is no such file")),
        )
    };
    Some(Ok(match name {
        "get_terragrunt_dir" => text(dir),
        "get_original_terragrunt_dir" => text(file.reading.dir),
        "get_parent_terragrunt_dir" => text(parent()?),
        "get_repo_root" => text(repository()?),
        "get_path_to_repo_root" => between(repository()?, dir),
        "get_path_from_repo_root" => between(dir, repository()?),
        "path_relative_from_include" => between(parent()?, dir),
        "path_relative_to_include" => between(dir, parent()?),
        // Only these two matter here, and both are in each of the lists.
        "get_terraform_commands_that_need_vars"
        | "get_terraform_commands_that_need_input"
        | "get_terraform_commands_that_need_locking"
        | "get_terraform_commands_that_need_parallelism" => {
            Value::list(["apply", "plan"].map(Value::string).into())
        }
        "find_in_parent_folders" | "read_terragrunt_config"
            if first.is_none() && !arguments.is_empty() =>
        {
            unknown_from(arguments, Type::Any)?
        }
        "find_in_parent_folders" => {
            let name = first.filter(|it| !it.is_empty()).unwrap_or("terragrunt.hcl");
            let mut above = dir.ancestors().skip(1).map(|dir| dir.join(name));
            return or_default(above.find(|it| exists(it)).map(|it| text(&it)));
        }
        "read_terragrunt_config" => {
            let path = file.path(first?);
            let path = if host.has_folder(&path) { path.join("terragrunt.hcl") } else { path };
            return or_default(host.has_file(&path).then(|| file.reading.read(&path)));
        }
        _ => return None,
    }))
}
