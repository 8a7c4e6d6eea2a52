//! The part of GitLab's API that the bot uses, as its documentation gives it.

use serde_json::{Value, json};

use super::store::text;
use super::{Entry, Reply, Request, Store};
use crate::project::{Item, State};

const REVIEWER: u64 = 7;

/// Those of the documented attributes that this fake forge acts on. Any other is refused.
const CREATE: &[&str] =
    &["source_branch", "target_branch", "title", "description", "remove_source_branch"];
const UPDATE: &[&str] = &["title", "description", "state_event", "add_labels", "reviewer_ids"];

pub fn answer(store: &mut Store, request: &Request) -> Reply {
    let fields = request.json();
    let takes = |names: &[&str]| {
        fields.as_object().unwrap().keys().all(|key| names.contains(&key.as_str()))
    };
    if request.path == "/api/v4/users" {
        let user =
            (request.parameter("username") == Some("reviewer")).then(|| json!({"id": REVIEWER}));
        return Reply::json(200, user.into_iter().collect());
    }
    if request.path == "/api/v4/user" {
        return Reply::json(200, json!({"username": "bot"}));
    }
    if request.path == "/api/v4/groups/acme/projects" {
        let each = |it| {
            let parent = (it == "copy").then(|| json!({"id": 9}));
            json!({"path_with_namespace": format!("acme/{it}"), "archived": it == "old", "forked_from_project": parent})
        };
        return paged(request, ["infra", "gone", "old", "copy"].map(each).into());
    }
    let path = request.path.strip_prefix("/api/v4/projects/acme%2Finfra");
    let parts = path.map(|path| path.split('/').skip(1).collect::<Vec<_>>());
    match (request.method.as_str(), parts.as_deref()) {
        ("GET", Some([])) => Reply::json(
            200,
            json!({"path_with_namespace": "acme/infra", "default_branch": "main", "http_url_to_repo": store.clone_url()}),
        ),
        ("GET", Some([list @ ("merge_requests" | "issues")])) => {
            let state = request.parameter("state").unwrap_or("all");
            if !["opened", "closed", "all"].contains(&state) {
                return Reply::json(400, json!({"error": "state does not have a valid value"}));
            }
            let entries =
                store.entries.iter().rev().filter(|it| it.is_pull() == (*list != "issues"));
            let entries = entries.filter(|Entry { item, author, .. }| {
                request.allows("author_username", |name| name == *author)
                    && request.allows("source_branch", |branch| branch == item.branch)
                    && request
                        .allows("search", |it| item.title.contains(it) || item.body.contains(it))
            });
            let items = entries.map(render).filter(|it| state == "all" || it["state"] == state);
            paged(request, items.collect())
        }
        ("POST", Some(["merge_requests" | "issues"])) if takes(CREATE) => {
            let [branch, base] = ["source_branch", "target_branch"].map(|key| text(&fields[key]));
            let mut item = Item { branch, base, ..Item::default() };
            update(&mut item, &fields);
            match store.create(item) {
                Some(entry) => Reply::json(201, render(&entry)),
                None => Reply::json(
                    409,
                    json!({"message": ["Another open merge request already exists"]}),
                ),
            }
        }
        (method, Some([list, number, rest @ ..])) => {
            match (method, store.find(number.parse().unwrap(), *list == "merge_requests"), rest) {
                ("GET", Some(entry), []) => Reply::json(200, render(entry)),
                ("PUT", Some(entry), []) if takes(UPDATE) => {
                    update(&mut entry.item, &fields);
                    Reply::json(200, render(entry))
                }
                ("GET", Some(entry), ["notes"]) => Reply::json(
                    200,
                    entry.item.comments.iter().map(|body| json!({"body": body})).collect(),
                ),
                ("POST", Some(entry), ["notes"]) if takes(&["body"]) => {
                    entry.item.comments.push(text(&fields["body"]));
                    Reply::json(201, fields)
                }
                _ => Reply::error(404, "404 Not Found"),
            }
        }
        _ => Reply::error(404, "404 Project Not Found"),
    }
}

fn paged(request: &Request, items: Vec<Value>) -> Reply {
    let (reply, next) = Store::page(request, items);
    reply.with("X-Next-Page", next.map(|page| page.to_string()).unwrap_or_default())
}

fn update(item: &mut Item, fields: &Value) {
    for (key, value) in fields.as_object().unwrap() {
        match key.as_str() {
            "title" => item.title = text(value),
            "description" => item.body = text(value).trim_end().to_owned(),
            "state_event" if value == "close" => item.state = State::Closed,
            "add_labels" => item.labels = text(value).split(',').map(str::to_owned).collect(),
            "reviewer_ids" if *value == json!([REVIEWER]) => {
                item.reviewers = vec!["reviewer".into()]
            }
            _ => {}
        }
    }
    item.is_draft = item.title.starts_with("Draft: ");
}

fn render(entry: &Entry) -> Value {
    let Entry { item, author, commit, is_from_fork } = entry;
    let mut reply = json!({
        "id": 1000 + item.number,
        "iid": item.number,
        "title": item.title,
        "description": item.body,
        "state": match item.state {
            State::Open => "opened",
            State::Closed => "closed",
            State::Merged => "merged",
        },
        "author": {"username": author},
        "web_url": format!("http://forge.invalid/acme/infra/-/{}", item.number),
    });
    if entry.is_pull() {
        reply["source_branch"] = json!(item.branch);
        reply["target_branch"] = json!(item.base);
        reply["source_project_id"] = json!(1 + u8::from(*is_from_fork));
        reply["target_project_id"] = json!(1);
        reply["sha"] = json!(commit);
        reply["draft"] = json!(item.is_draft);
    }
    reply
}
