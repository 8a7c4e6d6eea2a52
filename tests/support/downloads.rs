//! Puts an example's `remote/NAME/` where `terraform get` would have.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::Files;
use super::example::configuration;

pub const MANIFEST: &str = ".terraform/modules/modules.json";

/// A call of `remote/NAME/` has the source `git::https://modules.example.com/NAME.git?ref=...`.
pub fn download(files: &mut Files) {
    let remotes = Files::from_iter(files.extract_if(.., |name, _| name.starts_with("remote/")));
    if !remotes.is_empty() {
        let mut modules = vec![json!({"Key": "", "Source": "", "Dir": "."})];
        install_calls(files, &remotes, ("", ""), &mut modules);
        files.insert(MANIFEST.into(), json!({"Modules": modules}).to_string().into());
    }
}

/// `dir` is empty or ends with a slash, and `key` is empty or ends with a dot.
fn install_calls(
    files: &mut Files,
    remotes: &Files,
    (dir, key): (&str, &str),
    modules: &mut Vec<Value>,
) {
    static CALL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?ms)^module "(.+?)".*?\bsource\s*=\s*"(.+?)""#).unwrap());
    static REMOTE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^git::https://modules\.example\.com/(.+?)\.git").unwrap());
    let is_in_dir = |name: &str| name.strip_prefix(dir).is_some_and(|rest| !rest.contains('/'));
    let text = String::from_iter(configuration(files).filter(|it| is_in_dir(it.0)).map(|it| it.1));
    for (_, [call, source]) in CALL.captures_iter(&text).map(|it| it.extract()) {
        let key = format!("{key}{call}");
        let called = match (REMOTE.captures(source), source.strip_prefix("./")) {
            (Some(remote), _) => {
                let (from, to) =
                    (format!("remote/{}/", &remote[1]), format!(".terraform/modules/{key}"));
                for (name, bytes) in remotes {
                    files.extend(
                        name.strip_prefix(&from).map(|it| (format!("{to}/{it}"), bytes.clone())),
                    );
                }
                to
            }
            (None, Some(folder)) => format!("{dir}{folder}"),
            (None, None) => continue,
        };
        modules.push(json!({"Key": key, "Source": source, "Dir": called}));
        install_calls(files, remotes, (&format!("{called}/"), &format!("{key}.")), modules);
    }
}
