//! A change of addresses is safe only where every deployment is covered.

use super::*;
use crate::engine::Basis;
use crate::workspace::{DeploymentId, Listed, Version};

const CALLER: &str = "module \"m\" { source = \"../m\" }\n";

fn in_workspaces(files: &[(&str, &str)], workspaces: &[(&str, bool)]) -> Run {
    run_with(files, |request, _| {
        for &(name, is_new) in workspaces {
            let id = DeploymentId {
                workspace: Some(name.to_owned()),
                ..DeploymentId::of_root(&request.base)
            };
            request.deployments.push(Listed { id, is_new });
        }
    })
}

fn two_workspaces(code: &str, [dev, prod]: [&str; 2]) -> Run {
    let states = [
        ("terraform.tfstate.d/dev/terraform.tfstate", dev),
        ("terraform.tfstate.d/prod/terraform.tfstate", prod),
    ];
    in_workspaces(
        &[("main.tf", code), states[0], states[1]],
        &[("dev", false), ("prod", false), ("next", true)],
    )
}

#[test]
fn deployments_share_one_chain_of_moves() {
    let run = two_workspaces(REKEYED, [&rekeyed_state("", "1"), &rekeyed_state("", "2")]);
    let chain = r#"moved { from = a.user["1"] to = a.user["2"] } moved { from = a.user["2"] to = a.user["source"] }"#;
    assert!(run.written().ends_with(chain), "{}", run.written());
    let bases: Vec<_> = run.fix().deployments.iter().map(|it| &it.basis).collect();
    assert!(matches!(bases[..], [Basis::State(_), Basis::State(_), Basis::New]));
}

#[test]
fn each_deployment_needs_a_state_of_its_own() {
    let dev = rekeyed_state("", "1");
    two_workspaces(REKEYED, [&dev, ""]).is_held_back("exist only in state");
    two_workspaces(REKEYED, [&dev, &dev]).is_held_back("the same state");
}

#[test]
fn an_old_key_cannot_mean_two_things() {
    let code = REKEYED.replace("[a.source.id]", "[a.source.id, a.other.id]")
        + "resource \"a\" \"other\" {}\n";
    let with = |source: &str, other: &str| {
        let user = |id: &str| ("", "user", json!(id), json!({"value": id}));
        let with_id = |name, id| ("", name, Value::Null, json!({"id": id}));
        state(&[with_id("source", source), with_id("other", other), user(source), user(other)])
    };
    assert!(
        two_workspaces(&code, [&with("1", "2"), &with("2", "3")])
            .notes()
            .contains("cannot serve them all")
    );
}

#[test]
fn a_fault_in_one_deployment_is_an_error() {
    let code = REKEYED.replace(
        "toset([a.source.id])",
        "toset(terraform.workspace == \"prod\" ? [a.source.id] : [])",
    );
    let levels = |workspaces: &[(&str, bool)]| {
        let findings = in_workspaces(&[("main.tf", &code)], workspaces).outcome.findings;
        Vec::from_iter(
            findings.iter().map(|it| it.level).filter(|it| *it > crate::engine::Level::Latent),
        )
    };
    assert_eq!(levels(&[("dev", true)]), []);
    assert_eq!(levels(&[("dev", true), ("prod", true)]), [crate::engine::Level::Error]);
}

