use super::*;
use crate::edit::{LocalPlace, NewVariable};
use crate::workspace::{Fixture, Module};

const VARIABLE: &str =
    "variable \"n\" {\n  description = \"A $${b}\"\n  type        = any\n  default     = []\n}\n";

/// The name and new text of the one file that `edit` changes in the fixture's top module.
fn outcome(fixture: &Fixture, edit: impl Fn(&mut ChangeSet, &Module)) -> (String, String) {
    let workspace = fixture.load();
    let mut modules = workspace.groups.iter().flat_map(|group| group.tree.modules());
    let mut changes = ChangeSet::default();
    edit(&mut changes, modules.find(|module| module.dir == fixture.dir).unwrap());
    let [change] = &changes.apply().unwrap()[..] else { panic!("not one file") };
    (change.path.strip_prefix(&fixture.dir).unwrap().display().to_string(), change.after())
}

#[track_caller]
fn check_main(before: &str, edit: impl Fn(&mut ChangeSet, &Module), after: &str) {
    for form in FORMS {
        let fixture = Fixture::new(&[("main.tf", &form(before))]);
        assert_eq!(outcome(&fixture, &edit), ("main.tf".to_owned(), form(after)));
    }
}

fn add_variable(beside: Option<&str>) -> impl Fn(&mut ChangeSet, &Module) {
    move |changes, module| {
        let variable = NewVariable {
            name: "n".into(),
            description: "A ${b}".into(),
            type_code: "any".into(),
            default_code: "[]".into(),
            blocks: Vec::new(),
            beside: beside.map(str::to_owned),
        };
        changes.add_variable(module, variable);
    }
}

#[test]
fn a_variable_goes_beside_another_or_after_the_last() {
    let (a, b) = ("variable \"a\" {} # c\n", "variable \"b\" {}\n");
    check_main(&format!("{a}{b}"), add_variable(Some("a")), &format!("{a}\n{VARIABLE}\n{b}"));
    check_main(&format!("{a}{b}"), add_variable(None), &format!("{a}{b}\n{VARIABLE}"));
}

#[test]
fn a_first_variable_goes_below_the_header_and_the_setup() {
    let work = "# The thing.\nresource \"a\" \"b\" {}\n";
    check_main(work, add_variable(None), &format!("{VARIABLE}\n{work}"));
    for top in ["# About this file.\n\n", "terraform {}\nprovider \"a\" {}\n\n"] {
        check_main(
            &format!("{top}{work}"),
            add_variable(None),
            &format!("{top}{VARIABLE}\n{work}"),
        );
    }
    let work = "resource \"a\" \"b\" {}\n";
    for header in ["# Copyright\n", "/**\n * # Title\n */\n"] {
        let after = format!("{header}\n{VARIABLE}\n{work}");
        check_main(&format!("{header}{work}"), add_variable(None), &after);
    }
}

#[test]
fn a_variable_goes_only_where_people_write() {
    let (declared, work) = ("variable \"a\" {}\n", "resource \"a\" \"b\" {}\n");
    let json = r#"{"variable": {"a": {}}}"#;
    for (files, chosen) in [
        (&[("main.tf", declared), ("variables.tf", "")][..], "variables.tf"),
        (&[("main.tf", work), ("inputs.tf", declared)], "inputs.tf"),
        (&[("main.tf", work), ("variables.tofu", ""), ("variables.tf", "")], "variables.tofu"),
        (&[("main.tf", work), ("a_override.tf", declared)], "main.tf"),
        (&[("main.tf.json", json)], "variables.tf"),
        (&[("main.tf", work), ("variables.tf", "# DO NOT EDIT\n")], "main.tf"),
        (&[("variables.tf", "# DO NOT EDIT\n")], "variables_2.tf"),
    ] {
        let (name, text) = outcome(&Fixture::new(files), add_variable(None));
        assert_eq!(name, chosen);
        assert!(text.contains(VARIABLE), "{text}");
    }
}

#[cfg(unix)]
#[test]
fn a_variable_goes_through_a_link_only_to_be_beside_another() {
    let fixture =
        Fixture::new(&[("main.tf", "locals {}\n"), ("shared/inputs.tf", "variable \"a\" {}\n")]);
    std::os::unix::fs::symlink("shared/inputs.tf", fixture.dir.join("variables.tf")).unwrap();
    assert_eq!(outcome(&fixture, add_variable(None)).0, "main.tf");
    assert_eq!(outcome(&fixture, add_variable(Some("a"))).0, "shared/inputs.tf");
}

