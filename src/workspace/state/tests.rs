use serde_json::json;

use super::*;

fn recorded(name: &str) -> String {
    let path = format!("{}/tests/data/state/{name}.json", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).unwrap()
}

fn parse(text: &str) -> Result<State, Problem> {
    State::parse("/state.json".into(), text)
}

fn with_instances(kind: &str, instances: Value) -> State {
    let resource = json!({"mode": "managed", "type": kind, "name": "it", "instances": instances});
    parse(&json!({"version": 4, "resources": [resource]}).to_string()).unwrap()
}

#[test]
fn every_tool_and_form_gives_the_same_state() {
    for name in ["terraform-pull", "terraform-show", "terraform-1.5-pull", "tofu-pull", "tofu-show"]
    {
        let state = parse(&format!("\u{feff}{}", recorded(name))).unwrap();
        let addresses = state.instances.keys();
        assert_eq!(
            addresses.collect::<Vec<_>>(),
            [
                "data.null_data_source.read",
                r#"module.m["q\"$${"].terraform_data.inner"#,
                r#"module.m["x.y"].terraform_data.inner"#,
                "null_resource.counted[0]",
                "null_resource.counted[1]",
                "random_password.db",
                r#"terraform_data.named["a"]"#,
                r#"terraform_data.named["say \"$${hi}\""]"#,
            ],
            "{name}"
        );
        let named = &state.instances[r#"terraform_data.named["a"]"#];
        let input = json!({"name": "a", "auth": ["token-from-a-variable"]});
        assert_eq!(named.attributes["input"], input, "{name}");

        let password = &state.instances["random_password.db"].attributes;
        let generated = ["result", "bcrypt_hash"].map(|name| password[name].as_str().unwrap());
        let mut secrets = [generated, ["token-from-a-variable", "a-sensitive-output"]].concat();
        secrets.sort_unstable();
        assert_eq!(state.secrets, secrets, "{name}");
    }
}

#[test]
fn a_state_may_have_nothing_in_it() {
    for text in [&recorded("terraform-empty"), r#"{"version": 4, "lineage": "", "resources": []}"#]
    {
        assert!(parse(text).unwrap().instances.is_empty());
    }
}

#[test]
fn what_is_no_usable_state_is_refused_without_quoting_it() {
    let pulled = recorded("terraform-pull");
    for (text, cause) in [
        (&pulled[..pulled.len() / 2], "truncated"),
        ("", "empty"),
        ("PK\u{3}\u{4}hunter2", "not valid JSON"),
        (&recorded("tofu-encrypted"), "encrypted"),
        (&recorded("terraform-plan"), "a plan"),
        (&pulled.replace(r#""version":4"#, r#""version":3"#), "format version 3"),
        (r#"{"format_version": "2.0", "values": {}}"#, "format version 2"),
        (r#"{"format_version": "1.0", "valid": true}"#, "not a state"),
        (r#"{"version": 3, "serial": 1, "backend": {}}"#, "where the state is kept"),
        (r#"["hunter2"]"#, "not a state"),
        (r#"{"version": 4, "resources": ["hunter2"]}"#, "malformed"),
        (&"[".repeat(100_000), "not valid JSON"),
    ] {
        let problem = parse(text).err().expect(cause);
        assert!(problem.cause.contains(cause) && !problem.cause.contains("hunter2"), "{problem:?}");
    }
}

#[test]
fn a_deposed_object_gives_only_its_secrets() {
    let state = with_instances(
        "random_password",
        json!([{"attributes": {"result": "new"}}, {"deposed": "0a", "attributes": {"result": "old"}}]),
    );
    assert_eq!(state.instances["random_password.it"].attributes["result"], "new");
    assert_eq!(state.secrets, ["new", "old"]);
}

#[test]
fn unmarked_secrets_are_known_by_name() {
    let attributes = json!({
        "sensitive_vars": {"key": "one"},
        "auth": [{"master_password": "two", "user": "admin"}],
        "tags": {"token": "a tag"},
        "set": [{"type": "string", "value": "a block"}],
    });
    let state = with_instances("any", json!([{"attributes": attributes}]));
    assert_eq!(state.secrets, ["one", "two"]);
    assert_eq!(json!(state.instances["any.it"].attributes), attributes);
}
