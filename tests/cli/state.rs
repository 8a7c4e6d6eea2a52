//! `--state`, and moves with secret keys.

use crate::fixtures::*;
use crate::support::{Run, Sandbox};

fn all_text(tree: &Sandbox, folder: &str) -> String {
    let files = tree.files().into_iter();
    let files = files.filter(|(name, _)| name.starts_with(folder) && name.ends_with(".tf"));
    files.map(|(_, bytes)| String::from_utf8(bytes).unwrap()).collect()
}

#[test]
fn state_from_a_file_or_stdin_makes_the_fix_safe() {
    for (flag, stdin) in [("pulled.json", ""), ("a=b.json", ""), ("-", STATE), (".=-", STATE)] {
        let tree =
            Sandbox::new(&[("main.tf", UNSAFE), ("pulled.json", STATE), ("a=b.json", STATE)]);
        Run::of(tree.tffix_command().args(["--state", flag]), stdin).exits(0).reports("1 fixed");
        assert!(all_text(&tree, "").contains("null_resource.b[\"111\"]"), "{flag}");
        assert_eq!(tree.read("pulled.json"), STATE);
    }
}

#[test]
fn each_root_gets_its_own_state() {
    let tree = Sandbox::new(&[
        ("dev/main.tf", UNSAFE),
        ("prod/main.tf", UNSAFE),
        ("dev.json", STATE),
        ("prod.json", &STATE.replace("111", "999")),
        ("tffix.toml", "[state]\ndev = 'dev.json'\nprod = 'not-pulled.json'"),
    ]);
    tree.tffix(&["--dry-run", "dev"]).exits(0).reports("1 fixable");
    tree.tffix(&[]).exits(2).reports("not-pulled.json: ");
    tree.tffix(&["--state=prod=prod.json"]).exits(0);
    assert!(all_text(&tree, "dev").contains("[\"111\"]"));
    assert!(all_text(&tree, "prod").contains("[\"999\"]"));
}

#[test]
fn a_bad_state_stops_every_edit() {
    let tree = safe_roots(&["safe/"]);
    tree.write("keys/main.tf", UNSAFE);
    tree.write("good.json", STATE);
    tree.write("cut.json", &STATE[..200]);
    tree.write("other.json", STATE.replace("null_resource", "aws_vpc"));
    let before = tree.files();
    let mistakes: [(&[&str], &str); 6] = [
        (&["--state=keys=cut.json"], "cut.json"),
        (&["--state=keys=other.json"], "other.json"),
        (&["--state=keys=gone.json"], "gone.json"),
        (&["--state=safe/child=good.json"], "safe/child is not a root"),
        (&["--state=keys=good.json", "--state=keys=cut.json"], "already has a state"),
        (&["--state=keys=-", "--state=safe=-"], "only one state"),
    ];
    for (args, message) in mistakes {
        tree.tffix(&[args, &["--unsafe-fixes"]].concat()).exits(2).reports(message);
        assert_eq!(tree.files(), before, "{args:?}");
    }
}

#[test]
#[cfg(unix)]
fn a_secret_key_goes_only_to_a_private_script() {
    use std::os::unix::fs::PermissionsExt;

    let secret = "hunter2's $ecret";
    let text =
        UNSAFE.replace("null_resource\" \"a\" {}", "random_password\" \"a\" {\n  length = 16\n}");
    let tree =
        one_file(&text.replace("null_resource.a.id", "nonsensitive(random_password.a.result)"));
    let state =
        STATE.replacen("null_resource", "random_password", 1).replacen("\"id\"", "\"result\"", 1);
    let outside = Sandbox::new(&[("state.json", &state.replace("111", secret))]);
    let run = |args: &[&str]| {
        let mut command = tree.tffix_command();
        command
            .args(args)
            .arg("--state")
            .arg(outside.path("state.json"))
            .env("TFFIX_LOG", "debug")
            .env("TMPDIR", &outside.dir);
        let run = Run::of(command.arg("--unsafe-fixes"), "").exits(0);
        assert!(!format!("{run:?}").contains("hunter2"), "{run:?}");
        run
    };
    for format in ["text", "json", "sarif", "github", "markdown"] {
        run(&["--dry-run", "--format", format]);
    }
    assert_eq!(outside.files().len(), 1, "a preview writes no script");

    let written = run(&[]);
    assert!(!all_text(&tree, "").contains("hunter2"));
    let script = outside.files().into_keys().find(|name| name.ends_with(".sh")).unwrap();
    written.reports(&script);
    assert_eq!(outside.path(&script).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let words = shlex::split(outside.read(&script).lines().last().unwrap()).unwrap();
    assert_eq!(words[1], format!("-chdir={}", tree.dir.display()));
    assert_eq!(words[2..5], ["state", "mv", &format!("null_resource.b[\"{secret}\"]")]);
}

#[test]
fn a_state_in_utf_16_is_refused_by_that_name() {
    let text = r#"{"version": 4, "resources": []}"#;
    let tree = Sandbox::new(&[("main.tf", "resource \"terraform_data\" \"a\" {}\n")]);
    for start in ["", "\u{feff}"] {
        for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
            let units = start.encode_utf16().chain(text.encode_utf16());
            tree.write("state.json", Vec::from_iter(units.flat_map(bytes_of)));
            tree.tffix(&["--state=state.json"])
                .exits(2)
                .reports("state.json: the state is in UTF-16");
        }
    }
}
