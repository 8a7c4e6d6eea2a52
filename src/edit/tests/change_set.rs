use super::*;

const TEXT: &str = "a {\n  x = f(1, 2)\n}\n";

fn replacing(file: &Arc<SourceFile>, old: &str, new: &str) -> ChangeSet {
    let mut changes = ChangeSet::default();
    changes.replace(file, span_of(file, old), new);
    changes
}

#[test]
fn the_same_edit_counts_once() {
    let file = file(TEXT);
    let mut changes = replacing(&file, "1", "3");
    changes.insert(&file, span_of(&file, "2").start, "-");
    changes.add_argument(&file, block(&file), "y", "1", None);
    changes.merge(&changes.clone()).unwrap();
    changes.add_argument(&file, block(&file), "y", "1", Some(attribute(&file, "x")));
    assert_eq!(after_text(&changes), "a {\n  x = f(3, -2)\n\n  y = 1\n}\n");
}

#[test]
fn a_refused_merge_changes_nothing() {
    let file = file(TEXT);
    let mut changes = replacing(&file, "2)", "3)");
    for (old, new) in [("2)", "4)"), ("f(1, 2)", "4"), (", 2", ""), (")", "]")] {
        let mut other = replacing(&file, "a", "b");
        other.merge(&replacing(&file, old, new)).unwrap();
        assert!(changes.merge(&other).is_err(), "{old}");
    }
    assert_eq!(after_text(&changes), "a {\n  x = f(1, 3)\n}\n");
}

#[test]
fn insertions_may_touch_a_replacement_but_not_lie_inside() {
    let file = file(TEXT);
    let span = span_of(&file, "f(1, 2)");
    let mut changes = replacing(&file, "f(1, 2)", "y");
    for (offset, code) in [(span.end, ")"), (span.start, "g("), (span.start, "!")] {
        changes.insert(&file, offset, code);
    }
    assert_eq!(after_text(&changes), "a {\n  x = g(!y)\n}\n");
    changes.insert(&file, span.start + 1, "z");
    assert!(changes.apply().is_err());
    assert!(ChangeSet::default().merge(&changes).is_err());
}

#[test]
fn one_argument_cannot_have_two_values() {
    let file = file(TEXT);
    let [mut first, second] = ["1", "2"].map(|code| {
        let mut changes = ChangeSet::default();
        changes.add_argument(&file, block(&file), "y", code, None);
        changes
    });
    assert!(first.merge(&second).is_err());
}

#[test]
fn edits_to_two_versions_of_a_file_conflict() {
    let newer = replacing(&file(&format!("{TEXT}b {{}}\n")), "b", "c");
    assert!(replacing(&file(TEXT), "1", "3").merge(&newer).is_err());
}

#[test]
fn a_thousand_sets_merge_into_one() {
    let blocks = |value: &str| -> String {
        (0..1000).map(|number| format!("b{number} {{\n  x = {value}\n}}\n\n")).collect()
    };
    let file = file(&blocks("1"));
    let mut all = ChangeSet::default();
    for block in &file.body.blocks {
        let mut one = ChangeSet::default();
        one.replace(&file, block.body.attributes[0].value.span, "2");
        assert_eq!(one.apply().unwrap()[0].splice().1, "2");
        all.merge(&one).unwrap();
    }
    assert_eq!(after_text(&all), blocks("2"));
}
