//! When to ask a server again, and after how long.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use ureq::http::Response;

/// A longer rate limit ends the run; the next one carries on.
pub const LONGEST_WAIT: Duration = Duration::from_secs(300);

/// Tries again after 1, 2 and 4 seconds while the error is one that `may_pass`.
pub fn with_backoff<T>(
    attempt: impl FnMut() -> Result<T>,
    may_pass: impl Fn(&anyhow::Error) -> bool,
) -> Result<T> {
    with_waits(&[1, 2, 4], attempt, may_pass)
}

/// The same, with these waits in seconds.
pub fn with_waits<T>(
    waits: &[u64],
    mut attempt: impl FnMut() -> Result<T>,
    may_pass: impl Fn(&anyhow::Error) -> bool,
) -> Result<T> {
    for &seconds in waits {
        match attempt() {
            Err(error) if may_pass(&error) => std::thread::sleep(Duration::from_secs(seconds)),
            result => return result,
        }
    }
    attempt()
}

pub fn may_pass(error: &ureq::Error) -> bool {
    match error {
        // An untrusted certificate arrives as invalid data.
        ureq::Error::Io(error) => error.kind() != std::io::ErrorKind::InvalidData,
        ureq::Error::Timeout(_) | ureq::Error::ConnectionFailed | ureq::Error::Protocol(_) => true,
        _ => false,
    }
}

/// How long a reply says to wait, if it means that the request was put off rather than refused.
pub fn wait_asked(reply: &Response<Vec<u8>>, attempt: u32, now: Timestamp) -> Option<Duration> {
    let until = |second: i64| second.saturating_sub(now.as_second()).max(0).unsigned_abs() + 1;
    let retry_after = header(reply, "retry-after").and_then(|value| {
        let date = || jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(value).ok();
        value.parse().ok().or_else(|| Some(until(date()?.as_second())))
    });
    let quota = |name: &str| {
        let value = header(reply, &format!("x-{name}")).or_else(|| header(reply, name))?;
        value.parse::<i64>().ok()
    };
    let reset = quota("ratelimit-reset").filter(|_| quota("ratelimit-remaining").unwrap_or(0) == 0);
    // GitHub answers 403 as well as 429, and for a secondary limit may say so only in words.
    let limited = quota("ratelimit-remaining") == Some(0)
        || String::from_utf8_lossy(reply.body()).contains("rate limit");
    let seconds = match reply.status().as_u16() {
        403 if !limited => retry_after?,
        403 | 429 => retry_after.or(reset.map(until)).unwrap_or(60 << attempt),
        503 => retry_after?,
        _ => return None,
    };
    Some(Duration::from_secs(seconds))
}

pub fn header<'a>(reply: &'a Response<Vec<u8>>, name: &str) -> Option<&'a str> {
    reply.headers().get(name)?.to_str().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait(status: u16, headers: &[(&str, &str)], body: &str) -> Option<u64> {
        let reply = Response::builder().status(status);
        let reply = headers.iter().fold(reply, |reply, (name, value)| reply.header(*name, *value));
        let now = Timestamp::from_second(1000).unwrap();
        wait_asked(&reply.body(body.into()).unwrap(), 0, now).map(|wait| wait.as_secs())
    }

    #[test]
    fn waits_as_long_as_each_forge_asks() {
        assert_eq!(wait(429, &[("Retry-After", "7")], ""), Some(7));
        assert_eq!(wait(403, &[("Retry-After", "7")], ""), Some(7));
        assert_eq!(wait(503, &[("Retry-After", "Thu, 01 Jan 1970 00:17:00 GMT")], ""), Some(21));
        let spent = [("X-RateLimit-Remaining", "0"), ("X-RateLimit-Reset", "1030")];
        assert_eq!(wait(403, &spent, ""), Some(31));
        assert_eq!(wait(429, &[("RateLimit-Reset", "900")], ""), Some(1));
        let unspent = [("X-RateLimit-Remaining", "9"), ("X-RateLimit-Reset", "4000")];
        assert_eq!(wait(403, &unspent, "You have exceeded a secondary rate limit"), Some(60));
    }

    #[test]
    fn a_refusal_is_not_a_rate_limit() {
        let unspent = [("X-RateLimit-Remaining", "9"), ("X-RateLimit-Reset", "4000")];
        assert_eq!(wait(403, &unspent, "Resource not accessible"), None);
        assert_eq!(wait(503, &[], ""), None);
        assert_eq!(wait(404, &[("Retry-After", "7")], ""), None);
    }
}
