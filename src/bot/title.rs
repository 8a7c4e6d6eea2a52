//! The commit message, whose first line is the title of the pull request: what changed, and where.

use super::analysis::Analysis;
use super::fix_set::FixSet;
use crate::engine::{Fix, Level};
use crate::report::markdown::{MOST_ITEMS, inert};
use crate::report::{capitalise, counted};

/// In bytes, for what changed and for where. A title has room for both, so no path is cut.
const LONGEST_PART: usize = 100;

pub fn commit_message(
    fix_set: &FixSet<'_>,
    (roots, files): (&[String], &[String]),
    analysis: &Analysis,
) -> String {
    let summary = |fix: &Fix| analysis.relative(&fix.summary);
    let summaries = distinct(fix_set.fixes().map(summary));
    let place = if roots == ["."] { listed(files, "file") } else { listed(roots, "root") };
    // A rule's summary does not name its block.
    let has_faults = fix_set.findings().any(|finding| finding.level > Level::Note);
    let summary = match &summaries[..] {
        [only] if has_faults && only.len() <= LONGEST_PART => format!("{only} in {place}"),
        [first, rest @ ..] if has_faults && first.len() <= LONGEST_PART => {
            format!("{first}, and make {}, in {place}", counted(rest.len(), "more fix"))
        }
        _ => {
            let codemods = Vec::from_iter(fix_set.codemods()).join(" and ");
            let blocks = distinct(fix_set.findings().map(|it| format!("`{}`", it.address)));
            format!("apply {codemods} to {} in {place}", listed(&blocks, "block"))
        }
    };
    let lines = summaries.iter().take(MOST_ITEMS).map(|it| format!("- {}", inert(&capitalise(it))));
    let title = analysis.config.commit_message.fill(&inert(&summary));
    format!("{title}\n\n{}", Vec::from_iter(lines).join("\n"))
}

/// In their order.
pub fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = std::collections::BTreeSet::new();
    texts.filter(|text| seen.insert(text.clone())).collect()
}

fn listed(names: &[String], noun: &str) -> String {
    match names {
        [] => String::new(),
        [only] => only.clone(),
        [first, second] if first.len() + second.len() <= LONGEST_PART => {
            format!("{first} and {second}")
        }
        [first, rest @ ..] => {
            format!("{first} and {}", counted(rest.len(), &format!("more {noun}")))
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::bot::samples::{analysis, desired_pulls, finding};
    use crate::engine::{Finding, Level};

    fn title(findings: impl IntoIterator<Item = Finding>) -> String {
        desired_pulls(&analysis(findings))[0].title()
    }

    fn fault(roots: &[&str], summary: &str) -> Finding {
        let mut finding = finding("a.b", "static-keys", roots, &["modules/m/main.tf"]);
        finding.fix.as_mut().unwrap().summary = summary.to_owned();
        finding
    }

    #[test]
    fn it_says_what_changed_and_where() {
        assert_eq!(title([fault(&["envs/prod"], "key it")]), "Key it in envs/prod");
        assert_eq!(title([fault(&["."], "key it")]), "Key it in modules/m/main.tf");
        assert_eq!(
            title([fault(&["a", "b", "c"], "key it"), fault(&["a"], "count it")]),
            "Key it, and make 1 more fix, in a and 2 more roots"
        );
        let note = Finding { level: Level::Note, ..fault(&["a", "b"], "rename it") };
        assert_eq!(title([note]), "Apply static-keys to `a.b` in a and b");
    }

    #[test]
    fn a_long_summary_leaves_the_path_whole() {
        let root = "environments/".repeat(8) + "prod";
        assert!(title([fault(&[&root], &"key it ".repeat(40))]).ends_with(&root));
    }
}
