//! The body of a pull request.

use std::collections::{BTreeMap, BTreeSet};

use super::analysis::Analysis;
use super::checkbox::Checkbox;
use super::fix_set::FixSet;
use super::title::distinct;
use crate::edit::FileChange;
use crate::engine::{Finding, Fix, Level, Move, Risk};
use crate::report::markdown::{Document, MOST_ITEMS, code, prose};
use crate::report::{capitalise, counted, deployment_table, describe_deployment, grounds};
use crate::syntax::Location;

/// `body` with the box that hands its branch back to the bot.
pub fn with_regenerate_box(body: &str) -> String {
    let label =
        "Tick this box to regenerate the branch on the next run. Commits by others are dropped.";
    format!("{}\n\n- {}\n", body.trim_end(), Checkbox::Regenerate.item(label, false))
}

/// The most important comes first, because a body longer than `limit` loses its end.
pub fn pull_body(
    fix_set: &FixSet<'_>,
    changes: &[FileChange],
    analysis: &Analysis,
    limit: usize,
) -> String {
    let footer = with_regenerate_box(
        "\n---\n\n`tffix pr` keeps this up to date until someone else pushes to its branch. Close \
         it, or delete the branch, to decline: this fix will not be offered again unasked.",
    );
    let say = |text: &str| prose(&analysis.relative(text));
    let mut body = Document::new(limit - footer.len());

    let risks = risks(fix_set, say);
    body.paragraph("## Safety");
    if risks.is_empty() {
        let verified = "tffix checked that nothing deployed changes and no ordering is lost.";
        let each =
            fix_set.fixes().map(|fix| grounds(fix).map_or(verified.to_owned(), |it| say(&it)));
        match Vec::from_iter(BTreeSet::from_iter(each))[..] {
            [ref only] => body.paragraph(&format!("**Safe.** {only}")),
            ref all => body.list("**Safe.**", all.iter().cloned(), MOST_ITEMS),
        }
    }
    body.list(
        "**Unsafe**, so this is a draft. tffix could not check the following:",
        risks.iter().cloned(),
        MOST_ITEMS,
    );

    let covered = fix_set.fixes().flat_map(|fix| &fix.deployments);
    let covered = covered.map(|it| code(&describe_deployment(it, &|path| analysis.name(path))));
    body.list(
        "Addresses change, so this rests on these being all the deployments:",
        BTreeSet::from_iter(covered),
        MOST_ITEMS,
    );
    let unlisted: BTreeSet<_> = fix_set.fixes().flat_map(|fix| &fix.unlisted).collect();
    if !unlisted.is_empty() {
        let config_file = &analysis.flags.config_file;
        let file = code(&analysis.name(config_file));
        body.paragraph(&format!("There may be others. List them in {file}; these are guesses:"));
        let tables: Vec<_> =
            unlisted.iter().take(MOST_ITEMS).map(|id| deployment_table(id, config_file)).collect();
        body.fenced("toml", &tables.join("\n"));
    }

    let moves: Vec<_> = fix_set.fixes().flat_map(|fix| &fix.moves).collect();
    body.paragraph("## What to expect from the plan");
    body.paragraph(match (risks.is_empty(), moves.is_empty()) {
        (true, true) => "Against existing state: no changes.",
        (true, false) => {
            "Against existing state: only moves, with nothing to add, change or destroy."
        }
        (false, _) => {
            "Against existing state it may not be empty. **Do not merge if it destroys or replaces \
             anything**: an instance whose key changes needs a `moved` block."
        }
    });
    if fix_set.findings().any(|finding| finding.level >= Level::Warning) {
        body.paragraph("From empty state: the errors below are gone.");
    }
    let roots = fix_set.roots();
    let own = BTreeSet::from_iter(fix_set.findings().map(std::ptr::from_ref));
    let remains = |finding: &&Finding| {
        finding.roots.iter().any(|root| roots.contains(root.as_path()))
            && !own.contains(&std::ptr::from_ref(*finding))
    };
    let remaining = analysis.outcome.findings.iter().filter(remains);
    body.list(
        "It may still fail on these, which are not fixed here:",
        remaining.clone().filter(|it| it.level >= Level::Warning).map(|it| code(&it.address)),
        MOST_ITEMS,
    );
    let codemods = fix_set.codemods();
    let is_reported = |it: &&Finding| {
        it.level == Level::Note && it.codemod.is_some_and(|name| codemods.contains(name))
    };
    body.list(
        "These are left to you:",
        remaining.filter(is_reported).map(|it| failure(it, analysis)),
        MOST_ITEMS,
    );
    let roots = roots.iter().map(|root| code(&analysis.name(root)));
    body.list("Plan in:", roots, MOST_ITEMS);

    let fails = fix_set.findings().any(|finding| finding.level > Level::Note);
    body.list(
        if fails { "## What would fail, and why" } else { "## What was found" },
        fix_set.findings().map(|it| failure(it, analysis)),
        MOST_ITEMS,
    );
    let change = |fix: &Fix| format!("{} ({})", say(&capitalise(&fix.summary)), code(fix.codemod));
    body.list("## What changed", distinct(fix_set.fixes().map(change)), MOST_ITEMS);
    moves_by_root(&mut body, &moves, analysis);
    body.paragraph("## Diff");
    body.fenced("diff", &crate::report::patch(changes, &analysis.root));
    body.finish() + &footer
}

