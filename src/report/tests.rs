//! The layout of a report, from an outcome that is built by hand so that only layout can change it.

use std::sync::Arc;

use super::*;
use crate::codemod::Catalog;
use crate::edit::FileChange;
use crate::engine::Invocation;
use crate::engine::{Move, Risk};
use crate::eval::TraceStep;
use crate::problem::Problem;
use crate::syntax::{Dialect, SourceFile};
use crate::workspace::{Address, DeploymentId};

const TEXT: &str = "\u{feff}resource \"a\" \"one\" { for_each = toset([\"é\", a.b.id]) }\r
\r
resource \"a\" \"two\" {\r
\tcount = length(\r
\t\tvar.ids\r
\t)\r
}";

fn outcome() -> Outcome {
    let file = SourceFile::parse("/repo/net/main.tf".into(), TEXT.into(), Dialect::Native);
    let file = Arc::new(file.unwrap());
    let at =
        |block: usize| Location::new(&file, file.body.blocks[block].body.attributes[0].value.span);
    let step = |number| TraceStep { location: at(1), message: format!("step {number}") };
    let finding = Finding {
        level: Level::Error,
        location: at(0),
        address: "module.net.a.one".to_owned(),
        roots: vec!["/repo/my env".into()],
        message: "`for_each` is unknown".to_owned(),
        trace: (1..3).map(step).collect(),
        notes: Vec::new(),
        codemod: Some("static-keys"),
        codemods: Vec::new(),
        own_location: None,
        fix: None,
        blocked_fix: None,
        targets: Default::default(),
        invocation: Invocation {
            deployment: DeploymentId::of_root(Path::new("/repo/my env")),
            ..Invocation::default()
        },
    };
    let after = TEXT.replace("toset([\"é\", a.b.id])", "{ b = a.b.id }");
    let fix = Fix {
        id: 0,
        codemod: "static-keys",
        summary: "key `a.one` by name".to_owned(),
        risks: vec![Risk {
            reason: "Keys change.".to_owned(),
            resolved_by_flag: Some("--state FILE".to_owned()),
        }],
        changes: vec![
            FileChange::new(file.path.clone(), Some(Arc::clone(&file.text)), &after),
            FileChange::new("/repo/net/moved.tf".into(), None, "moved {}\n"),
        ],
        roots: finding.roots.clone(),
        moves: Vec::new(),
        secret_moves: vec![Move {
            invocation: Invocation::default(),
            from: Address::parse("a.one[\"hunter2\"]").unwrap(),
            to: Address::parse("a.one[\"b\"]").unwrap(),
        }],
        ..Fix::default()
    };
    let unfixable = Finding {
        level: Level::Warning,
        location: at(1),
        address: "module.net.a.two".to_owned(),
        roots: ["my env", "p", "q", "r", "s"].map(|name| Path::new("/repo").join(name)).into(),
        trace: (1..100).map(step).collect(),
        notes: vec!["It rests on a module that was not downloaded.".to_owned()],
        codemod: None,
        targets: vec![vec!["a.b[\"it's\"]".to_owned(), "a.c".to_owned()], vec!["a.d".to_owned()]]
            .into(),
        ..finding.clone()
    };
    Outcome {
        findings: vec![
            Finding { fix: Some(fix.clone()), ..finding.clone() },
            Finding { fix: Some(fix), trace: Vec::new(), ..finding.clone() },
            Finding { level: Level::Latent, ..finding },
            unfixable,
        ],
        problems: vec![Problem {
            position: Some((2, 7)),
            ..Problem::new("/repo/bad.tf", "unclosed block")
        }],
        unfollowed_calls: 2,
        ..Outcome::default()
    }
}

#[test]
fn every_part_of_a_report() {
    let report = Report {
        outcome: &outcome(),
        catalog: &Catalog::built_in(),
        unused_ignores: &[],
        set_aside: SetAside { ignored: 1, baselined: 2, ..SetAside::default() },
        file_count: 9,
        config_file: Path::new("/repo/tffix.toml"),
        base: Path::new("/repo"),
        paths: &[],
        choices: Vec::new(),
        remarks: Vec::new(),
        action: Action::Preview,
        unsafe_fixes: false,
        shows_latent: false,
        reviewed: false,
    };
    let plain = Palette { color: false };
    let text = diagnostics(&report, plain) + &problems(&report, plain) + &summary(&report, plain);
    for output in [&text, &json(&report), &sarif(&report), &github(&report)] {
        assert!(!output.contains("hunter2"), "{output}");
    }
    insta::with_settings!({snapshot_path => "../../snapshots", prepend_module_to_snapshot => false}, {
        insta::assert_snapshot!("report-layout", text);
    });
}
