//! `--provider-schema`.

use serde_json::json;

use crate::support::Sandbox;

const ROOT: &str = r#"resource "acme_server" "a" {
  name  = "a"
  zone  = null
  peers = [terraform_data.b.id, "c"]
  disk {}
}
resource "terraform_data" "b" {}
resource "terraform_data" "optional" { count = acme_server.a.backups ? 1 : 0 }
resource "terraform_data" "given_null" { count = acme_server.a.zone == "a" ? 1 : 0 }
resource "terraform_data" "set" { count = length(acme_server.a.peers) }
resource "terraform_data" "nested" { count = length(acme_server.a.disk[0].serial) }
resource "terraform_data" "omitted" { count = length(acme_server.a.alarm) }
"#;

fn with_schema() -> Sandbox {
    let block = json!({
        "attributes": {
            "name": {"type": "string", "required": true},
            "backups": {"type": "bool", "optional": true},
            "zone": {"type": "string", "optional": true, "computed": true},
            "peers": {"type": ["set", "string"], "optional": true},
        },
        "block_types": {
            "disk": {"nesting_mode": "list", "block": {"attributes": {"serial": {"type": "string", "computed": true}}}},
            "alarm": {"nesting_mode": "list", "block": {}},
        },
    });
    let provider = json!({"resource_schemas": {"acme_server": {"block": block}}});
    let schema =
        json!({"format_version": "1.0", "provider_schemas": {"example.com/acme/acme": provider}});
    Sandbox::new(&[("main.tf", ROOT), ("acme.json", &format!("\u{feff}{schema}\r\n"))])
}

#[test]
fn a_schema_settles_what_is_otherwise_guessed() {
    let (tree, by_schema) = (with_schema(), ["given_null", "set", "nested"]);
    assert_eq!(tree.failing(&[]), ["optional", "omitted"]);
    assert_eq!(tree.failing(&["--provider-schema", "acme.json"]), by_schema);
    tree.write("tffix.toml", "provider-schemas = [\"acme.json\"]\n");
    assert_eq!(tree.failing(&[]), by_schema);
}

#[test]
fn another_kind_of_file_is_refused_by_name() {
    let tree = with_schema();
    tree.write("state.json", r#"{"version": 4}"#);
    let refused = |name| tree.tffix(&["--provider-schema", name]).exits(2);
    refused("state.json").reports("state.json: not the output of `providers schema -json`");
    refused("missing.json").reports("missing.json: ");
}
