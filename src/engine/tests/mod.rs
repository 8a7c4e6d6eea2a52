//! The engine, given a workspace and either the real codemods or a candidate that is written out.

mod deployments;
mod effects;
mod inputs;

use std::sync::Arc;

use serde_json::{Value, json};

use super::candidate::Candidate;
use super::edited_tree::EditedTree;
use super::scenario::Scenarios;
use super::verify::{ScenarioStatus, Verifier};
use super::{Fix, Options, Outcome, Unattended};
use crate::codemod::Catalog;
use crate::rewrite::{Effects, Proposal};
use crate::syntax::Span;
use crate::workspace::{Fixture, Request, Tree, Workspace};

/// Keyed by the id of `a.source`.
const REKEYED: &str = "resource \"a\" \"source\" {}\nresource \"a\" \"user\" {\n  for_each = toset([a.source.id])\n  value = each.key\n}\n";

/// Each instance is its module, its name, its key and its attributes.
fn state(instances: &[(&str, &str, Value, Value)]) -> String {
    let resource = |(module, name, key, attributes): &(&str, &str, Value, Value)| {
        let instances = [json!({"index_key": key, "attributes": attributes})];
        json!({"module": module, "mode": "managed", "type": "a", "name": name, "instances": instances})
    };
    json!({"version": 4, "resources": Vec::from_iter(instances.iter().map(resource))}).to_string()
}

/// What [`REKEYED`] deploys in `module`.
fn rekeyed_state(module: &str, id: &str) -> String {
    state(&[
        (module, "source", Value::Null, json!({"id": id})),
        (module, "user", json!(id), json!({"value": id})),
    ])
}

struct Run {
    outcome: Outcome,
}

/// Works out the fixes of the default codemods, and accepts the safe ones.
fn run_with(files: &[(&str, &str)], change: impl Fn(&mut Request, &mut Options)) -> Run {
    let fixture = Fixture::new(files);
    let codemods = Catalog::built_in().all().filter(|it| !it.opt_in).collect();
    let (mut request, mut options) =
        (fixture.request(), Options { codemods, ..Options::default() });
    change(&mut request, &mut options);
    let outcome =
        super::run(&Workspace::load(&request, crate::eval::read_unit), &options, &Unattended);
    assert_eq!(outcome.problems, []);
    Run { outcome }
}

fn run(files: &[(&str, &str)]) -> Run {
    run_with(files, |_, _| {})
}

impl Run {
    #[track_caller]
    fn fix(&self) -> &Fix {
        let fix = self.outcome.findings.iter().find_map(|finding| finding.fix.as_ref());
        fix.unwrap_or_else(|| panic!("no fix: {}", self.notes()))
    }

    fn notes(&self) -> String {
        Vec::from_iter(self.outcome.findings.iter().flat_map(|it| it.notes.clone())).join(" ")
    }

    /// The changed files, one after another, with each run of blanks as one space.
    #[track_caller]
    fn written(&self) -> String {
        assert_eq!(self.fix().risks, []);
        let text: String = self.outcome.changes.iter().map(|change| change.after()).collect();
        Vec::from_iter(text.split_whitespace()).join(" ")
    }

    #[track_caller]
    fn is_held_back(&self, because: &str) {
        let risks = &self.fix().risks;
        assert!(risks.iter().any(|risk| risk.reason.contains(because)), "{because}: {risks:?}");
        assert!(self.outcome.changes.is_empty());
    }
}

/// A file, text in it, what takes its place, and what the candidate declares.
type Replacement<'a> = (&'a str, &'a str, &'a str, &'a dyn Fn(&Tree) -> Effects);

const NO_EFFECTS: &dyn Fn(&Tree) -> Effects = &|_| Effects::default();

/// Verifies one candidate for each replacement, all together. Gives the risks of each.
fn verify(files: &[(&str, &str)], replacements: &[Replacement<'_>]) -> Result<Vec<String>, String> {
    let fixture = Fixture::new(files);
    let group = fixture.load().groups.remove(0);
    let (tree, scenarios) = (Arc::new(group.tree.clone()), Scenarios::of(&group, false));
    let candidate = |&(name, old, new, effects): &Replacement<'_>| {
        let path = fixture.dir.join(name);
        let file = tree.module(tree.modules_with_file(&path)[0]).file(&path).unwrap();
        let start = file.text.find(old).expect(old) as u32;
        let mut proposal = Proposal { effects: effects(&tree), ..Proposal::default() };
        proposal.changes.replace(file, Span::new(start, start + old.len() as u32), new);
        Candidate {
            codemod: "test",
            proposal,
            later_paths: Vec::new(),
            repairs: [0].into(),
            doubt: None,
        }
    };
    let candidates: Vec<_> = replacements.iter().map(candidate).collect();
    let mut changes = crate::edit::ChangeSet::default();
    candidates.iter().for_each(|candidate| changes.merge(&candidate.proposal.changes).unwrap());
    let status = ScenarioStatus { findings: Arc::default(), deployed_at: Arc::default() };
    let (statuses, options) = (&vec![status; scenarios.all.len()], &Options::default());
    let verifier =
        Verifier { original: &tree, tree: &tree, scenarios: &scenarios, statuses, options };
    let verification = verifier.verify(&EditedTree::on(&tree).with(&changes)?, &candidates)?;
    let reasons =
        |risks: Vec<super::Risk>| Vec::from_iter(risks.into_iter().map(|it| it.reason)).join(" ");
    Ok(verification.consequences.into_iter().map(|found| reasons(found.risks)).collect())
}
