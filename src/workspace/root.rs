//! A folder that `terraform plan` runs in, and the program that runs it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file_name::ConfigName;
use super::reader::read_text;
use super::{Module, ModuleId, Version};
use crate::syntax::SourceFile;

#[derive(Clone)]
pub struct Root {
    pub module: ModuleId,
    /// The module's folder, or that of the Terragrunt unit that names it.
    pub dir: PathBuf,
    /// Where the bot works in a checkout: the same folder in the user's clone.
    pub(super) dir_in_clone: Option<PathBuf>,
    /// The input values that all of its deployments read; a later file wins.
    pub value_files: Vec<Arc<SourceFile>>,
    /// The `terragrunt.hcl` whose `inputs` are this root's.
    pub terragrunt: Option<Arc<SourceFile>>,
    /// The files that `terragrunt` includes. Their `inputs` count too, and a later one wins.
    pub terragrunt_includes: Vec<Arc<SourceFile>>,
    /// The version that plans it.
    pub version: Version,
    /// It is a called module taken by itself, whose calls lead to the downloads of any root.
    pub borrows_downloads: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Program {
    #[default]
    Terraform,
    Tofu,
    Terragrunt,
}

impl Program {
    pub fn name(self) -> &'static str {
        match self {
            Self::Terraform => "terraform",
            Self::Tofu => "tofu",
            Self::Terragrunt => "terragrunt",
        }
    }
}

impl Root {
    pub fn new(module: &Module, version: Version) -> Self {
        Self {
            module: module.id,
            dir: module.dir.clone(),
            dir_in_clone: None,
            value_files: Vec::new(),
            terragrunt: None,
            terragrunt_includes: Vec::new(),
            version,
            borrows_downloads: true,
        }
    }

    pub fn has_values(&self) -> bool {
        self.terragrunt.is_some() || !self.value_files.is_empty()
    }

    /// The files that a unit includes, then its own.
    pub fn terragrunt_files(&self) -> impl DoubleEndedIterator<Item = &Arc<SourceFile>> {
        self.terragrunt_includes.iter().chain(&self.terragrunt)
    }

    /// Whether Terragrunt may pass it values besides its `inputs`, which tffix does not read.
    pub fn has_extra_arguments(&self) -> bool {
        let passes_values = |file: &Arc<SourceFile>| {
            let settings = file.body.blocks_of("terraform");
            let extra = settings.flat_map(|it| it.body.blocks_of("extra_arguments"));
            let mut arguments = extra.flat_map(|it| &it.body.attributes);
            let generated =
                file.body.blocks_of("generate").filter_map(|it| it.body.attribute("path"));
            generated.into_iter().any(|path| file.slice(path.span).contains(".tfvars"))
                || arguments.any(|argument| {
                    let (mut has_references, code) = (false, file.slice(argument.span));
                    argument.value.free_references(&mut |_, _, _| has_references = true);
                    argument.name.ends_with("var_files")
                        || argument.name != "commands"
                            && (has_references || code.contains("-var") || code.contains("TF_"))
                })
        };
        self.terragrunt_files().any(passes_values)
    }

    /// A path from its folder to something that git may not carry.
    pub(super) fn on_disk(&self, path: impl AsRef<Path>) -> PathBuf {
        let own = self.dir.join(&path);
        self.dir_in_clone.as_ref().filter(|_| !own.exists()).map_or(own, |dir| dir.join(path))
    }

    /// The lock file tells which program ran last. Without one, the other files do.
    pub fn program(&self, module: &Module) -> Program {
        if self.terragrunt.is_some() {
            return Program::Terragrunt;
        }
        let lock = read_text(&self.on_disk(".terraform.lock.hcl")).unwrap_or_default();
        let pinned = || {
            let pins = |dir: &Path| match dir.join(".terraform-version").exists() {
                true => Some(false),
                false => dir.join(".opentofu-version").exists().then_some(true),
            };
            self.dir.ancestors().find_map(pins)
        };
        let is_tofu = match lock.lines().next() {
            Some(header) if header.contains("init") => header.contains("tofu"),
            _ => pinned().unwrap_or_else(|| {
                module.entries.iter().filter_map(|it| ConfigName::of(it)).any(|it| it.is_tofu)
            }),
        };
        if is_tofu { Program::Tofu } else { Program::Terraform }
    }
}
