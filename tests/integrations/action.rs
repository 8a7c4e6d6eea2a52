//! The GitHub Action.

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
fn the_cache_key_follows_the_source() {
    let tree = Sandbox::new(&[("Cargo.toml", ""), ("Cargo.lock", ""), ("codemods/a", "")]);
    for text in ["one", "one", "two"] {
        tree.write("src/main.rs", text);
        run_step("source", &tree, &[("GITHUB_ACTION_PATH", "."), ("GITHUB_OUTPUT", "out")])
            .exits(0);
    }
    let output = tree.read("out");
    let keys: Vec<_> = output.lines().collect();
    assert!(keys[0] == keys[1] && keys[1] != keys[2], "{output}");
}

#[test]
fn the_check_annotates_writes_sarif_and_takes_inputs_as_text() {
    let tree = Sandbox::new(&[("my $(env)/main.tf", UNSAFE), ("library/main.tf", LATENT)]);
    let inputs = [("INPUT_PATHS", "my $(env)\nlibrary\n"), ("INPUT_SARIF_FILE", "out.sarif")];
    let run = run_step("check", &tree, &inputs).exits(1);
    assert!(run.stdout.starts_with("::error file=my $(env)/main.tf,line=4"), "{}", run.stdout);
    assert!(tree.read("out.sarif").contains("\"ruleId\": \"static-keys\""));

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
