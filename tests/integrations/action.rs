//! The GitHub Action, and the releases that it downloads.

use yaml_rust2::YamlLoader;

use crate::fixtures::*;
use crate::support::{Run, Sandbox};

const ACTION: &str = include_str!("../../action.yml");

fn actionlint(workflow: &str) -> Run {
    let tree = Sandbox::new(&[("action.yml", ACTION), (".github/workflows/test.yml", workflow)]);
    tree.init_git();
    // Without it, actionlint would silently leave the scripts out.
    Run::of(tree.command("shellcheck").arg("--version"), "").exits(0);
    Run::of(&mut tree.command("actionlint"), "")
}

#[test]
fn the_documented_workflow_passes_actionlint() {
    let workflow = crate::documented_yaml("## GitHub Actions").replace("OWNER/tffix@REF", "./");
    actionlint(&workflow).exits(0);
    actionlint(&workflow.replace("changed-since", "no-such-input")).exits(1);
}

/// actionlint reads only the metadata of an action, so its steps are lent to a workflow.
#[test]
fn the_steps_pass_actionlint() {
    let action = YamlLoader::load_from_str(ACTION).unwrap().remove(0);
    let names = action["inputs"].as_hash().unwrap().keys().map(|name| name.as_str().unwrap());
    let inputs: String = names.map(|name| format!("      {name}: {{ type: string }}\n")).collect();
    let (_, steps) = ACTION.split_once("  steps:\n").unwrap();
    let job = "jobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n";
    actionlint(&format!("on:\n  workflow_call:\n    inputs:\n{inputs}{job}{steps}")).exits(0);
}

/// Runs a step's script as the runner would, with the built binary in place.
fn run_step(id: &str, tree: &Sandbox, variables: &[(&str, &str)]) -> Run {
    let action = YamlLoader::load_from_str(ACTION).unwrap().remove(0);
    let mut steps = action["runs"]["steps"].as_vec().unwrap().iter();
    let script = steps.find(|step| step["id"].as_str() == Some(id)).unwrap()["run"].as_str();
    let runner = Sandbox::new(&[]);
    runner.symlink("tffix/bin/tffix", env!("CARGO_BIN_EXE_tffix"));
    let mut bash = tree.command("bash");
    bash.args(["-eo", "pipefail", "-c", script.unwrap()]).env("RUNNER_TEMP", &runner.dir);
    Run::of(bash.envs(variables.iter().copied()), "")
}

#[test]
fn the_release_workflow_and_the_bots_pass_actionlint() {
    actionlint(include_str!("../../.github/workflows/release.yml")).exits(0);
    actionlint(crate::yaml_after(include_str!("../../docs/bot-setup.md"), "## GitHub")).exits(0);
    let scripts = SCRIPTS.map(|it| format!("{}/{it}", env!("CARGO_MANIFEST_DIR")));
    Run::of(Sandbox::new(&[]).command("shellcheck").args(scripts), "").exits(0);
}

const SCRIPTS: [&str; 3] =
    ["scripts/source-hash", "scripts/pack-release", "scripts/download-release"];

