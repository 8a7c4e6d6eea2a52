//! A private repository on the real Gitea, as its owner uses it.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use ureq::http::Request;

use crate::project::{Host, Item, State};
use crate::server::{GITEA, eventually};

pub struct Repository {
    name: String,
}

impl Repository {
    pub fn new() -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("infra-{}", COUNT.fetch_add(1, Ordering::Relaxed));
        Self::create("user/repos", &name)
    }

    pub fn create_organisation(name: &str) {
        request("POST", "orgs", &json!({"username": name})).unwrap();
    }

    pub fn in_organisation(owner: &str, name: &str) -> Self {
        Self::create(&format!("orgs/{owner}/repos"), name)
    }

    fn create(path: &str, name: &str) -> Self {
        let fields = json!({"name": name, "private": true, "default_branch": "main"});
        let created = request("POST", path, &fields).unwrap();
        let repository = Self { name: created["full_name"].as_str().unwrap().to_owned() };
        repository.let_the_bot("write");
        repository
    }

    pub fn let_the_bot(&self, permission: &str) {
        self.call("PUT", "collaborators/bot", json!({"permission": permission}));
    }

    pub fn protect(&self, rule: Value) {
        self.call("POST", "branch_protections", rule);
    }

    fn call(&self, method: &str, path: &str, fields: Value) -> Value {
        request(method, &format!("repos/{}/{path}", self.name), &fields).unwrap()
    }

    fn list(&self, path_and_query: &str) -> Vec<Value> {
        let page = |page| self.call("GET", &format!("{path_and_query}&page={page}"), Value::Null);
        let pages = (1..).map(page).map(|items| items.as_array().unwrap().clone());
        pages.take_while(|items| !items.is_empty()).flatten().collect()
    }

    fn items(&self, path_and_query: &str) -> Vec<Item> {
        let mut items: Vec<_> = self.list(path_and_query).iter().map(|it| self.item(it)).collect();
        items.sort_by_key(|item| item.number);
        items
    }

    fn item(&self, reply: &Value) -> Item {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let each = |list: &Value, key: &str| {
            list.as_array().into_iter().flatten().map(|it| text(&it[key])).collect()
        };
        let number = reply["number"].as_u64().unwrap();
        Item {
            number,
            title: text(&reply["title"]),
            body: text(&reply["body"]),
            state: match (reply["state"] == "open", reply["merged"] == true) {
                (true, _) => State::Open,
                (_, true) => State::Merged,
                _ => State::Closed,
            },
            branch: text(&reply["head"]["label"]),
            base: text(&reply["base"]["ref"]),
            is_draft: reply["draft"] == true,
            labels: each(&reply["labels"], "name"),
            reviewers: each(&reply["requested_reviewers"], "login"),
            comments: each(
                &self.call("GET", &format!("issues/{number}/comments"), Value::Null),
                "body",
            ),
        }
    }

    fn edit(&self, item: &Item, fields: Value) {
        self.call("PATCH", &format!("issues/{}", item.number), fields);
    }
}

impl Host for Repository {
    fn kind(&self) -> &'static str {
        "gitea"
    }

    fn token(&self) -> &str {
        &GITEA.bot_token
    }

    fn clone_url(&self) -> String {
        format!("{}/{}.git", GITEA.url, self.name)
    }

    fn pulls(&self) -> Vec<Item> {
        // The list is missing until Gitea has taken in the first push.
        let list = || request("GET", &format!("repos/{}/pulls", self.name), &Value::Null);
        assert!(eventually(|| list().is_ok()), "{:?}", list());
        self.items("pulls?state=all")
    }

    fn issues(&self) -> Vec<Item> {
        self.items("issues?state=all&type=issues")
    }

    fn open_as(&self, user: &'static str, item: &Item) -> Item {
        self.call("PUT", "collaborators/stranger", json!({"permission": "read"}));
        let token = if user == "bot" { &GITEA.bot_token } else { &GITEA.stranger_token };
        let list = if item.branch.is_empty() { "issues" } else { "pulls" };
        let fields =
            json!({"title": item.title, "body": item.body, "head": item.branch, "base": item.base});
        // Gitea notes a new branch in the background.
        let mut reply = Err(String::new());
        eventually(|| {
            reply = request_with(token, "POST", &format!("repos/{}/{list}", self.name), &fields);
            reply.is_ok()
        });
        self.item(&reply.unwrap())
    }

    fn wait_until(&self, condition: &dyn Fn() -> bool) {
        assert!(eventually(condition));
    }

    fn close(&self, item: &Item) {
        self.edit(item, json!({"state": "closed"}));
    }

    fn merge(&self, pull: &Item) {
        self.edit(pull, json!({"title": pull.title.trim_start_matches("WIP: ")}));
        let path = format!("repos/{}/pulls/{}/merge", self.name, pull.number);
        let merge = || request("POST", &path, &json!({"Do": "merge"}));
        assert!(eventually(|| merge().is_ok()), "{:?}", merge());
    }

    fn set_body(&self, item: &Item, body: &str) {
        self.edit(item, json!({"body": body}));
    }

    /// Gitea's log has a line for each request.
    fn activity(&self) -> String {
        let path = format!(" /api/v1/repos/{}/", self.name);
        let is_write = |line: &&str| {
            ["POST", "PATCH", "PUT", "DELETE"]
                .iter()
                .any(|method| line.contains(&format!("completed {method}{path}")))
        };
        let writes = log_so_far().lines().filter(is_write).count();
        assert!(writes > 0, "the log lacks even the request that added the collaborator");
        format!("{writes} {:?} {:?}", self.pulls(), self.issues())
    }
}

/// Gitea logs in the background but in order, so the log is whole once it shows a later request.
fn log_so_far() -> String {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let path = format!("version?request={}", COUNT.fetch_add(1, Ordering::Relaxed));
    request("GET", &path, &Value::Null).unwrap();
    let line = format!("completed GET /api/v1/{path} ");
    assert!(eventually(|| GITEA.home.read("log").contains(&line)), "the log lacks {line}");
    GITEA.home.read("log")
}

fn request(method: &str, path: &str, fields: &Value) -> Result<Value, String> {
    request_with(&GITEA.owner_token, method, path, fields)
}

fn request_with(token: &str, method: &str, path: &str, fields: &Value) -> Result<Value, String> {
    let request = Request::builder().method(method).uri(format!("{}/api/v1/{path}", GITEA.url));
    let request = request.header("Authorization", format!("token {token}"));
    let request = request.header("Content-Type", "application/json");
    let reply = match fields {
        Value::Null => GITEA.agent.run(request.body(()).unwrap()),
        _ => GITEA.agent.run(request.body(fields.to_string()).unwrap()),
    };
    let mut reply = reply.unwrap();
    let text = reply.body_mut().read_to_string().unwrap();
    match reply.status().is_success() {
        true => Ok(serde_json::from_str(&text).unwrap_or_default()),
        false => Err(format!("{method} {path}: {} {text}", reply.status())),
    }
}
