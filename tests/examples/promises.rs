//! What must hold for one example.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::interfaces;
use crate::saved_forms::SavedForm;
use crate::support::example::{Example, Expect, configuration, has_error};
use crate::support::{Files, Run, assert_same_files};

pub fn check(example: &Example) {
    let sandbox = example.sandbox();
    let findings = example.findings(&sandbox);
    example.tffix(&sandbox, &["--check"]).exits(has_error(&findings).into());
    assert_same_files(&example.files, &sandbox.files(), "--check wrote");

    let (preview, fixed) = previewed_and_written(example, &["--unsafe-fixes"]);
    let report = &preview.stderr;
    match example.expect {
        Expect::Fixed => {
            assert!(fixed != example.files, "nothing was fixed:\n{report}");
            is_settled(example, &fixed);
            is_as_safe_as_expected(example, &findings, &fixed);
            keeps_comments(&example.files, &fixed);
            interfaces::only_grow(&example.files, &fixed);
        }
        Expect::Explained => assert!(!findings.is_empty(), "nothing was found:\n{report}"),
        Expect::Untouched => assert!(!has_error(&findings), "a false alarm:\n{report}"),
    }
    if example.expect != Expect::Fixed {
        assert_same_files(&example.files, &fixed, "it was edited");
    }
    for form in SavedForm::UNUSUAL {
        let saved = Example { files: form.of_files(&example.files), ..example.clone() };
        let (_, result) = previewed_and_written(&saved, &["--unsafe-fixes"]);
        form.assert_same_result(&example.files, &fixed, result);
    }
    matches_snapshot(example, &preview);
}

/// The preview, which must be the change, and the files after the change.
fn previewed_and_written(example: &Example, args: &[&str]) -> (Run, Files) {
    let sandbox = example.sandbox();
    let preview = example.tffix(&sandbox, &[&["--dry-run"], args].concat()).exits(0);
    assert_same_files(&example.files, &sandbox.files(), "--dry-run wrote");
    if !preview.stdout.is_empty() {
        sandbox.git_apply(&preview.stdout);
    }
    let written = example.after(args);
    assert_same_files(&sandbox.files(), &written, "what is written is not the preview");
    (preview, written)
}

fn is_settled(example: &Example, fixed: &Files) {
    let again = Example { files: fixed.clone(), ..example.clone() };
    assert_same_files(fixed, &again.after(&["--unsafe-fixes"]), "a second run changed more");
    again.tffix(&again.sandbox(), &["--check"]).exits(0);
}

fn is_as_safe_as_expected(example: &Example, findings: &[Value], fixed: &Files) {
    let unsafe_fix = findings.iter().map(|it| &it["fix"]).find(|fix| fix["safety"] == "unsafe");
    if let Some(safe) = example.safe {
        assert_eq!(unsafe_fix.is_none(), safe, "whether it is safe: {findings:#?}");
    }
    let (_, by_default) = previewed_and_written(example, &[]);
    match unsafe_fix {
        Some(_) => assert!(by_default != *fixed, "an unsafe fix was written unasked"),
        None => assert_same_files(fixed, &by_default, "a safe fix was held back"),
    }
}

fn keeps_comments(before: &Files, after: &Files) {
    static COMMENT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?m)(?:^|\s)((?:#|//)[^\n"]*$|/\*(?s:.*?)\*/)"#).unwrap());
    let kept: String = configuration(after).map(|(_, text)| text).collect();
    for (name, text) in configuration(before) {
        for comment in COMMENT.captures_iter(text) {
            let is_kept = comment[1].lines().all(|line| kept.contains(line.trim()));
            assert!(is_kept, "{name} lost a comment: {}", &comment[1]);
        }
    }
}

fn matches_snapshot(example: &Example, preview: &Run) {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("snapshots").join(&example.codemod);
    let text = format!("{}\n{}", preview.stderr, preview.stdout);
    insta::with_settings!(
        { snapshot_path => dir, prepend_module_to_snapshot => false, omit_expression => true },
        { insta::assert_snapshot!(example.name.as_str(), text) }
    );
}
