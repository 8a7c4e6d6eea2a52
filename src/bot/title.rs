//! The commit message, whose first line is the title of the pull request: what changed, and where.

use super::analysis::Analysis;
use super::fix_set::FixSet;
use crate::engine::Level;
use crate::report::markdown::{MOST_ITEMS, inert};
use crate::report::{capitalise, counted};

/// In characters. GitLab and Gitea allow 255, a draft's prefix included.
const LONGEST_TITLE: usize = 240;
/// In bytes, for what changed and for where, as long as there is a shorter way to say it.
const LONGEST_PART: usize = 100;

/// A title says less rather than cut a path.
pub fn commit_message(
    fix_set: &FixSet<'_>,
    (roots, files): (&[String], &[String]),
    analysis: &Analysis,
) -> String {
    let summaries = distinct(fix_set.fixes().map(|fix| analysis.relative(&fix.summary)));
    let changes = changes(fix_set, &summaries);
    let (names, noun) = if roots == ["."] { (files, "file") } else { (roots, "root") };
    let fill = |change: &str, place: &str| {
        analysis.config.commit_message.fill(&inert(&format!("{change} in {place}")))
    };
    let places = [listed(names, noun), counted(names.len(), noun)];
    let wordings = places.iter().flat_map(|place| changes.iter().map(|it| fill(it, place)));
    let mut wordings = Vec::from_iter(wordings);
    let fitting =
        wordings.iter().position(|message| message.lines().next() == Some(title(message)));
    let start = wordings.swap_remove(fitting.unwrap_or(wordings.len() - 1));
    let lines = summaries.iter().take(MOST_ITEMS).map(|it| format!("- {}", inert(&capitalise(it))));
    format!("{start}\n\n{}", Vec::from_iter(lines).join("\n"))
}

/// Only a long `commit-message` is cut.
pub fn title(message: &str) -> &str {
    let line = message.lines().next().unwrap_or_default();
    line.char_indices().nth(LONGEST_TITLE).map_or(line, |(end, _)| &line[..end])
}

/// The ways to say what changed, the most telling first.
fn changes(fix_set: &FixSet<'_>, summaries: &[String]) -> Vec<String> {
    // A rule's summary does not name its block.
    let has_faults = fix_set.findings().any(|finding| finding.level > Level::Note);
    let first = summaries.first().filter(|it| has_faults && it.len() <= LONGEST_PART);
    let by_summary = first.map(|first| match summaries.len() - 1 {
        0 => first.clone(),
        more => format!("{first}, and make {},", counted(more, "more fix")),
    });
    let codemods = Vec::from_iter(fix_set.codemods()).join(" and ");
    let blocks = distinct(fix_set.findings().map(|it| format!("`{}`", it.address)));
    let shorter = [
        format!("apply {codemods} to {}", listed(&blocks, "block")),
        format!("apply {codemods}"),
        format!("make {}", counted(fix_set.fixes().count(), "fix")),
    ];
    by_summary.into_iter().chain(shorter).collect()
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
        desired_pulls(&analysis(findings))[0].title().to_owned()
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
    fn no_path_is_cut() {
        for length in (1..300).step_by(7) {
            let root = "é".repeat(length);
            for summary in ["key it".to_owned(), "key it ".repeat(14), "key it ".repeat(40)] {
                let title = title([fault(&[&root], &summary)]);
                let place = if length <= 226 { &root } else { "1 root" };
                assert!(title.ends_with(&format!(" in {place}")), "{title}");
            }
        }
    }

    #[test]
    fn a_long_template_leaves_less_room() {
        let with = |template: String| {
            let mut analysis = analysis([fault(&["envs/prod"], &"key it ".repeat(10))]);
            analysis.config.commit_message = template.try_into().unwrap();
            desired_pulls(&analysis)[0].title().to_owned()
        };
        assert!(with("x".repeat(200) + " {summary}").ends_with("keys to `a.b` in envs/prod"));
        assert!(with("x".repeat(201) + " {summary}").ends_with("apply static-keys in envs/prod"));
        assert_eq!(with("x".repeat(300) + " {summary}"), "x".repeat(240));
    }
}
