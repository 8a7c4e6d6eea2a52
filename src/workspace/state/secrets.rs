//! The strings in a state that must reach neither the tree nor a report.

use serde_json::Value;

/// Endings of the names that providers give to secrets. An older state does not mark what only a
/// provider's schema calls sensitive.
const SECRET_ENDINGS: [&str; 22] = [
    "password",
    "password_v4",
    "passphrase",
    "token",
    "_secret",
    "secret_string",
    "secret_binary",
    "secret_data",
    "secret_key",
    "access_key",
    "api_key",
    "client_key",
    "primary_key",
    "secondary_key",
    "private_key",
    "private_key_pem",
    "private_key_pem_pkcs8",
    "private_key_openssh",
    "connection_string",
    "config_raw",
    "plaintext",
    "plaintext_value",
];

/// Their keys are the user's own, and say nothing about what they hold.
const FREE_FORM: [&str; 7] =
    ["tags", "tags_all", "labels", "triggers", "keepers", "input", "output"];

/// Adds what the attributes of a resource of type `kind` hold that is always secret.
pub(super) fn by_name(kind: &str, attributes: &Value, secrets: &mut Vec<String>) {
    match attributes {
        Value::Array(items) => items.iter().for_each(|item| by_name("", item, secrets)),
        Value::Object(fields) => {
            for (name, value) in fields {
                if is_always_secret(kind, name) {
                    all(value, secrets);
                } else if !FREE_FORM.contains(&name.as_str()) {
                    by_name("", value, secrets);
                }
            }
        }
        _ => {}
    }
}

pub fn is_always_secret(kind: &str, name: &str) -> bool {
    match (kind, name) {
        ("random_password", "result" | "bcrypt_hash")
        | ("random_bytes", "base64" | "hex")
        | ("local_sensitive_file", "content" | "content_base64")
        | ("aws_iam_access_key", "secret")
        | ("aws_ssm_parameter" | "azurerm_key_vault_secret", "value")
        | ("kubernetes_secret" | "kubernetes_secret_v1", "data" | "binary_data")
        | (
            "vault_generic_secret" | "vault_kv_secret" | "vault_kv_secret_v2",
            "data" | "data_json",
        )
        | ("sops_file", "data" | "raw") => true,
        // These name things, and guard nothing.
        (_, "creation_token" | "client_token" | "sensitive_fields") => false,
        _ => {
            name.starts_with("sensitive_")
                || name.ends_with("_sensitive")
                || SECRET_ENDINGS.iter().any(|ending| name.ends_with(ending))
        }
    }
}

pub(super) fn in_outputs(outputs: &Value, secrets: &mut Vec<String>) {
    let outputs = outputs.as_object().into_iter().flat_map(|outputs| outputs.values());
    outputs.filter(|it| it["sensitive"] == true).for_each(|it| all(&it["value"], secrets));
}

/// `paths` is the `sensitive_attributes` of a pulled state.
pub(super) fn at_paths(attributes: &Value, paths: &Value, secrets: &mut Vec<String>) {
    for steps in paths.as_array().into_iter().flatten().filter_map(Value::as_array) {
        let mut value = attributes;
        for step in steps {
            let key = step["value"].get("value").unwrap_or(&step["value"]);
            value = match (value, key) {
                (Value::Object(_), Value::String(name)) => &value[name],
                (Value::Array(_), Value::Number(index)) => {
                    index.as_u64().map_or(value, |index| &value[index as usize])
                }
                // An element of a set has no place, so all of the set counts.
                _ => break,
            };
        }
        all(value, secrets);
    }
}

/// `mask` is the `sensitive_values` of a shown state: the shape of `value`, with `true` in places.
pub(super) fn under_mask(value: &Value, mask: &Value, secrets: &mut Vec<String>) {
    match mask {
        Value::Bool(true) => all(value, secrets),
        Value::Array(masks) => {
            masks.iter().enumerate().for_each(|(at, mask)| under_mask(&value[at], mask, secrets));
        }
        Value::Object(masks) => {
            masks.iter().for_each(|(name, mask)| under_mask(&value[name], mask, secrets));
        }
        _ => {}
    }
}

fn all(value: &Value, secrets: &mut Vec<String>) {
    match value {
        Value::String(text) if !text.is_empty() => secrets.push(text.clone()),
        Value::Array(items) => items.iter().for_each(|item| all(item, secrets)),
        Value::Object(fields) => fields.values().for_each(|field| all(field, secrets)),
        _ => {}
    }
}
