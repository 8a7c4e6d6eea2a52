//! `tffix moved` with states, and `--prune`.

use serde_json::{Value, json};

use crate::moved::{findings, pets};
use crate::refactoring::{held_back, refactor};
use crate::support::Sandbox;

/// Each is the call that it is in, the name and the key of a `random_pet`, and its attributes.
fn state(instances: &[(&str, &str, Value, Value)]) -> String {
    let resource = |(module, name, key, attributes): &(&str, &str, Value, Value)| {
        let instances = [json!({ "index_key": key, "attributes": attributes })];
        json!({ "module": module, "mode": "managed", "type": "random_pet", "name": name, "instances": instances })
    };
    json!({ "version": 4, "resources": Vec::from_iter(instances.iter().map(resource)) }).to_string()
}

fn single<'a>(name: &'a str, prefix: &str) -> (&'a str, &'a str, Value, Value) {
    (
        "",
        name,
        Value::Null,
        json!({ "id": format!("{name}-fine-pet"), "prefix": prefix, "length": 2 }),
    )
}

fn deployed(code: &str, instances: &[(&str, &str, Value, Value)]) -> Sandbox {
    Sandbox::new(&[("main.tf", code), ("terraform.tfstate", &state(instances))])
}

#[test]
fn a_state_gives_the_moves_though_every_address_has_changed() {
    let code = pets(&[
        ("x", "prefix = \"two\""),
        ("y", "prefix = \"one\""),
        ("z", "prefix = random_pet.y.id"),
    ]);
    let tree = deployed(
        &code,
        &[single("a", "one"), single("b", "two"), single("c", "a-fine-pet"), single("d", "none")],
    );
    assert_eq!(findings(&tree, &["moved"]), ["a -> y", "b -> x", "c -> z", "destroyed d"]);
    tree.tffix(&["moved", "--check"]).exits(1);
    refactor(&tree, &["moved", "--state", "terraform.tfstate"]);
    tree.tffix(&["moved", "--check"]).exits(0);
    Sandbox::new(&[("main.tf", &code)])
        .tffix(&["moved"])
        .exits(2)
        .reports("no root here has a state");
}

#[test]
fn what_reads_an_instance_tells_it_from_its_like() {
    let (twins, stored) =
        ([("x", "prefix = \"p\""), ("y", "prefix = \"p\"")], [single("a", "p"), single("b", "p")]);
    assert_eq!(
        findings(&deployed(&pets(&twins), &stored), &["moved"]),
        ["undecided a", "undecided b"]
    );
    let code = pets(&twins) + &pets(&[("reader", "prefix = \"of-${random_pet.y.id}\"")]);
    let tree = deployed(&code, &[&stored[..], &[single("reader", "of-a-fine-pet")]].concat());
    assert_eq!(findings(&tree, &["moved"]), ["a -> y", "b -> x"]);
}

#[test]
fn a_value_that_it_lacks_makes_a_move_unsafe() {
    let tree = deployed(
        &("variable \"p\" {}\n".to_owned() + &pets(&[("b", "prefix = var.p\nlength = 2")])),
        &[single("a", "one")],
    );
    held_back(&tree, &["moved"], "tffix cannot tell its `prefix`. `--var-file FILE`");
    held_back(
        &deployed(&pets(&[("b", "")]), &[single("a", "one")]),
        &["moved"],
        "it has no `prefix`",
    );
}

#[test]
fn a_renamed_call_moves_whole() {
    let inner = |name| ("module.old", name, Value::Null, json!({ "prefix": "p" }));
    let tree = deployed("module \"new\" {\n  source = \"./m\"\n}\n", &[inner("a"), inner("b")]);
    tree.write("m/main.tf", pets(&[("a", "prefix = \"p\""), ("b", "prefix = \"p\"")]));
    assert_eq!(findings(&tree, &["moved"]), ["module.old -> module.new"]);
}

#[test]
fn keys_from_a_state_need_every_deployment_and_no_secret() {
    let code = pets(&[("a", "for_each = { x = \"one\" }\nprefix = each.value")]);
    let keyed = |key: &str| [("", "a", json!(key), json!({ "prefix": "one" }))];
    let tree = deployed(&code, &keyed("dev-id"));
    tree.write("terraform.tfstate.d/prod/terraform.tfstate", state(&keyed("prod-id")));
    held_back(&tree, &["moved"], "it has the workspace `prod`").reports("[[deployment]]");
    tree.write(
        "tffix.toml",
        "[[deployment]]\nroot = '.'\n\n[[deployment]]\nroot = '.'\nworkspace = 'prod'\n",
    );
    refactor(&tree, &["moved"]);
    assert_eq!(findings(&tree, &["moved"]), [""; 0]);

    let tree = deployed(&code, &keyed("-----BEGIN PRIVATE KEY-----"));
    let run = held_back(&tree, &["moved", "--format=json"], "An old key holds a secret");
    assert!(!(run.stdout + &run.stderr).contains("BEGIN"));
}

#[test]
fn prune_removes_what_every_deployment_has_applied() {
    let moved = |from: &str, to: &str| {
        format!(
            "# Once {from}.\nmoved {{\n  from = random_pet.{from}\n  to   = random_pet.{to}\n}}\n"
        )
    };
    let tree = deployed(&pets(&[("c", "prefix = \"p\"")]), &[single("c", "p")]);
    tree.write("moved.tf", moved("a", "b") + "\n" + &moved("b", "c"));
    tree.write("terraform.tfstate.d/prod/terraform.tfstate", state(&[single("b", "p")]));
    held_back(&tree, &["moved", "--prune"], "it has the workspace `prod`");

    tree.write(
        "tffix.toml",
        "[[deployment]]\nroot = '.'\n\n[[deployment]]\nroot = '.'\nworkspace = 'prod'\n",
    );
    tree.tffix(&["moved", "--prune", "--check"])
        .exits(1)
        .reports("has yet to apply 1 of the blocks");
    refactor(&tree, &["moved", "--prune"]);
    assert_eq!(tree.read("moved.tf"), moved("b", "c"));
    tree.write("terraform.tfstate.d/prod/terraform.tfstate", state(&[single("c", "p")]));
    refactor(&tree, &["moved", "--prune"]);
    assert!(!tree.path("moved.tf").exists());
}