/// Two roots may move the same address, each from a key of its own.
fn moves_by_root(body: &mut Document, moves: &[&Move], analysis: &Analysis) {
    let mut by_root = BTreeMap::<_, Vec<_>>::new();
    for Move { invocation, from, to } in moves {
        let line = format!("{} moves to {}", code(&from.to_string()), code(&to.to_string()));
        by_root.entry(analysis.name(&invocation.deployment.root)).or_default().push(line);
    }
    if !by_root.is_empty() {
        body.paragraph("## `moved` blocks");
    }
    let more = by_root.len().saturating_sub(MOST_ITEMS);
    for (root, lines) in by_root.into_iter().take(MOST_ITEMS) {
        body.list(&format!("In {}:", code(&root)), distinct(lines.into_iter()), MOST_ITEMS);
    }
    if more > 0 {
        body.paragraph(&format!("And in {}.", counted(more, "more root")));
    }
}

fn risks(fix_set: &FixSet<'_>, say: impl Fn(&str) -> String) -> BTreeSet<String> {
    let describe = |Risk { reason, resolved_by_flag }: &Risk| match resolved_by_flag {
        Some(flag) => format!("{} With {} tffix can check it.", say(reason), code(flag)),
        None => say(reason),
    };
    let mut risks: BTreeSet<_> = fix_set.fixes().flat_map(|fix| &fix.risks).map(describe).collect();
    if fix_set.fixes().any(|fix| !fix.secret_moves.is_empty()) {
        risks.insert(
            "Some moves cannot be `moved` blocks, as with secret keys, so they are not in this branch. Run `tffix` \
             with `--state` on the base branch to get them in a private file."
                .into(),
        );
    }
    risks
}

fn failure(finding: &Finding, analysis: &Analysis) -> String {
    let say = |text: &str| prose(&analysis.relative(text));
    let place =
        |at: &Location| code(&format!("{}:{}", analysis.name(&at.file.path), at.position().0));
    let severity = match finding.level {
        Level::Error => " fails a plan from empty state",
        Level::Warning => " probably fails a plan from empty state",
        Level::Latent => " plans today, but is one edit from failing",
        Level::Note => "",
    };
    let (address, at) = (code(&finding.address), place(&finding.location));
    let mut lines = vec![format!("{address} at {at}{severity}: {}", say(&finding.message))];
    lines.extend(
        finding
            .trace
            .iter()
            .map(|step| format!("{}: {}", place(&step.location), say(&step.message))),
    );
    lines.extend(finding.notes.iter().map(|note| format!("Note: {}", say(note))));
    lines.join("\n  - ")
}

#[cfg(test)]
mod tests {
    use crate::bot::samples::{analysis, desired_pulls, finding};
    use crate::engine::{Finding, Move};
    use crate::workspace::Address;

    #[test]
    fn secret_moves_make_a_draft_and_are_not_shown() {
        let mut finding = finding("a", "static-keys", &["a"], &["a/main.tf"]);
        let [from, to] = ["x.y[\"hunter2\"]", "x.y[\"a\"]"].map(|it| Address::parse(it).unwrap());
        let secret = Move { invocation: Default::default(), from, to };
        finding.fix.as_mut().unwrap().secret_moves.push(secret);
        let desired = desired_pulls(&analysis([finding])).remove(0);
        let description = desired.description(false);
        assert!(description.is_draft && description.body.contains("secret keys"));
        assert!(!description.body.contains("hunter2") && !desired.message.contains("hunter2"));
    }

    #[test]
    fn it_names_what_will_still_fail_in_its_roots() {
        let in_root = |address, root| finding(address, "static-keys", &[root], &["a/main.tf"]);
        let unfixed = |address, root| Finding { fix: None, ..in_root(address, root) };
        let analysis = analysis([in_root("fixed", "a"), unfixed("left", "a"), unfixed("far", "b")]);
        let body = desired_pulls(&analysis)[0].description(false).body;
        assert!(body.contains("not fixed here:\n\n- `left`\n\n"), "{body}");
    }

    #[test]
    fn a_huge_group_fits_and_keeps_every_section() {
        let roots = (0..3000).map(|number| format!("environments/number-{number}"));
        let findings =
            roots.map(|root| finding("a", "static-keys", &[&root], &[&format!("{root}/main.tf")]));
        let mut analysis = analysis(findings);
        analysis.config.group_by = crate::bot::config::Grouping::All;
        let desired = desired_pulls(&analysis).remove(0);
        let body = desired.description(true).body;
        assert!(desired.marker.partial && body.len() < 65_100, "{}", body.len());
        for part in ["**Safe.**", "## What changed", "and 2975 more", "Cut to fit", "Close it"] {
            assert!(body.contains(part), "{part}");
        }
    }
}
