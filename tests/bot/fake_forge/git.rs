//! Git over HTTP, through `git http-backend`, for those who have the token.

use std::io::{Seek, Write};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Reply, Request, Store, TOKEN};

pub fn answer(store: &mut Store, request: &Request) -> Reply {
    let login = request.header("authorization").strip_prefix("Basic ").unwrap_or_default();
    if !BASE64_STANDARD.decode(login).unwrap().ends_with(format!(":{TOKEN}").as_bytes()) {
        return Reply::error(401, "Log in").with("WWW-Authenticate", "Basic realm=\"git\"");
    }
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(&request.body).and_then(|()| input.rewind()).unwrap();
    let mut backend = store.disk.command("git");
    backend.arg("http-backend").stdin(input).env("GIT_PROJECT_ROOT", &store.disk.dir).envs([
        ("GIT_HTTP_EXPORT_ALL", "1"),
        ("REMOTE_USER", "bot"),
        ("REQUEST_METHOD", &request.method),
        ("PATH_INFO", &request.path),
        ("QUERY_STRING", &request.query),
        ("CONTENT_TYPE", request.header("content-type")),
        ("HTTP_CONTENT_ENCODING", request.header("content-encoding")),
        ("HTTP_GIT_PROTOCOL", request.header("git-protocol")),
    ]);
    let output = backend.output().unwrap().stdout;
    store.follow_branches();
    let end = output.windows(4).position(|window| window == b"\r\n\r\n").unwrap();
    let mut reply = Reply { status: 200, headers: Vec::new(), body: output[end + 4..].to_vec() };
    for line in String::from_utf8_lossy(&output[..end]).lines() {
        match line.split_once(": ").unwrap() {
            ("Status", status) => reply.status = status[..3].parse().unwrap(),
            (name, value) => reply = reply.with(name, value),
        }
    }
    reply
}
