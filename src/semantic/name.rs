//! What a module declares, as a user names it: `aws_vpc.main`, `module.net`, `var.x`, `local.x`.

use std::fmt;

use smol_str::SmolStr;

use crate::eval::step_name;
use crate::spelling::closest;
use crate::syntax::{Block, Expr, Span, is_identifier};
use crate::workspace::{BlockAddress, Declaration, Module, is_reserved_variable};

/// Its parts, as a reference spells them. There are two or three.
#[derive(Clone, PartialEq, Eq)]
pub struct Name(Vec<SmolStr>);

impl Name {
    pub fn parse(text: &str) -> Option<Self> {
        let parts = Vec::from_iter(text.strip_prefix("resource.").unwrap_or(text).split('.'));
        let length = if matches!(parts[0], "data" | "ephemeral") { 3 } else { 2 };
        let is_name = |part: &&str| !part.is_empty() && !part.contains(['[', ' ']);
        (parts.len() == length && parts.iter().all(is_name))
            .then(|| Self(parts.into_iter().map(SmolStr::new).collect()))
    }

    /// The error suggests the nearest that `module` has. `dir` is how to spell its folder.
    pub fn declared_in(text: &str, module: &Module, dir: &str) -> Result<Self, String> {
        let name = Self::parse(text);
        if let Some(name) = name.clone().filter(|name| name.is_in(module)) {
            return Ok(name);
        }
        let locals = module.declarations_of("locals").flat_map(Declaration::arguments);
        let locals = locals.map(|it| format!("local.{}", it.name()));
        let blocks = module.declarations().iter().filter(|it| !it.block().labels.is_empty());
        let blocks = blocks.filter(|it| !matches!(it.kind(), "provider" | "check"));
        let all = Vec::from_iter(blocks.map(Declaration::address).chain(locals));
        let namesake = || all.iter().find(|it| it.rsplit('.').next() == text.rsplit('.').next());
        let nearest =
            closest(text, all.iter().map(String::as_str)).or(namesake().map(String::as_str));
        let advice = match nearest {
            _ if text.contains('[') => "; name the whole block, without a key".to_owned(),
            _ if text.starts_with("module.") && name.is_none() => {
                "; for a block of another module, name its folder with `--in DIR`".to_owned()
            }
            Some(nearest) => format!("; did you mean `{nearest}`?"),
            None => String::new(),
        };
        Err(format!("the module in {dir} has no `{text}`{advice}"))
    }

    /// `text` is the whole new name, or its last part.
    pub fn renamed(&self, text: &str) -> Result<Self, String> {
        let (prefix, last) = (&self.0[..self.0.len() - 1], text.rsplit('.').next().unwrap_or(text));
        let new = Self([prefix, &[last.into()]].concat());
        if !is_identifier(last) {
            Err(format!(
                "`{last}` is not a name: use letters, digits, `_` and `-`, and start with a letter or `_`"
            ))
        } else if last != text && Self::parse(text).as_ref() != Some(&new) {
            Err(format!("only the last part of `{self}` can change, as in `{new}`"))
        } else if self.kind() == "variable" && is_reserved_variable(last) {
            Err(format!("Terraform reserves the variable name `{last}`"))
        } else {
            Ok(new)
        }
    }

    /// That of the block which declares it.
    pub fn kind(&self) -> &str {
        match self.0[0].as_str() {
            "var" => "variable",
            "local" => "locals",
            kind @ ("data" | "ephemeral" | "module" | "output") => kind,
            _ => "resource",
        }
    }

    pub fn last(&self) -> &str {
        &self.0[self.0.len() - 1]
    }

    pub fn parts(&self) -> &[SmolStr] {
        &self.0
    }

    /// For a resource or a call, whose address a state keeps.
    pub fn managed(&self) -> Option<BlockAddress> {
        match self.kind() {
            "resource" => Some(BlockAddress::Resource(self.0[0].clone(), self.0[1].clone())),
            "module" => Some(BlockAddress::Module(self.0[1].clone())),
            _ => None,
        }
    }

    pub fn is_in(&self, module: &Module) -> bool {
        module.all_files().flat_map(|file| &file.body.blocks).any(|it| self.is_declared_by(it))
    }

    /// A data source that a `check` block has for itself counts too.
    pub fn is_declared_by(&self, block: &Block) -> bool {
        match (self.kind(), block.kind.as_str()) {
            ("data", "check") => block.body.blocks.iter().any(|it| self.is_declared_by(it)),
            (own, kind) if own != kind => false,
            ("locals", _) => block.body.attribute(self.last()).is_some(),
            ("resource", _) => *block.labels == self.0,
            _ => *block.labels == self.0[1..],
        }
    }

    /// Where `reference` has its last part, if it refers to this. It may be in quotes.
    pub fn span_in(&self, reference: &Expr) -> Option<Span> {
        if let Some(quoted) = reference.as_str() {
            return quoted
                .split(['.', '['])
                .take(self.0.len())
                .eq(&self.0)
                .then_some(reference.span);
        }
        let (root, steps) = reference.as_reference()?;
        let names =
            std::iter::once(Some(root)).chain(steps.iter().map(|it| Some(&**step_name(it)?)));
        let skipped = usize::from(root == "resource");
        let names = names.skip(skipped).take(self.0.len());
        names
            .eq(self.0.iter().map(|it| Some(it.as_str())))
            .then(|| steps[skipped + self.0.len() - 2].span)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.join("."))
    }
}
