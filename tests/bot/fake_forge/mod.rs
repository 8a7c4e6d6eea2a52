//! A forge on loopback with one repository, `acme/infra`, and faults to order. Its owner lists three
//! more: a fork, one that is archived, and one that is gone.
#![allow(dead_code, reason = "the suite for the real Gitea uses a part")]

mod git;
mod github;
mod gitlab;
mod store;

use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard};

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use crate::project::{Host, Item, State};
use crate::support::Sandbox;
pub use store::{Entry, Store};

const TOKEN: &str = "fake-5ecret-7oken";

pub struct FakeForge {
    pub url: String,
    kind: &'static str,
    server: Arc<Server>,
    store: Arc<Mutex<Store>>,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub query: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

pub enum Fault {
    /// Answers this, and does nothing.
    Instead(Reply),
    /// Does what was asked, and then answers this.
    After(Reply),
    /// Does what was asked, tells the sender and never answers.
    Hang(Sender<()>),
}

type Trigger = Box<dyn FnMut(&Request) -> Option<Fault> + Send>;

impl FakeForge {
    pub fn github() -> Self {
        Self::start("github", github::answer)
    }

    pub fn gitlab() -> Self {
        Self::start("gitlab", gitlab::answer)
    }

    fn start(kind: &'static str, api: fn(&mut Store, &Request) -> Reply) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let url = format!("http://{}", server.server_addr());
        let store = Arc::new(Mutex::new(Store::new(&url)));
        let (listener, shared) = (Arc::clone(&server), Arc::clone(&store));
        std::thread::spawn(move || {
            let mut unanswered = Vec::new();
            for mut incoming in listener.incoming_requests() {
                let Some(request) = Request::read(&mut incoming) else { continue };
                match handle(&mut shared.lock().unwrap(), request, api) {
                    Some(reply) => drop(incoming.respond(reply.into_response())),
                    None => unanswered.push(incoming),
                }
            }
        });
        Self { url, kind, server, store }
    }

    pub fn store(&self) -> MutexGuard<'_, Store> {
        self.store.lock().unwrap()
    }

    /// The next request with this method, to a path with this end, meets `fault`.
    pub fn fail_once(&self, method: &'static str, end: &'static str, fault: Fault) {
        let mut fault = Some(fault);
        self.fail(move |it| fault.take_if(|_| it.method == method && it.path.ends_with(end)));
    }

    pub fn fail(&self, trigger: impl FnMut(&Request) -> Option<Fault> + Send + 'static) {
        self.store().triggers.push(Box::new(trigger));
    }

    /// How the path of the list of pull requests ends.
    pub fn pulls_path(&self) -> &'static str {
        if self.kind == "github" { "/pulls" } else { "/merge_requests" }
    }

    fn items(&self, pulls: bool) -> Vec<Item> {
        let store = self.store();
        store.entries.iter().filter(|it| it.is_pull() == pulls).map(|it| it.item.clone()).collect()
    }

    fn edit(&self, item: &Item, edit: impl FnOnce(&mut Item)) {
        edit(&mut self.store().find(item.number, !item.branch.is_empty()).unwrap().item);
    }
}

fn handle(
    store: &mut Store,
    request: Request,
    api: fn(&mut Store, &Request) -> Reply,
) -> Option<Reply> {
    let fault = store.triggers.iter_mut().find_map(|trigger| trigger(&request));
    let reply = match &fault {
        Some(Fault::Instead(reply)) => reply.clone(),
        _ if !request.path.starts_with("/api/") => git::answer(store, &request),
        _ if request.token() == TOKEN => api(store, &request),
        _ => Reply::error(401, "Bad credentials"),
    };
    store.log.push((request, reply.clone()));
    match fault {
        Some(Fault::After(reply)) => Some(reply),
        Some(Fault::Hang(sender)) => {
            let _ = sender.send(());
            None
        }
        _ => Some(reply),
    }
}

impl Host for FakeForge {
    fn kind(&self) -> &'static str {
        self.kind
    }

    fn token(&self) -> &str {
        TOKEN
    }

    fn clone_url(&self) -> String {
        self.store().clone_url()
    }

    fn pulls(&self) -> Vec<Item> {
        self.items(true)
    }

    fn issues(&self) -> Vec<Item> {
        self.items(false)
    }

    fn open_as(&self, author: &'static str, item: &Item) -> Item {
        let item = Item { state: State::Open, ..item.clone() };
        self.store().add(Entry { item, author, ..Entry::default() }).item
    }

    fn close(&self, item: &Item) {
        self.edit(item, |item| item.state = State::Closed);
    }

    fn merge(&self, pull: &Item) {
        let (work, bare) = (Sandbox::new(&[]), self.store().bare());
        work.git(&["clone", "--quiet", "--branch", &pull.base, bare.to_str().unwrap(), "."]);
        work.git(&["merge", "--quiet", "--no-ff", "--no-edit", &format!("origin/{}", pull.branch)]);
        work.git(&["push", "--quiet"]);
        self.edit(pull, |pull| pull.state = State::Merged);
    }

    fn set_body(&self, item: &Item, body: &str) {
        self.edit(item, |item| item.body = body.to_owned());
    }

    fn activity(&self) -> String {
        let store = self.store();
        let writes =
            store.log.iter().filter(|(it, _)| it.is_write() && it.path.starts_with("/api/"));
        writes.map(|(it, _)| format!("{} {}\n", it.method, it.path)).collect()
    }
}

impl Drop for FakeForge {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

impl Request {
    fn read(incoming: &mut tiny_http::Request) -> Option<Self> {
        let mut body = Vec::new();
        incoming.as_reader().read_to_end(&mut body).ok()?;
        let (path, query) = incoming.url().split_once('?').unwrap_or((incoming.url(), ""));
        let pair = |it: &Header| (it.field.to_string().to_lowercase(), it.value.to_string());
        let headers = incoming.headers().iter().map(pair).collect();
        let method = incoming.method().to_string();
        Some(Self { method, path: path.into(), query: query.into(), headers, body })
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value)
    }

    fn token(&self) -> &str {
        let bearer = self.header("authorization").strip_prefix("Bearer ");
        bearer.unwrap_or(self.header("private-token"))
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    }

    /// Whether it lacks the parameter `name`, or `accepts` its value.
    pub fn allows(&self, name: &str, accepts: impl Fn(&str) -> bool) -> bool {
        self.parameter(name).is_none_or(|it| accepts(&percent_decode_str(it).decode_utf8_lossy()))
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    pub fn is_write(&self) -> bool {
        self.method != "GET" && !self.path.ends_with("git-upload-pack")
    }
}

impl Reply {
    pub fn json(status: u16, body: Value) -> Self {
        let reply = Self { status, headers: Vec::new(), body: body.to_string().into() };
        reply.with("Content-Type", "application/json")
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::json(status, json!({"message": message}))
    }

    pub fn with(mut self, name: &str, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    fn into_response(self) -> Response<std::io::Cursor<Vec<u8>>> {
        let response = Response::from_data(self.body).with_status_code(self.status);
        let headers = self.headers.into_iter().map(|(name, value)| Header::from_bytes(name, value));
        headers.fold(response, |response, header| response.with_header(header.unwrap()))
    }
}
