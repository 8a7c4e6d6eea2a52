//! The text report.

use crate::fixtures::*;
use crate::support::{Run, Sandbox};

#[test]
fn a_held_back_fix_shows_its_line_diff_risk_and_flags() {
    let tree = one_file(UNSAFE);
    for args in [&[][..], &["--dry-run"]] {
        (tree.tffix(args).exits(0))
            .reports("error[static-keys]: ")
            .reports("--> main.tf:4:14")
            .reports("4 |   for_each = toset([null_resource.a.id])")
            .reports("= unsafe fix, held back: ")
            .reports("= risk: ")
            .reports("--state")
            .reports("`--unsafe-fixes`")
            .reports("-  for_each = toset([null_resource.a.id])")
            .reports("static-keys  1 held back as unsafe");
        assert_eq!(tree.read("main.tf"), UNSAFE);
    }
}

#[test]
fn an_accepted_diff_is_shown_once() {
    let tree = safe_roots(&[""]);
    let preview = tree.tffix(&["--dry-run"]).exits(0).reports("module-depends-on  1 fixable");
    assert_eq!((preview.stderr + &preview.stdout).matches("+++ b/main.tf").count(), 1);
    let write = tree.tffix(&[]).exits(0).reports("safe fix, applied").reports("Wrote 1 fix to");
    assert_eq!((write.stderr + &write.stdout).matches("+++ b/main.tf").count(), 1);
}

#[test]
fn findings_that_share_a_fix_show_it_once() {
    let tree = safe_roots(&[""]);
    let (_, resource) = CHILD.split_once("\n\n").unwrap();
    tree.write("child/more.tf", resource.replace("each", "other"));
    let run = tree
        .tffix(&["--check"])
        .exits(1)
        .reports("`module.child.null_resource.other` at child/more.tf:2:11");
    assert_eq!(run.stderr.matches("+++ b/main.tf").count(), 1);
}

#[test]
fn the_trace_crosses_files() {
    let run = safe_roots(&[""]).tffix(&["--check"]).exits(1).reports("= why: ");
    assert!(run.stderr.contains(" main.tf:5:"), "{}", run.stderr);
}

#[test]
fn with_no_fix_it_gives_a_quoted_command() {
    let tree = Sandbox::new(&[("my env/main.tf", UNFIXABLE)]);
    tree.tffix(&[]).reports("terraform -chdir='my env' apply -target=random_integer.size\n");
    tffix_in(&tree, "my env", &[]).reports(" terraform apply -target=random_integer.size\n");
}

#[test]
fn latent_findings_are_one_line_unless_asked_for() {
    let tree = one_file(LATENT);
    let quiet = tree.tffix(&[]).exits(0).reports("1 latent finding").reports("--preventive");
    assert!(!quiet.stderr.contains("main.tf"), "{}", quiet.stderr);
    tree.tffix(&["--preventive", "--dry-run"]).exits(0).reports("--> main.tf:6:14");
}

#[test]
fn calls_that_were_not_followed_are_counted() {
    let tree = one_file("module \"vpc\" {\n  source = \"acme/vpc/aws\"\n}\n");
    tree.tffix(&[]).exits(0).reports("1 module call not followed").reports("`terraform get`");
}

#[test]
#[cfg(unix)]
fn control_characters_do_not_reach_the_terminal() {
    let text =
        UNSAFE.replace("id])", "id]) # \x1b[2J \u{9b}0m \x07 \u{202e}").replace('\n', "\r\n");
    let tree = Sandbox::new(&[("\x1b[1m/main.tf", &text), ("bad\x1b/main.tf", "\x1b")]);
    let run = tree.tffix(&[]).exits(2).reports("␛[2J");
    let is_obeyed = |c: char| c.is_control() && c != '\n' || c == '\u{202e}';
    assert!(!run.stderr.contains(is_obeyed), "{:?}", run.stderr);
}

#[test]
fn colour_marks_changed_words_and_spares_a_piped_patch() {
    let tree = one_file(UNSAFE);
    let args = ["--dry-run", "--unsafe-fixes"];
    let forced = tree.tffix(&[&args[..], &["--color=always"]].concat());
    assert!(forced.stdout.contains("\x1b[7m") && forced.stderr.contains('\x1b'));

    let mut command = tree.tffix_command();
    command.args(args).env("CLICOLOR_FORCE", "1");
    assert!(!Run::of(&mut command, "").stderr.contains('\x1b'), "NO_COLOR is set");
    let piped = Run::of(command.env_remove("NO_COLOR"), "");
    assert!(piped.stderr.contains('\x1b') && !piped.stdout.contains('\x1b'));
}

#[test]
fn output_does_not_depend_on_the_threads() {
    let tree = safe_roots(&["a/", "b/", "c/", "d/", "e/", "f/"]);
    tree.write("g/main.tf", UNSAFE);
    for format in ["text", "json", "sarif", "github", "markdown"] {
        let [one, many] = ["1", "8"].map(|threads| {
            let mut command = tree.tffix_command();
            command.args(["--dry-run", "--format", format]).env("RAYON_NUM_THREADS", threads);
            Run::of(&mut command, "").exits(0)
        });
        assert_eq!((one.stdout, one.stderr), (many.stdout, many.stderr));
    }
}
