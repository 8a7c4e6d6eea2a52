//! Reads the `count` and `for_each` errors out of the output of a plan.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LoggedError {
    /// From the root's folder.
    pub file: String,
    /// The kind of the block, and its labels. Empty where Terraform had no source to quote.
    pub header: Vec<String>,
    pub line: u32,
}

pub fn parse(log: &str) -> Vec<LoggedError> {
    static PATTERNS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
        [
            r"\x1b?\[[0-9;]*m",
            r"\b(?:Error|Warning): ",
            // A line may break anywhere in it, and CI puts its own words before each line.
            r"(?s)^Invalid (?:count|for_each|enabled) argument.*\b(?:determined|known)\b.*\buntil\b.*\bapply\b",
            r#"(?m)^.*\bon (.+?) line (\d+)(?:, in (\w+(?: "[^"]*")*))?:"#,
            r#"[^\s"]+"#,
        ]
        .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    let [color, start, is_unknown, place, word] = &*PATTERNS;
    let lines = log.lines().map(|line| as_text(line).unwrap_or_else(|| line.to_owned()));
    let text = Vec::from_iter(lines).join("\n");
    let text = color.replace_all(&text, "");
    let error = |diagnostic: &str| {
        let found = place.captures(diagnostic)?;
        let header = word.find_iter(found.get(3).map_or("", |it| it.as_str()));
        Some(LoggedError {
            file: found[1].replace('\\', "/"),
            header: header.map(|it| it.as_str().to_owned()).collect(),
            line: found[2].parse().ok()?,
        })
    };
    let mut errors =
        Vec::from_iter(start.split(&text).filter(|it| is_unknown.is_match(it)).filter_map(error));
    errors.sort();
    errors.dedup();
    errors
}

/// A line of `plan -json` that has a diagnostic, as a plain plan prints that.
fn as_text(line: &str) -> Option<String> {
    let event: Value = line[line.find("{\"")?..].parse().ok()?;
    let text = |pointer: &str| event.pointer(&format!("/diagnostic/{pointer}"))?.as_str();
    let line = event.pointer("/diagnostic/range/start/line")?;
    let block = text("snippet/context").map(|block| format!(", in {block}")).unwrap_or_default();
    let (summary, file, detail) = (text("summary")?, text("range/filename")?, text("detail")?);
    Some(format!("Error: {summary}\non {file} line {line}{block}:\n{detail}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOXED: &str = "\x1b[31m╷\x1b[0m\x1b[0m
\x1b[31m│\x1b[0m \x1b[0m\x1b[1m\x1b[31mError: \x1b[0m\x1b[0m\x1b[1mInvalid count argument\x1b[0m
\x1b[31m│\x1b[0m \x1b[0m
\x1b[31m│\x1b[0m \x1b[0m\x1b[0m  on host/main.tf line 7, in resource \"terraform_data\" \"record\":
\x1b[31m│\x1b[0m \x1b[0m   7:   count = \x1b[4mvar.zone_id != \"\" ? 1 : 0\x1b[0m\x1b[0m
\x1b[31m│\x1b[0m \x1b[0mThe \"count\" value depends on resource attributes that cannot be determined
\x1b[31m│\x1b[0m \x1b[0muntil apply, so Terraform cannot predict how many instances will be created.
\x1b[31m╵\x1b[0m\x1b[0m
";

    fn record() -> Vec<LoggedError> {
        let header = ["resource", "terraform_data", "record"].map(str::to_owned).into();
        vec![LoggedError { file: "host/main.tf".to_owned(), header, line: 7 }]
    }

    #[test]
    fn a_log_is_read_however_it_was_kept() {
        let prefixed =
            |prefix: &str| BOXED.lines().map(|line| format!("{prefix}{line}\r\n")).collect();
        let logs: [String; 6] = [
            BOXED.to_owned(),
            BOXED.replace('\x1b', ""),
            BOXED.replace("host/main", "host\\main"),
            BOXED.repeat(2),
            prefixed("plan on linux\t2026-01-05T10:00:00.1234567Z "),
            prefixed("10:00:00.123 STDERR [net] tofu: "),
        ];
        logs.iter().for_each(|log| assert_eq!(parse(log), record(), "{log}"));
    }

    #[test]
    fn a_json_line_may_follow_a_timestamp() {
        let diagnostic = serde_json::json!({"diagnostic": {
            "summary": "Invalid count argument",
            "detail": "The value cannot be determined until apply.",
            "range": {"filename": "host/main.tf", "start": {"line": 7}},
            "snippet": {"context": "resource \"terraform_data\" \"record\""},
        }});
        assert_eq!(parse(&format!("{{\"type\":\"version\"}}\n10:00 {diagnostic}\n")), record());
    }

    #[test]
    fn opentofu_has_other_words_for_enabled() {
        let log = BOXED.replace("Invalid count", "Invalid enabled");
        assert_eq!(parse(&log.replace("cannot be determined", "won't be known")), record());
    }

    #[test]
    fn other_errors_are_passed_over() {
        let sensitive =
            "Error: Invalid for_each argument\n on a.tf line 2, in module \"a\":\nSensitive values";
        assert_eq!(parse(&format!("{sensitive}\n{BOXED}")), record());
    }
}
