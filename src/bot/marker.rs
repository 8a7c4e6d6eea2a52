//! The bot's only memory: hidden comments in each body that it writes.
//!
//! The format is stored. Fields may be added; any other change needs a new version.

use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

/// What a pull request holds, and what a run must look at to have a say in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Marker {
    /// Of the lines that the change removes and adds, wherever in their files they are.
    pub fingerprint: String,
    #[serde(default)]
    pub codemods: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub roots: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub files: Vec<String>,
    /// There are more roots or files than are listed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub partial: bool,
    #[serde(default, rename = "unsafe", skip_serializing_if = "is_default")]
    pub is_unsafe: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub preventive: bool,
    /// A digest of the other flags that decided what was found.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inputs: String,
    /// Its labels and reviewers have yet to be set.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unassigned: bool,
    /// The bot closed it, so nobody declined it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub withdrawn: bool,
}

/// On the line of a box on the dashboard, for the fix that it stands for.
#[derive(Serialize, Deserialize)]
pub struct BoxMarker(pub Marker);

impl BoxMarker {
    /// It names no path, so that hundreds fit into one body.
    pub fn of(marker: &Marker) -> Self {
        let Marker { codemods, is_unsafe, preventive, inputs, .. } = marker.clone();
        Self(Marker { codemods, is_unsafe, preventive, inputs, partial: true, ..Marker::default() })
    }
}

#[derive(Serialize, Deserialize)]
pub struct DashboardMarker {
    pub base: String,
    /// Bots with different prefixes keep different dashboards.
    pub prefix: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Found<T> {
    Nothing,
    Current(T),
    /// A later tffix wrote it, and may mean things that this one does not know.
    Newer,
}

pub trait Stored: Serialize + for<'a> Deserialize<'a> {
    const OPENING: &'static str;

    fn line(&self) -> String {
        // These occur only within strings, where they could end the comment or mention someone.
        let escape = |c: char| match c {
            '<' | '>' | '@' | '#' | '`' | '!' => format!("\\u{:04x}", c as u32),
            _ => c.to_string(),
        };
        let json = serde_json::to_string(self).unwrap_or_default().replace("--", "-\\u002d");
        format!("{}{VERSION} {} -->", Self::OPENING, json.chars().map(escape).collect::<String>())
    }

    /// Only the first counts: text quoted from the repository comes later.
    fn find(body: &str) -> Found<Self> {
        let line = body.lines().find_map(|line| line.strip_prefix(Self::OPENING));
        let Some((version, rest)) = line.and_then(|line| line.split_once(' ')) else {
            return Found::Nothing;
        };
        let json = rest.trim_end().trim_end_matches("-->");
        match version.parse::<u32>() {
            Ok(VERSION) => serde_json::from_str(json).map_or(Found::Nothing, Found::Current),
            Ok(version) if version > VERSION => Found::Newer,
            _ => Found::Nothing,
        }
    }

    /// `body` with this marker at the top, in place of the one that it had.
    fn stamp(&self, body: &str) -> String {
        let rest: Vec<_> = body.lines().filter(|line| !line.starts_with(Self::OPENING)).collect();
        format!("{}\n\n{}", self.line(), rest.join("\n").trim())
    }
}

impl Stored for Marker {
    const OPENING: &'static str = "<!-- tffix:pr v";
}

impl Stored for BoxMarker {
    const OPENING: &'static str = "<!-- tffix:fix v";
}

impl Stored for DashboardMarker {
    const OPENING: &'static str = "<!-- tffix:dashboard v";
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_1_stays_readable() {
        let body = "A note.\r\n<!-- tffix:pr v1 {\"fingerprint\":\"ab\",\"roots\":[\"net\"],\
                    \"unsafe\":true,\"withdrawn\":true,\"later\":1} -->\r\ntext";
        let Found::Current(marker) = Marker::find(body) else { panic!("no marker") };
        assert_eq!((marker.fingerprint.as_str(), &marker.roots[..]), ("ab", &["net".into()][..]));
        assert!(marker.is_unsafe && marker.withdrawn && !marker.preventive);
    }

    #[test]
    fn no_folder_name_ends_the_comment() {
        let marker = Marker { roots: vec!["a --->\n@all #1".into()], ..Default::default() };
        let line = marker.line();
        assert_eq!(line.matches("--").count(), 2, "{line}");
        assert!(!line.contains(['@', '#', '\n']));
        assert_eq!(Marker::find(&line), Found::Current(marker));
    }

    #[test]
    fn tells_a_newer_marker_from_a_damaged_one() {
        assert_eq!(Marker::find("<!-- tffix:pr v2 anything -->"), Found::Newer);
        assert_eq!(Marker::find("<!-- tffix:pr v1 {\"finger -->"), Found::Nothing);
        assert_eq!(Marker::find("> <!-- tffix:pr v1 {\"fingerprint\":\"a\"} -->"), Found::Nothing);
    }
}
