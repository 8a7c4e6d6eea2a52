//! The part of GitHub Enterprise's API that the bot uses. `tests/gitea/openapi.rs` holds it to
//! GitHub's own description.

use serde_json::{Value, json};

use super::store::text;
use super::{Entry, Reply, Request, Store};
use crate::project::{Item, State};

pub fn answer(store: &mut Store, request: &Request) -> Reply {
    let fields = request.json();
    if request.path == "/api/graphql" {
        let number = text(&fields["variables"]["id"]).trim_start_matches("PR_").parse().unwrap();
        store.find(number, true).unwrap().item.is_draft =
            text(&fields["query"]).contains("ToDraft");
        return Reply::json(200, json!({"data": {}}));
    }
    if text(&fields["body"]).chars().count() > 65_536 {
        return Reply::error(422, "body is too long (maximum is 65536 characters)");
    }
    match &request.path["/api/v3/".len()..] {
        "user" => return Reply::json(200, json!({"login": "bot"})),
        "orgs/acme/repos" => {
            let names = ["infra", "gone", "old", "copy"];
            let each = |it| json!({"full_name": format!("acme/{it}"), "archived": it == "old", "fork": it == "copy"});
            return paged(store, request, names.map(each).into());
        }
        "search/issues" => {
            let is_found = |it: &&Entry| {
                let text = format!("{} {}", it.item.title, it.item.body);
                let words = |query: &str| query.replace("repo:acme/infra is:issue ", "");
                !it.is_pull() && request.allows("q", |query| text.contains(&words(query)))
            };
            let items = Vec::from_iter(store.entries.iter().filter(is_found).map(issue));
            return Reply::json(200, json!({"items": items}));
        }
        _ => {}
    }
    let path = request.path.strip_prefix("/api/v3/repos/acme/infra");
    let parts = path.map(|path| path.split('/').skip(1).collect::<Vec<_>>());
    match (request.method.as_str(), parts.as_deref()) {
        ("GET", Some([])) => Reply::json(
            200,
            json!({"full_name": "acme/infra", "default_branch": "main", "clone_url": store.clone_url()}),
        ),
        ("GET", Some([list @ ("pulls" | "issues")])) => {
            let state = request.parameter("state").unwrap_or("open");
            let render = if *list == "pulls" { pull } else { issue };
            let entries = store.entries.iter().rev().filter(|it| *list == "issues" || it.is_pull());
            let entries = entries.filter(|it| {
                request.allows("head", |head| head == format!("acme:{}", it.item.branch))
                    && request.allows("creator", |name| name == it.author)
            });
            let items = entries.map(render).filter(|it| state == "all" || it["state"] == state);
            paged(store, request, items.collect())
        }
        ("POST", Some([list @ ("pulls" | "issues")])) => {
            let [title, body, branch, base] =
                ["title", "body", "head", "base"].map(|key| text(&fields[key]));
            let is_draft = fields["draft"] == true;
            match store.create(Item { title, body, branch, base, is_draft, ..Item::default() }) {
                Some(entry) => {
                    Reply::json(201, if *list == "pulls" { pull(&entry) } else { issue(&entry) })
                }
                None => Reply::error(422, "Validation Failed"),
            }
        }
        (method, Some([list, number, rest @ ..])) => {
            let entry = store.entries.iter_mut().find(|it| it.item.number.to_string() == *number);
            entry.map_or(Reply::error(404, "Not Found"), |entry| {
                on_one(entry, method, list, rest, &fields)
            })
        }
        _ => Reply::error(404, "Not Found"),
    }
}

fn paged(store: &Store, request: &Request, items: Vec<Value>) -> Reply {
    let (reply, next) = Store::page(request, items);
    let Some(next) = next else { return reply };
    let filter = request.query.split("&page=").next().unwrap();
    let url = format!("{}/api/v3/repositories/1/list?{filter}", store.public_url);
    reply.with("Link", format!("<{url}&page=1>; rel=\"first\", <{url}&page={next}>; rel=\"next\""))
}

fn on_one(entry: &mut Entry, method: &str, list: &str, rest: &[&str], fields: &Value) -> Reply {
    let item = &mut entry.item;
    let names =
        |key: &str| fields[key].as_array().into_iter().flatten().map(text).collect::<Vec<_>>();
    match (method, list, rest) {
        ("PATCH", _, []) => {
            item.title = fields.get("title").map_or(item.title.clone(), text);
            item.body = fields.get("body").map_or(item.body.clone(), text);
            item.state = if fields["state"] == "closed" { State::Closed } else { item.state };
            Reply::json(200, if list == "pulls" { pull(entry) } else { issue(entry) })
        }
        ("GET", "issues", []) => Reply::json(200, issue(entry)),
        ("GET", "issues", ["comments"]) => {
            Reply::json(200, item.comments.iter().map(|body| json!({"body": body})).collect())
        }
        ("POST", "issues", ["comments"]) => {
            item.comments.push(text(&fields["body"]));
            Reply::json(201, json!({"body": fields["body"]}))
        }
        ("POST", "issues", ["labels"]) => {
            item.labels = names("labels");
            Reply::json(200, item.labels.iter().map(|name| json!({"name": name})).collect())
        }
        ("POST", "pulls", ["requested_reviewers"]) if names("reviewers") == ["reviewer"] => {
            item.reviewers = names("reviewers");
            Reply::json(201, pull(entry))
        }
        ("POST", "pulls", ["requested_reviewers"]) => {
            Reply::error(422, "Reviews may only be requested from collaborators.")
        }
        _ => Reply::error(404, "Not Found"),
    }
}

fn pull(entry: &Entry) -> Value {
    let Entry { item, commit, is_from_fork, .. } = entry;
    let mut pull = common(entry);
    pull["node_id"] = json!(format!("PR_{}", item.number));
    pull["draft"] = json!(item.is_draft);
    pull["merged_at"] = json!((item.state == State::Merged).then_some("2025-01-01T00:00:00Z"));
    pull["head"] =
        json!({"ref": item.branch, "sha": commit, "repo": {"id": 1 + u8::from(*is_from_fork)}});
    pull["base"] = json!({"ref": item.base, "repo": {"id": 1}});
    pull
}

fn issue(entry: &Entry) -> Value {
    let mut issue = common(entry);
    if entry.is_pull() {
        issue["pull_request"] = json!({});
    }
    issue
}

fn common(Entry { item, author, .. }: &Entry) -> Value {
    json!({
        "number": item.number,
        "title": item.title,
        "body": Some(&item.body).filter(|body| !body.is_empty()),
        "state": if item.state == State::Open { "open" } else { "closed" },
        "user": {"login": author},
        "html_url": format!("http://forge.invalid/acme/infra/issues/{}", item.number),
    })
}
