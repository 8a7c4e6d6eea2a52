//! After `file-keys`, no document is ever dropped, and no secret in an old key gets out.

use libtest_mimic::Trial;
use serde_json::Value;

use crate::project::Project;
use crate::support::example::Example;
use crate::tool::{Tool, with_each};

pub fn trials() -> Vec<Trial> {
    [
        with_each(&Tool::ALL, "documents::added_files_and_documents_are_deployed", added_by_file),
        with_each(&Tool::ALL, "documents::one_without_a_key_stops_the_run", without_a_key),
        with_each(&Tool::ALL, "documents::an_outline_follows_its_template", added_to_outline),
        with_each(&Tool::ALL, "documents::secret_keys_stay_out_of_tree_and_reports", secret_keys),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn config_map(name: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n")
}

fn fixed(tool: Tool, example: &str) -> Project {
    let project = Project::new(tool, Example::named("file-keys", example).sandbox());
    project.tffix(&["--unsafe-fixes"]).exits(0);
    project
}

/// The key and the document of each deployed instance of `terraform_data.NAME`.
fn deployed(project: &Project, name: &str) -> Vec<(String, String)> {
    let state: Value = serde_json::from_str(&project.read("terraform.tfstate")).unwrap();
    let resources = state["resources"].as_array().unwrap();
    let resource = resources.iter().find(|it| it["type"] == "terraform_data" && it["name"] == name);
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let instances = resource.unwrap()["instances"].as_array().unwrap().iter();
    instances
        .map(|it| (text(&it["index_key"]), text(&it["attributes"]["input"]["value"])))
        .collect()
}

fn added_by_file(tool: Tool) {
    let project = fixed(tool, "path-documents-single");
    project.apply(&[]).succeeds("the first apply");
    let before = deployed(&project, "scaler");

    let first =
        format!("---\n{}--- # next\n# nothing\n---\n{}", config_map("one"), config_map("two"));
    project.write("manifests/a-first.yaml", first.replace('\n', "\r\n"));
    project.write("manifests/empty.yaml", "# to come\n");
    let account = project.read("manifests/account.yaml");
    project.write("manifests/account.yaml", format!("{account}---\n{}", config_map("three")));
    project.apply(&[]).succeeds("the apply with more documents");

    let after = deployed(&project, "scaler");
    assert!(before.iter().all(|instance| after.contains(instance)), "one has shifted: {after:?}");
    let added: Vec<_> = after.iter().filter(|instance| !before.contains(instance)).collect();
    let named: Vec<_> =
        added.iter().map(|(key, text)| (&**key, text.rsplit(' ').next().unwrap())).collect();
    assert_eq!(
        named,
        [("a-first.yaml", "one"), ("a-first.yaml#2", "two"), ("account.yaml#2", "three")]
    );
}

fn without_a_key(tool: Tool) {
    let project = fixed(tool, "path-documents-single");
    project.write(
        "manifests/inline.yaml",
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: inline}}\n",
    );
    project.apply(&[]).fails_with("does not match number of values");
}

fn added_to_outline(tool: Tool) {
    let project = fixed(tool, "templated-manifests");
    let template =
        format!("{}---\n{}", config_map("first"), project.read("templates/storefront.yaml"));
    project.write("templates/storefront.yaml", &template);
    project.apply(&[]).succeeds("the apply with another document");
    let instances = deployed(&project, "storefront");
    assert_eq!(instances.len(), 3);
    assert_eq!(instances[0], ("/api/v1/configmaps/first".to_owned(), config_map("first")));

    let hidden = format!(
        "%{{ if db_host != \"__db_host__\" }}\n---\n{}%{{ endif }}\n",
        config_map("hidden")
    );
    project.write("templates/storefront.yaml", template + &hidden);
    project.plan(&[]).fails_with("Invalid index");
}

fn secret_keys(tool: Tool) {
    let project = Project::new(tool, Example::named("file-keys", "secret-documents").sandbox());
    project.apply(&["-target=random_password.token"]).succeeds("the first step");
    project.apply(&[]).succeeds("the second step");
    let documents = deployed(&project, "agent");
    let token = documents.iter().find_map(|(_, text)| text.split("token=").nth(1)).unwrap();

    let formats = ["text", "json", "sarif", "github"];
    let previews =
        formats.map(|format| project.tffix(&["--dry-run", "--unsafe-fixes", "--format", format]));
    let written = project.tffix(&["--unsafe-fixes"]).exits(0).reports(" state mv");
    let reports =
        previews.iter().chain([&written]).flat_map(|run| [run.stdout.clone(), run.stderr.clone()]);
    let files = project.files();
    let tree =
        files.iter().filter(|(name, _)| !name.contains("tfstate") && !name.ends_with(".yaml"));
    for text in reports.chain(tree.map(|(_, bytes)| String::from_utf8_lossy(bytes).into_owned())) {
        assert!(!text.contains(token) && !text.contains("c3dvcmRmaXNo"), "a secret is in:\n{text}");
    }
    // Any document may hold what `sensitive_vars` has, so none of the keys is written.
    assert!(!files.contains_key("moved.tf"));
}
