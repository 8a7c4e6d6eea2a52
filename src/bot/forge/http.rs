//! JSON over HTTP with a token, which goes to the API's server and to no other.

use std::time::Duration;
use std::{fmt, fs, thread};

use anyhow::{Context, Result, bail};
use serde_json::Value;
use ureq::http::{Method, Request, Response};
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};

use super::retry::{self, header};
use super::site::{Kind, Site};
use crate::bot::address::{Address, redact};
use crate::bot::environment::environment;
use crate::bot::fatal::Fatal;
use crate::bot::log::log;

/// A hundred pull requests with the longest bodies that GitLab allows.
const LARGEST_REPLY: u64 = 128 << 20;

#[derive(Clone)]
pub struct Client {
    pub site: Site,
    agent: ureq::Agent,
}

/// A reply that is not a success.
#[derive(Debug)]
pub struct Refusal {
    pub status: u16,
    message: String,
}

/// A request that timed out or met a server error. It may have taken effect.
#[derive(Debug)]
struct Outage(String);

impl Client {
    pub fn new(site: Site, timeout: Duration) -> Result<Self> {
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(Some(timeout))
            .user_agent(concat!("tffix/", env!("CARGO_PKG_VERSION")))
            .tls_config(TlsConfig::builder().root_certs(trusted_roots()?).build());
        Ok(Self { site, agent: config.build().new_agent() })
    }

    pub fn get(&self, path: &str) -> Result<Value> {
        self.call(Method::GET, path, None)
    }

    /// A request that does no harm when it is repeated.
    pub fn call(&self, method: Method, path: &str, body: Option<&Value>) -> Result<Value> {
        json(&persist(|| self.send(&method, path, body))?)
    }

    /// Posts something that must not be made twice. After a failure that leaves it open whether
    /// the thing exists, `find` looks for it before the request is repeated.
    pub fn create(
        &self,
        path: &str,
        body: &Value,
        find: impl Fn() -> Result<Option<Value>>,
    ) -> Result<Value> {
        let mut tried = false;
        let created = persist(|| {
            if std::mem::replace(&mut tried, true)
                && let Some(found) = find()?
            {
                return Ok(found);
            }
            json(&self.send(&Method::POST, path, Some(body))?)
        });
        match created {
            Err(error) if matches!(status_of(&error), Some(409 | 422)) => find()?.ok_or(error),
            created => created,
        }
    }

    /// The items of every page that `keep` accepts.
    pub fn list(
        &self,
        path: &str,
        filter: &str,
        keep: impl Fn(&Value) -> bool,
    ) -> Result<Vec<Value>> {
        self.first_pages(usize::MAX, path, filter, keep)
    }

    pub fn first_pages(
        &self,
        most: usize,
        path: &str,
        filter: &str,
        keep: impl Fn(&Value) -> bool,
    ) -> Result<Vec<Value>> {
        let first = self.paged(filter);
        let (mut kept, mut count, mut visited) = (Vec::new(), 0, Vec::new());
        let mut next = Some(first.clone());
        while let Some(query) = next.take().filter(|query| !visited.contains(query)) {
            let reply = persist(|| self.send(&Method::GET, &format!("{path}?{query}"), None))?;
            let items = self.items(path, json(&reply)?)?;
            visited.push(query);
            count += items.len();
            if !items.is_empty() && visited.len() < most {
                next = next_query(&reply, &first, visited.len(), count);
            }
            kept.extend(items.into_iter().filter(&keep));
        }
        Ok(kept)
    }

    fn paged(&self, filter: &str) -> String {
        let size = if self.site.kind == Kind::Gitea { "limit=50" } else { "per_page=100" };
        format!("{filter}&{size}").trim_start_matches('&').to_owned()
    }

    fn items(&self, path: &str, reply: Value) -> Result<Vec<Value>> {
        let api = &self.site.api;
        items_of(reply)
            .with_context(|| format!("{api}/{path} is not a list: check --forge and --api-url"))
    }

    /// One request, through rate limits and the redirects of a renamed repository.
    fn send(&self, method: &Method, path: &str, body: Option<&Value>) -> Result<Response<Vec<u8>>> {
        let server = self.site.api.server();
        let mut url = match path.strip_prefix('/') {
            Some(from_top) => format!("{server}/{from_top}"),
            None => format!("{}/{path}", self.site.api),
        };
        let request = format!("{method} {}", url.split('?').next().unwrap_or_default());
        for attempt in 0..8 {
            let reply = self.exchange(method, &url, body).map_err(|error| {
                let message = format!("{request}: {error}");
                if retry::may_pass(&error) {
                    Outage(message).into()
                } else {
                    anyhow::anyhow!(message)
                }
            })?;
            if reply.status().is_success() {
                return Ok(reply);
            }
            if let Some(wait) = retry::wait_asked(&reply, attempt, jiff::Timestamp::now()) {
                let seconds = wait.as_secs();
                if wait > retry::LONGEST_WAIT {
                    bail!(Fatal(format!(
                        "{server} limits the rate of requests for {seconds} s more"
                    )));
                }
                log(format_args!("{server} limits the rate of requests: waiting {seconds} s"));
                thread::sleep(wait);
                continue;
            }
            url = match header(&reply, "location").filter(|_| reply.status().is_redirection()) {
                Some(place) if place.starts_with('/') => format!("{server}{place}"),
                Some(place) => match Address::parse(place) {
                    Some(target) if target.server() == server => target.to_string(),
                    target => bail!(
                        "{request} redirects to {}, where the token is not sent: check --api-url",
                        target.map_or("another server".into(), |target| target.server())
                    ),
                },
                None => return Err(self.explain(&request, &reply)),
            };
        }
        bail!(Fatal(format!("{request} is still redirected or rate-limited after 8 tries")))
    }

