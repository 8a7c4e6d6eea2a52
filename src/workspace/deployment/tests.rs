use serde_json::json;

use super::*;
use crate::workspace::{Fixture, Request, Workspace};

const S3: &str = "terraform {\nbackend \"s3\" {\nbucket = \"b\"\nkey = \"k\"\n}\n}\n";
const VARIABLE: &str = "variable \"env\" { default = \"dev\" }\n";

fn backend(block: &str) -> String {
    format!("terraform {{\n{block}\n}}\n")
}

fn state(addresses: &[&str]) -> String {
    let resource = |text: &&str| {
        let (module, own) = text.rsplit_once(' ').unwrap_or(("", text));
        let (name, key) = own.split_once('=').unwrap_or((own, "null"));
        let key: serde_json::Value = key.parse().unwrap();
        json!({"module": module, "mode": "managed", "type": "a", "name": name, "instances": [{"index_key": key, "attributes": {}}]})
    };
    json!({"version": 4, "resources": Vec::from_iter(addresses.iter().map(resource))}).to_string()
}

/// Why the root in `app/` may have other deployments, and the guesses at them.
fn unlisted_with(
    files: &[(&str, &str)],
    change: impl Fn(&mut Request, &Path),
) -> Option<(String, Vec<String>)> {
    let fixture = Fixture::new(files);
    let (mut request, dir) = (fixture.request(), fixture.dir.join("app"));
    change(&mut request, &dir);
    let workspace = Workspace::load(&request, crate::eval::read_unit);
    assert_eq!(workspace.problems, []);
    let own = |group: &'_ crate::workspace::Group| {
        group.deployments.iter().position(|it| it.root.dir == dir)
    };
    let (group, place) = workspace.groups.iter().find_map(|it| Some((it, own(it)?))).unwrap();
    let unlisted = group.deployments[place].unlisted(&group.tree)?;
    let name = |path: &Path| path.strip_prefix(&fixture.dir).unwrap().display().to_string();
    let guess = |id: &DeploymentId| {
        let configs = id.backend_config.iter().map(|it| name(it.to_string().as_ref()));
        let files = id.var_files.iter().map(|it| name(it)).chain(configs);
        Vec::from_iter([id.workspace_name().to_owned()].into_iter().chain(files)).join(" ")
    };
    Some((unlisted.reason.clone(), unlisted.guesses.iter().map(guess).collect()))
}

fn reason(files: &[(&str, &str)]) -> String {
    unlisted_with(files, |_, _| {}).map(|(reason, _)| reason).unwrap_or_default()
}

#[test]
fn a_backend_that_names_its_state_is_one_deployment() {
    let cloud = backend("cloud {\norganization = \"o\"\nworkspaces { name = \"w\" }\n}");
    for code in [S3, VARIABLE, &cloud, &backend("backend \"local\" { path = \"x\" }")] {
        assert_eq!(
            reason(&[("app/main.tf", code), ("app/terraform.tfvars", "env = 1")]),
            "",
            "{code}"
        );
    }
    let json = r#"{"terraform": {"backend": {"remote": {"organization": "o", "workspaces": {"name": "w"}}}}}"#;
    assert_eq!(reason(&[("app/main.tf.json", json)]), "");
}

#[test]
fn a_backend_that_leaves_a_choice_may_have_more() {
    for (block, sign) in [
        ("backend \"s3\" { bucket = \"b\" }", "`key`"),
        ("backend \"s3\" {\nbucket = \"b\"\nkey = \"${var.env}/k\"\n}", "`key`"),
        (
            "backend \"s3\" {\nbucket = \"b\"\nkey = \"k\"\nworkspace_key_prefix = \"w\"\n}",
            "workspace_key_prefix",
        ),
        ("backend \"gcs\" { bucket = \"b\" }", "`prefix`"),
        ("backend \"local\" {}", "`path`"),
        ("backend \"local\" { path = var.env }", "`path`"),
        ("backend \"novel\" { key = \"k\" }", "`novel`"),
        ("cloud {\norganization = \"o\"\nworkspaces { tags = [\"t\"] }\n}", "tags"),
        ("backend \"remote\" {\norganization = \"o\"\nworkspaces { prefix = \"p\" }\n}", "prefix"),
    ] {
        assert!(reason(&[("app/main.tf", &backend(block))]).contains(sign), "{block}");
    }
}

