//! Says what became of each finding and each proposal, for `TFFIX_LOG=debug`.
//!
//! Only block addresses and the sentences that a report could show come here. They never hold a
//! value from state, or an old key.

use std::fmt::Display;
use std::path::Path;

use super::detect::FindingKey;
use crate::rewrite::{Attempt, Decline, Risk};
use crate::workspace::Tree;

/// The lines about one finding. Each names it, as threads mix their lines.
#[derive(Clone, Copy)]
pub struct Log<'a> {
    tree: &'a Tree,
    key: &'a FindingKey,
}

impl<'a> Log<'a> {
    pub fn of(tree: &'a Tree, key: &'a FindingKey) -> Self {
        Self { tree, key }
    }

    pub fn say(self, message: impl Display) {
        let Self { tree, key } = self;
        let latent = if key.latent { " (latent)" } else { "" };
        tracing::debug!(
            "{}: {}{latent}: {message}",
            tree.module(key.module).dir.display(),
            key.address
        );
    }

    pub fn answer(self, codemod: &str, root: &Path, attempt: &Attempt) {
        let say = |answer: &dyn Display| {
            self.say(format_args!("{codemod}, for {}: {answer}", root.display()));
        };
        match attempt {
            Err(Decline::NotApplicable) => say(&"not applicable"),
            Err(Decline::Because(why)) => say(&format_args!("declined: {why}")),
            Ok(proposals) if proposals.len() == 1 => say(&"1 proposal"),
            Ok(proposals) => say(&format_args!("{} proposals", proposals.len())),
        }
    }

    /// What became of the proposal with `summary`.
    pub fn proposal(self, codemod: &str, summary: &str, result: impl Display) {
        self.say(format_args!("{codemod}: \"{summary}\": {result}"));
    }
}

pub fn reasons(risks: &[Risk]) -> String {
    Vec::from_iter(risks.iter().map(|risk| &*risk.reason)).join(" ")
}