    fn exchange(
        &self,
        method: &Method,
        url: &str,
        body: Option<&Value>,
    ) -> Result<Response<Vec<u8>>, ureq::Error> {
        let request = Request::builder().method(method).uri(url);
        let token = &self.site.token.secret;
        let request = match self.site.kind {
            Kind::Github => request
                .header("Authorization", format!("Bearer {token}"))
                .header("Accept", "application/vnd.github+json"),
            Kind::Gitlab => request.header("PRIVATE-TOKEN", token),
            Kind::Gitea => request.header("Authorization", format!("token {token}")),
        };
        let reply = match body {
            Some(body) => {
                let request = request.header("Content-Type", "application/json");
                self.agent.run(request.body(body.to_string())?)
            }
            None => self.agent.run(request.body(())?),
        };
        let (head, mut body) = reply?.into_parts();
        Ok(Response::from_parts(head, body.with_config().limit(LARGEST_REPLY).read_to_vec()?))
    }

    fn explain(&self, request: &str, reply: &Response<Vec<u8>>) -> anyhow::Error {
        let Site { kind, token, .. } = &self.site;
        let body = json(reply).unwrap_or_default();
        let details = ["message", "error", "errors"].into_iter().filter_map(|key| body.get(key));
        let details = details
            .filter(|value| !value.is_null())
            .map(|value| value.as_str().map_or(value.to_string(), str::to_owned));
        let said = redact(&details.collect::<Vec<_>>().join(" "), &token.secret);
        let said = if said.is_empty() { said } else { format!(": {said}") };
        let message = format!("{request} answered {}{said}", reply.status());
        let variable = token.variable;
        match reply.status().as_u16() {
            401 => {
                Fatal(format!("the token in {variable} is wrong or has expired ({message})")).into()
            }
            403 => anyhow::Error::from(Refusal { status: 403, message }).context(Fatal(format!(
                "the token in {variable} lacks a permission; it needs {}",
                kind.permissions()
            ))),
            408 | 500.. => Outage(message).into(),
            status => Refusal { status, message }.into(),
        }
    }
}

pub fn status_of(error: &anyhow::Error) -> Option<u16> {
    error.downcast_ref::<Refusal>().map(|refusal| refusal.status)
}

/// A search wraps its list in an object.
pub fn items_of(reply: Value) -> Option<Vec<Value>> {
    match reply {
        Value::Array(items) => Some(items),
        Value::Object(mut fields) => items_of(fields.remove("items").or(fields.remove("data"))?),
        _ => None,
    }
}

fn persist<T>(attempt: impl FnMut() -> Result<T>) -> Result<T> {
    retry::with_backoff(attempt, |error| error.is::<Outage>())
}

fn json(reply: &Response<Vec<u8>>) -> Result<Value> {
    if reply.body().is_empty() {
        return Ok(Value::Null);
    }
    serde_json::from_slice(reply.body())
        .context("the reply is not JSON: check --forge and --api-url")
}

/// Only the query of a link is used: a server behind a proxy names itself by another host.
fn next_query(
    reply: &Response<Vec<u8>>,
    first: &str,
    pages: usize,
    items: usize,
) -> Option<String> {
    let links = reply.headers().get_all("link").into_iter().filter_map(|link| link.to_str().ok());
    let linked = links.flat_map(|links| links.split('<')).find_map(|link| {
        let (url, relation) = link.split_once('>')?;
        relation.contains("next").then_some(url.split_once('?')?.1.to_owned())
    });
    let number = |name| header(reply, name)?.parse::<usize>().ok();
    let counted = number("x-total-count").filter(|&total| items < total).map(|_| pages + 1);
    linked.or_else(|| Some(format!("{first}&page={}", number("x-next-page").or(counted)?)))
}

/// A company's own certificate authority is named as it is for curl and OpenSSL.
fn trusted_roots() -> Result<RootCerts> {
    let Some(path) = environment("SSL_CERT_FILE") else { return Ok(RootCerts::WebPki) };
    let context = || format!("cannot read SSL_CERT_FILE, {path}");
    let mut certificates = Vec::new();
    for item in parse_pem(&fs::read(&path).with_context(context)?) {
        if let PemItem::Certificate(certificate) = item.with_context(context)? {
            certificates.push(certificate);
        }
    }
    Ok(RootCerts::new_with_certs(&certificates))
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl fmt::Display for Outage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Refusal {}
impl std::error::Error for Outage {}