#[test]
fn other_files_show_other_deployments() {
    let elsewhere = backend("backend \"local\" { workspace_dir = \"../states\" }");
    let initialised = r#"{"backend": {"config": {"bucket": "b", "key": "other"}}}"#;
    let call = |source: &str| format!("module \"m\" {{ source = \"{source}\" }}");
    for (files, sign) in [
        (vec![("app/main.tf", S3), ("app/.terraform/environment", "blue")], "`blue`"),
        (
            vec![("app/main.tf", S3), ("app/.terraform/terraform.tfstate", initialised)],
            "from `init`",
        ),
        (vec![("app/main.tf", S3), ("app/prod.tfbackend", "")], "prod.tfbackend"),
        (
            vec![("app/main.tf", ""), ("app/terraform.tfstate.d/blue/terraform.tfstate", "")],
            "`blue`",
        ),
        (vec![("app/main.tf", &elsewhere), ("states/blue/terraform.tfstate", "")], "`blue`"),
        (
            vec![("app/main.tf", VARIABLE), ("app/envs/eu/prod.tfvars.json", "{}")],
            "prod.tfvars.json",
        ),
        (vec![("app/main.tf", VARIABLE), ("envs/prod.tfvars", "env = 1")], "envs/prod.tfvars"),
        (
            vec![
                ("app/main.tf", &call("../m")),
                ("m/main.tf", "locals { a = \"${terraform.workspace}-x\" }"),
            ],
            "it reads",
        ),
        (vec![("app/main.tf", &call("acme/far/aws"))], "not downloaded"),
        (
            vec![
                ("app/main.tf", ""),
                ("app/terragrunt.hcl", "inputs = { env = get_env(\"ENV\") }"),
            ],
            "`get_env`",
        ),
        (
            vec![("app/main.tf", "variable \"id\" {}"), ("app/terraform.tfstate", &state(&[]))],
            "library",
        ),
    ] {
        assert!(reason(&files).contains(sign), "{files:?}");
    }
    let others = [
        ("app/main.tf", VARIABLE),
        ("envs/db.tfvars", "size = 1"),
        ("app/tests/a.tfvars", "env = 1"),
    ];
    assert_eq!(reason(&others), "");
}

#[test]
fn files_and_workspaces_of_one_name_are_guessed_to_go_together() {
    let files = [
        ("app/main.tf", VARIABLE),
        ("app/envs/dev.tfvars", ""),
        ("app/envs/prod.tfvars", ""),
        ("app/envs/prod.s3.tfbackend", ""),
        ("app/terraform.tfstate.d/dev/terraform.tfstate", ""),
        ("app/terraform.tfstate.d/spare/terraform.tfstate", ""),
    ];
    let passed =
        |request: &mut Request, dir: &Path| request.var_files.push(dir.join("envs/dev.tfvars"));
    let expected = [
        "dev app/envs/dev.tfvars",
        "default app/envs/prod.tfvars app/envs/prod.s3.tfbackend",
        "spare",
    ];
    assert_eq!(unlisted_with(&files, passed).unwrap().1, expected);
}

#[test]
fn a_list_must_leave_out_no_var_file_and_no_workspace() {
    let list = |request: &mut Request, dir: &Path| {
        let (workspace, var_files) = (Some("dev".to_owned()), vec![dir.join("dev.tfvars")]);
        let id = DeploymentId { workspace, var_files, ..DeploymentId::of_root(dir) };
        request.deployments.push(Listed { id, is_new: true });
    };
    let guesses = |extra: (&str, &str)| {
        let files = [
            ("app/main.tf", "resource \"a\" \"x\" { n = terraform.workspace }"),
            ("app/dev.tfvars", ""),
            extra,
        ];
        unlisted_with(&files, list).map(|(_, guesses)| guesses).unwrap_or_default()
    };
    assert_eq!(guesses(("app/terraform.tfstate", &state(&[]))), [""; 0]);
    assert_eq!(guesses(("app/terraform.tfstate", &state(&["x"]))), ["default"]);
    assert_eq!(guesses(("app/prod.tfvars", "")), ["default app/prod.tfvars"]);
    assert_eq!(guesses(("app/terraform.tfstate.d/prod/terraform.tfstate", "")), ["prod"]);
}

#[test]
fn a_state_is_read_through_the_pending_moves() {
    let moved = |from: &str, to: &str| format!("moved {{\nfrom = {from}\nto = {to}\n}}\n");
    let root = [
        "module \"new\" {\nsource = \"./m\"\nfor_each = {}\n}\n",
        "resource \"a\" \"last\" { for_each = {} }\nresource \"a\" \"counted\" { count = 1 }\n",
        "resource \"a\" \"taken\" {}\n",
        &moved("module.old", "module.new[\"k\"]"),
        &moved("a.second", "a.last"),
        &moved("a.first", "a.second"),
        &moved("a.first[0]", "a.first[\"zero\"]"),
        &moved("a.rival", "a.taken"),
    ];
    let module = format!("resource \"a\" \"y\" {{}}\n{}", moved("a.x", "a.y"));
    let before = state(&["module.old x", "first=0", "first=\"b\"", "counted", "rival", "taken"]);
    let fixture = Fixture::new(&[
        ("main.tf", &root.concat()),
        ("m/main.tf", &module),
        ("terraform.tfstate", &before),
    ]);
    let group = fixture.load().groups.remove(0);
    let state = group.deployments[0].all[0].state(&group.tree).unwrap().unwrap();
    let expected = [
        "a.counted[0]",
        "a.last[\"b\"]",
        "a.last[\"zero\"]",
        "a.rival",
        "a.taken",
        "module.new[\"k\"].a.y",
    ];
    assert_eq!(Vec::from_iter(state.instances.keys()), expected);
}