#[test]
fn every_root_that_could_reach_the_block_counts() {
    let deployed = rekeyed_state("module.m", "1");
    let with = |other: &[(&str, &str)]| {
        let files =
            [("m/main.tf", REKEYED), ("one/main.tf", CALLER), ("one/terraform.tfstate", &deployed)];
        run_with(&[&files, other].concat(), |request, _| request.excludes.push("legacy/".into()))
    };
    assert!(with(&[]).written().contains("from = module.m.a.user[\"1\"]"));
    let (own_state, empty) = (rekeyed_state("module.m", "2"), state(&[]));
    let unit = |more: &str| format!("terraform {{\nsource = \"../m\"\n{more}\n}}\n");
    let extra = unit("extra_arguments \"v\" {\nrequired_var_files = [\"../x\"]\n}");
    for (other, because) in [
        (
            vec![("two/main.tf", "module \"m\" {\nsource = \"../m\"\ncount = 0\n}")],
            "exist only in state",
        ),
        (vec![("legacy/main.tf", CALLER), ("legacy/terraform.tfstate", &own_state)], "excluded"),
        (
            vec![("two/terragrunt.hcl.json", r#"{"terraform": {"source": "../m"}}"#)],
            "exist only in state",
        ),
        (
            vec![(
                "two/terragrunt.hcl",
                "terraform {\nsource = \"${include.root.locals.base}//m\"\n}",
            )],
            "cannot read",
        ),
        (
            vec![("two/terragrunt.hcl", &extra), ("two/terraform.tfstate", &empty)],
            "besides its `inputs`",
        ),
        (vec![("examples/main.tf", CALLER), ("examples/terraform.tfstate", &empty)], "library"),
    ] {
        with(&other).is_held_back(because);
    }
}

#[test]
fn a_caller_that_keeps_its_keys_needs_no_state() {
    let module = "variable \"ids\" { default = [] }\nresource \"a\" \"user\" {\n  for_each = toset(var.ids)\n}\n";
    let call = |ids: &str| {
        format!(
            "resource \"a\" \"source\" {{}}\nmodule \"m\" {{\n  source = \"../m\"\n  ids = [{ids}]\n}}\n"
        )
    };
    let deployed = state(&[
        ("", "source", Value::Null, json!({"id": "1"})),
        ("module.m", "user", json!("1"), json!({})),
    ]);
    let run = run(&[
        ("m/main.tf", module),
        ("one/main.tf", &call("a.source.id")),
        ("one/terraform.tfstate", &deployed),
        ("two/main.tf", &call("\"known\"")),
        ("m/examples/main.tf", "module \"m\" { source = \"..\" }"),
    ]);
    assert!(run.written().contains("ids_by_key"));
    assert!(matches!(&run.fix().deployments[..], [only] if only.id.root.ends_with("one")));
}

#[test]
fn a_state_that_does_not_fit_is_noticed() {
    let code = format!(
        "variable \"env\" {{ default = \"dev\" }}\n{}",
        REKEYED.replace("{}", "{ name = \"${var.env}-x\" }")
    );
    let with = |instances: &[(&str, &str, Value, Value)]| {
        run(&[("main.tf", &code), ("terraform.tfstate", &state(instances))])
    };
    let source = |name: &str| ("", "source", Value::Null, json!({"id": "1", "name": name}));
    let user = |id: &str| ("", "user", json!(id), json!({"value": id}));
    assert!(with(&[source("DEV-x"), user("1")]).fix().is_safe());
    assert!(with(&[source("dev-x")]).fix().is_safe());
    with(&[source("prod-x"), user("1")]).is_held_back("by its value of `a.source.name`");
    with(&[source("dev-x"), user("1"), user("2")]).is_held_back("does not make");
    with(&[source("dev-x"), ("", "stranger", Value::Null, json!({}))])
        .is_held_back("another root's");
}

#[test]
fn a_move_into_a_remote_module_needs_terraform_1_3() {
    let root = "resource \"a\" \"source\" {}\nmodule \"m\" {\n  source = \"acme/m/a\"\n  ids = toset([a.source.id])\n}\n";
    let manifest = r#"{"Modules": [{"Key": "m", "Source": "registry.terraform.io/acme/m/a", "Dir": ".terraform/modules/m"}]}"#;
    let deployed = state(&[
        ("", "source", Value::Null, json!({"id": "1"})),
        ("module.m", "user", json!("1"), json!({})),
    ]);
    let files = [
        ("main.tf", root),
        (".terraform/modules/modules.json", manifest),
        (
            ".terraform/modules/m/main.tf",
            "variable \"ids\" {}\nresource \"a\" \"user\" { for_each = var.ids }",
        ),
        ("terraform.tfstate", &deployed),
    ];
    let with = |minor| {
        run_with(&files, |request, _| request.terraform_version = Some(Version::new(1, minor, 0)))
    };
    assert!(with(3).written().contains("from = module.m.a.user[\"1\"]"));
    with(2).is_held_back("needs Terraform 1.3");
}

#[test]
fn a_key_is_secret_by_where_it_came_from() {
    let with = |key: &str, stored: &str| {
        let code = format!(
            "resource \"a\" \"db\" {{}}\nresource \"a\" \"copy\" {{ text = md5(nonsensitive(a.db.password)) }}\n\
             resource \"a\" \"user\" {{\n  for_each = toset([\"${{a.db.id}}-${{{key}}}\"])\n}}\n"
        );
        let db = ("", "db", Value::Null, json!({"id": "1", "password": "a/b c", "zone": "z"}));
        let copy = ("", "copy", Value::Null, json!({"text": "hash"}));
        let deployed = state(&[db, copy, ("", "user", json!(format!("1-{stored}")), json!({}))]);
        let run = run(&[
            ("main.tf", &code.replace("\"user\" {", "\"user\" {\n  depends_on = [a.copy]")),
            ("terraform.tfstate", &deployed),
        ]);
        (run.fix().moves.len(), run.fix().secret_moves.len())
    };
    assert_eq!(with("a.db.zone", "z"), (1, 0));
    assert_eq!(with("urlencode(nonsensitive(a.db.password))", "a%2Fb+c"), (0, 1));
    assert_eq!(with("strrev(upper(nonsensitive(a.db.password)))", "C B/A"), (0, 1));
    assert_eq!(with("upper(a.copy.text)", "HASH"), (0, 1));
}
