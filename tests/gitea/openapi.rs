//! Holds the bot's requests to GitHub, and the fake forge's replies, to GitHub's OpenAPI description.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::fake_forge::{FakeForge, Fault, Reply, Request};
use crate::project::{Host, Project, SOUND, UNSAFE};
use crate::required;

#[test]
fn every_request_and_reply_is_as_described() {
    let text = std::fs::read_to_string(required("TFFIX_GITHUB_OPENAPI")).unwrap();
    let description = Description(serde_json::from_str(&text).unwrap());
    let log = traffic();
    let rest = log.iter().filter(|(request, _)| request.path.starts_with("/api/v3/"));
    let operations: BTreeSet<_> =
        rest.map(|(request, reply)| description.check(request, reply)).collect();
    let expected = "issues/add-labels issues/create issues/create-comment issues/get \
                    issues/list-comments issues/list-for-repo issues/update pulls/create pulls/list \
                    pulls/request-reviewers pulls/update repos/get repos/list-for-org \
                    search/issues-and-pull-requests users/get-authenticated";
    assert_eq!(operations, expected.split(' ').collect());
}

/// Every kind of request that the bot makes.
fn traffic() -> Vec<(Request, Reply)> {
    let project = Project::two_roots(FakeForge::github());
    let settings = "[bot]\nlabels = ['tf']\nreviewers = ['reviewer', 'acme/team']\n";
    project.push("main", &[("tffix.toml", settings), ("gamma/main.tf", UNSAFE)]);
    project.sync();
    project.host.merge(&project.pull("tffix/gamma"));
    project.push("main", &[("alpha/main.tf", SOUND)]);
    project.host.fail_once("POST", "/comments", Fault::After(Reply::error(502, "Bad gateway")));
    project.sync();
    project.host.open_as("stranger", &project.host.issues()[0]);
    project.host.close(&project.host.issues()[0]);
    project.pr(&["--unsafe-fixes", "--org", "acme"]).exits(2);
    project.host.store().log.clone()
}

struct Description(Value);

impl Description {
    /// The name of the operation.
    fn check(&self, request: &Request, reply: &Reply) -> &str {
        let path: Vec<_> = request.path["/api/v3".len()..].split('/').collect();
        let fits = |template: &String| {
            let parts: Vec<_> = template.split('/').collect();
            let fits = |(part, actual): (&&str, &&str)| match *part {
                "{owner}" | "{repo}" | "{org}" => true,
                _ => {
                    part == actual || (part.ends_with("_number}") && actual.parse::<u64>().is_ok())
                }
            };
            parts.len() == path.len() && parts.iter().zip(&path).all(fits)
        };
        let mut paths = self.0["paths"].as_object().unwrap().iter();
        let (_, methods) = paths.find(|(template, _)| fits(template)).expect(&request.path);
        let operation = &methods[request.method.to_lowercase()];
        let name = operation["operationId"].as_str().expect(&request.path);

        for (key, text) in request.query.split('&').filter_map(|pair| pair.split_once('=')) {
            let mut parameters =
                operation["parameters"].as_array().unwrap().iter().map(|it| self.resolve(it));
            let parameter =
                parameters.find(|it| it["name"] == key && it["in"] == "query").expect(key);
            let value = text.parse::<u64>().map_or(text.into(), Value::from);
            assert_eq!(self.fault(&parameter["schema"], &value, true), None, "{name}: {key}");
        }
        let schema = |part| &self.resolve(part)["content"]["application/json"]["schema"];
        if !request.body.is_empty() {
            assert_eq!(
                self.fault(schema(&operation["requestBody"]), &request.json(), true),
                None,
                "{name}"
            );
        }
        let response = &operation["responses"][reply.status.to_string()];
        assert!(!response.is_null(), "{name} does not answer {}", reply.status);
        if reply.status < 300 {
            let body = serde_json::from_slice(&reply.body).unwrap();
            assert_eq!(self.fault(schema(response), &body, false), None, "the reply to {name}");
        }
        name
    }

    /// What is wrong with `value`. Stricter than JSON Schema, as a misspelt field is a fault. Only
    /// a request must be `complete`: the fake forge leaves out what the bot must not rely on.
    fn fault(&self, schema: &Value, value: &Value, complete: bool) -> Option<String> {
        let schema = self.resolve(schema);
        let list = |key: &str| schema[key].as_array().into_iter().flatten();
        let kind = match value {
            Value::Null => return (schema["nullable"] != true).then(|| "null".into()),
            Value::Bool(_) => "boolean",
            Value::Number(_) => "integer",
            Value::String(_) => "string",
            Value::Array(_) => "array",
            Value::Object(_) => "object",
        };
        // Where the bot meets `allOf`, the later parts only add fields that it does not use.
        if schema["type"].is_null() {
            let fits = list("allOf")
                .take(1)
                .chain(list("oneOf"))
                .chain(list("anyOf"))
                .any(|it| self.fault(it, value, complete).is_none());
            return (!fits).then(|| format!("{value} fits no alternative"));
        }
        if schema["type"] != kind
            || (schema["enum"].is_array() && !list("enum").any(|it| it == value))
        {
            return Some(format!("{value} is not allowed"));
        }
        if let Some(key) =
            list("required").find(|key| complete && value.get(key.as_str().unwrap()).is_none())
        {
            return Some(format!("{key} is missing"));
        }
        let mut items = value.as_array().into_iter().flatten();
        let mut fields = value.as_object().into_iter().flatten();
        items.find_map(|item| self.fault(&schema["items"], item, complete)).or_else(|| {
            fields.find_map(|(key, field)| match schema["properties"].get(key) {
                Some(schema) => {
                    self.fault(schema, field, complete).map(|fault| format!("{key}: {fault}"))
                }
                None => Some(format!("{key} is not described")),
            })
        })
    }

    fn resolve<'a>(&'a self, part: &'a Value) -> &'a Value {
        part["$ref"].as_str().map_or(part, |reference| self.0.pointer(&reference[1..]).unwrap())
    }
}
