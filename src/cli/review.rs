//! `--interactive`: asks about each fix.

use std::io::IsTerminal;
use std::path::Path;
use std::sync::OnceLock;

use super::streams;
use crate::engine::{Finding, Fix, Observer};
use crate::report::{self, Palette};

const QUESTION: &str = "Apply this fix? [y]es, [n]o, [a]ll the rest, [q]uit:";

pub struct Review<'a> {
    base: &'a Path,
    /// The answer for all that remain, once there is one.
    standing_answer: OnceLock<bool>,
}

impl<'a> Review<'a> {
    pub fn new(base: &'a Path) -> Self {
        Self { base, standing_answer: OnceLock::new() }
    }
}

impl Observer for Review<'_> {
    fn reviews_fixes(&self) -> bool {
        true
    }

    fn accepts(&self, finding: &Finding, fix: &Fix) -> bool {
        if let Some(&answer) = self.standing_answer.get() {
            return answer;
        }
        let palette = streams::stderr_palette();
        streams::tell(&report::fix_for_review(finding, fix, self.base, palette));
        loop {
            streams::tell(&format!("{} ", palette.paint(Palette::STRONG, QUESTION)));
            let mut line = String::new();
            let has_ended = !matches!(std::io::stdin().read_line(&mut line), Ok(1..));
            let is_echoed = std::io::stdin().is_terminal() && !has_ended;
            streams::tell(if is_echoed { "\n" } else { "\n\n" });
            line.make_ascii_lowercase();
            match if has_ended { "q" } else { line.trim() } {
                "y" | "yes" => return true,
                "n" | "no" => return false,
                "a" | "all" => return *self.standing_answer.get_or_init(|| true),
                "q" | "quit" => return *self.standing_answer.get_or_init(|| false),
                _ => {}
            }
        }
    }
}