/// A revision of the project, as a runner unpacks it.
fn revision() -> Sandbox {
    let empty = ["Cargo.lock", "build.rs", "codemods/a", "src/main.rs", "LICENSE-MIT"];
    let tree = Sandbox::new(&empty.map(|name| (name, "")));
    tree.write("Cargo.toml", "[package]\nversion = \"1.2.3\"\n");
    for name in SCRIPTS {
        tree.write(name, std::fs::read(format!("{}/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap());
    }
    tree
}

fn source_hash(tree: &Sandbox) -> String {
    tree.write("out", "");
    run_step("source", tree, &[("GITHUB_ACTION_PATH", "."), ("GITHUB_OUTPUT", "out")]).exits(0);
    tree.read("out").trim().strip_prefix("hash=").unwrap().to_owned()
}

#[test]
fn the_cache_key_follows_the_source() {
    let tree = revision();
    let keys =
        [("README.md", "one"), ("README.md", "two"), ("src/main.rs", "two")].map(|(name, text)| {
            tree.write(name, text);
            source_hash(&tree)
        });
    assert!(keys[0] == keys[1] && keys[1] != keys[2], "{keys:?}");
}

#[test]
fn a_released_binary_is_used_only_for_its_own_source() {
    let (tree, server) = (revision(), Sandbox::new(&[]));
    let release = server.path("acme/tffix/releases/download/v1.2.3");
    let target = "x86_64-unknown-linux-musl";
    let pack = [SCRIPTS[1], target, env!("CARGO_BIN_EXE_tffix"), release.to_str().unwrap()];
    Run::of(tree.command("bash").args(pack), "").exits(0);
    let is_used = |system: &str| {
        let (url, hash) = (format!("file://{}", server.dir.display()), source_hash(&tree));
        let runner = Sandbox::new(&[("out", "")]);
        let (folder, out) = (runner.dir.to_str().unwrap(), runner.path("out"));
        let variables = [
            ("GITHUB_ACTION_PATH", "."),
            ("GITHUB_OUTPUT", out.to_str().unwrap()),
            ("GITHUB_SERVER_URL", &url),
            ("ACTION_REPOSITORY", "acme/tffix"),
            ("SOURCE_HASH", &hash),
            ("RUNNER_OS", system),
            ("RUNNER_ARCH", "X64"),
            ("RUNNER_TEMP", folder),
        ];
        run_step("release", &tree, &variables).exits(0);
        let binary = runner.path("tffix/bin/tffix");
        assert_eq!(runner.read("out") == "found=true\n", binary.exists());
        binary.exists()
            && Run::of(runner.command(binary).arg("list"), "")
                .exits(0)
                .stdout
                .contains("static-keys")
    };
    assert!(is_used("Linux"));
    assert!(!is_used("macOS"));
    tree.write("src/main.rs", "// A later commit.\n");
    assert!(!is_used("Linux"));
    tree.write("src/main.rs", "");
    std::fs::write(release.join(format!("tffix-{target}.tar.gz.sha256")), "00 *tffix").unwrap();
    assert!(!is_used("Linux"));
}

#[test]
fn the_check_annotates_writes_sarif_and_a_summary_and_takes_inputs_as_text() {
    let tree = Sandbox::new(&[("my $(env)/main.tf", UNSAFE), ("library/main.tf", LATENT)]);
    let inputs = [
        ("INPUT_PATHS", "my $(env)\nlibrary\n"),
        ("INPUT_SARIF_FILE", "out.sarif"),
        ("GITHUB_STEP_SUMMARY", "summary.md"),
    ];
    let run = run_step("check", &tree, &inputs).exits(1);
    assert!(run.stdout.starts_with("::error file=my $(env)/main.tf,line=4"), "{}", run.stdout);
    assert!(tree.read("out.sarif").contains("\"ruleId\": \"static-keys\""));
    assert!(tree.read("summary.md").contains("### Errors\n\n- `my $(env)/main.tf:4:14`"));

    let library = [("INPUT_PATHS", "."), ("INPUT_ARGS", "--exclude=my *")];
    run_step("check", &tree, &library).exits(0);
    run_step("check", &tree, &[library[0], library[1], ("INPUT_FAIL_ON", "latent")]).exits(1);
}

#[test]
fn a_missing_move_fails_and_its_block_is_printed() {
    let tree = Sandbox::new(&[("my $(env)/main.tf", "resource \"terraform_data\" \"old\" {}\n")]);
    tree.init_git();
    let inputs = [("INPUT_PATHS", "my $(env)\n"), ("INPUT_MOVED_FROM", "HEAD")];
    run_step("moved", &tree, &inputs).exits(0);

    tree.write("my $(env)/main.tf", "resource \"terraform_data\" \"new\" {}\n");
    let run = run_step("moved", &tree, &inputs).exits(1);
    assert!(run.stdout.contains("+  from = terraform_data.old"), "{}", run.stdout);
}
