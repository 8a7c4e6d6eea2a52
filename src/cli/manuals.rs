//! What tffix prints about itself.

use anyhow::Result;
use clap::CommandFactory;

use super::args::{Cli, RuleArgs};
use super::paths::current_folder;
use super::run_config::{Configured, catalog_of};
use crate::codemod::Catalog;

/// With the rules that a run in the current folder would have.
pub fn catalog(args: &RuleArgs) -> Result<Catalog> {
    let base = current_folder()?;
    let configured = Configured::read(args.config.as_deref(), &base, &base)?;
    Ok(catalog_of(&args.rules, &configured, &base)?.0)
}

pub fn list(catalog: &Catalog) -> String {
    let width = catalog.all().map(|codemod| codemod.name.len()).max().unwrap_or_default();
    let mut text = String::new();
    for codemod in catalog.all() {
        let opt_in = if codemod.opt_in { " (opt-in: name it with --only)" } else { "" };
        text += &format!("{:width$}  {}{opt_in}\n", codemod.name, codemod.summary);
    }
    text
}

pub fn completions(shell: clap_complete::Shell) -> Result<String> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "tffix", &mut script);
    Ok(String::from_utf8(script)?)
}

pub fn man_page() -> Result<String> {
    let mut page = Vec::new();
    clap_mangen::Man::new(Cli::command()).render(&mut page)?;
    Ok(String::from_utf8(page)?)
}