#[test]
fn a_new_file_is_written_like_the_others() {
    let append = |changes: &mut ChangeSet, module: &Module| {
        changes.add_moved_blocks(module, &["moved {\nto = a.b\n}".to_owned()]);
        changes.add_moved_blocks(module, &["moved {}".to_owned()]);
    };
    let fixture = Fixture::new(&[("main.tf", "locals {\r\n\ta = 1\r\n}")]);
    let text = "moved {\r\n\tto = a.b\r\n}\r\n\r\nmoved {}\r\n";
    assert_eq!(outcome(&fixture, append), ("moved.tf".to_owned(), text.to_owned()));
    assert_eq!(outcome(&Fixture::new(&[("main.tofu", "locals {}\n")]), append).0, "moved.tofu");
}

#[test]
fn blocks_go_after_another_and_at_the_end() {
    let edit = |changes: &mut ChangeSet, module: &Module| {
        let anchor = module.declaration("module", &["m"]).unwrap();
        let main = &module.files[0];
        changes.append_to_path(&main.path, Some(main), main, "last {}");
        changes.add_block_after(anchor, "after {}");
    };
    let (section, anchor) =
        ("a {}\n\n# Section\n\n", "/* One\n\n two */\n# three\nmodule \"m\" {}\n");
    let after = format!("{section}{anchor}\nafter {{}}\n\nlast {{}}\n");
    check_main(&format!("{section}{anchor}"), edit, &after);
}

#[test]
fn locals_above_a_block_share_one_block() {
    let edit = |changes: &mut ChangeSet, module: &Module| {
        let place = LocalPlace::Above(module.declaration("module", &["m"]).unwrap());
        changes.add_local(module, place, "a", "1", None);
        changes.add_local(module, place, "bb", "2", None);
        changes.add_local(module, place, "c", "3", Some("Why.\nd = 4"));
    };
    let locals = "locals {\n  a  = 1\n  bb = 2\n\n  # Why.\n  # d = 4\n  c = 3\n}\n";
    let call = "# The call.\nmodule \"m\" {}\n";
    check_main(call, edit, &format!("{locals}\n{call}"));
}

#[test]
fn locals_go_next_to_another() {
    let edit = |changes: &mut ChangeSet, module: &Module| {
        let x = module.local("x").unwrap();
        changes.add_local(module, LocalPlace::Before(x), "a", "1", None);
        changes.add_local(module, LocalPlace::After(x), "zz", "2", None);
    };
    let after = "locals {\n  a = 1\n  # About x.\n  x  = 0\n  zz = 2\n}\n";
    check_main("locals {\n  # About x.\n  x = 0\n}\n", edit, after);
    check_main("locals { x = 0 }\n", edit, "locals {\n  a  = 1\n  x  = 0\n  zz = 2\n}\n");
}

#[test]
fn a_comment_that_moves_to_a_local_is_not_repeated() {
    let edit = |changes: &mut ChangeSet, module: &Module| {
        let x = module.local("x").unwrap();
        changes.add_local(module, LocalPlace::Before(x), "a", x.location().text(), None);
        changes.replace(x.file, x.value().span, "local.a");
    };
    let after = "locals {\n  a = [\n    1, # c\n  ]\n\n  x = local.a\n}\n";
    check_main("locals {\n  x = [\n    1, # c\n  ]\n}\n", edit, after);
}

#[test]
fn one_local_cannot_have_two_values() {
    let workspace = Fixture::new(&[("main.tf", "locals {\n  x = 0\n}\n")]).load();
    let module = workspace.groups[0].tree.modules().next().unwrap();
    let x = module.local("x").unwrap();
    let mut changes = ChangeSet::default();
    changes.add_local(module, LocalPlace::Before(x), "a", "1", None);
    changes.add_local(module, LocalPlace::After(x), "a", "1", None);
    assert_eq!(after_text(&changes), "locals {\n  a = 1\n  x = 0\n}\n");
    changes.add_local(module, LocalPlace::After(x), "a", "2", None);
    assert!(changes.apply().is_err());
}
