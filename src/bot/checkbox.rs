//! The task-list boxes by which people ask the bot for something.
//!
//! Each is told by the comment that ends its line. That is stored, so it never changes.

use super::digest::digest;
use super::marker::{BoxMarker, Found, Marker, Stored};

#[derive(Clone, Copy)]
pub enum Checkbox<'a> {
    /// In a pull request.
    Regenerate,
    /// On the dashboard, for a fix on this branch.
    Reopen(&'a str, &'a Marker),
    Approve(&'a str, &'a Marker),
}

impl<'a> Checkbox<'a> {
    /// An item of a list, without its bullet.
    pub fn item(self, label: &str, is_ticked: bool) -> String {
        let marker = self.marker().map(|it| BoxMarker::of(it).line()).unwrap_or_default();
        format!("[{}] {label} {marker}{}", if is_ticked { 'x' } else { ' ' }, self.comment())
    }

    pub fn is_in(self, body: &str) -> bool {
        self.mark(body).is_some()
    }

    /// Tells this box's item from the rest. Runs with other codemods offer other fixes on its branch.
    pub fn matcher(self) -> impl Fn(&str) -> bool {
        let comment = self.comment();
        move |item| {
            item.ends_with(&comment)
                && (self.marker().zip(marker_of(item))).is_none_or(|(ours, its)| {
                    ours.codemods.iter().any(|it| its.codemods.contains(it))
                })
        }
    }

    pub fn is_ticked(self, body: &str) -> bool {
        self.mark(body).is_some_and(is_tick)
    }

    /// Only the last counts: text quoted from the repository comes earlier.
    fn mark(self, body: &str) -> Option<char> {
        let matches = self.matcher();
        items(body).rfind(|(_, item)| matches(item)).map(|(mark, _)| mark)
    }

    fn marker(self) -> Option<&'a Marker> {
        match self {
            Self::Regenerate => None,
            Self::Reopen(_, marker) | Self::Approve(_, marker) => Some(marker),
        }
    }

    fn comment(self) -> String {
        match self {
            Self::Regenerate => "<!-- tffix:regenerate -->".to_owned(),
            Self::Reopen(branch, _) => format!("<!-- tffix:reopen {} -->", &digest([branch])[..16]),
            Self::Approve(branch, _) => {
                format!("<!-- tffix:approve {} -->", &digest([branch])[..16])
            }
        }
    }
}

/// The ticked items of a dashboard without their bullets, and what each stands for.
pub fn ticked_items(body: &str) -> impl Iterator<Item = (&str, Marker)> {
    let ticked = items(body).filter(|&(mark, _)| is_tick(mark));
    ticked.filter_map(|(_, item)| Some((item, marker_of(item)?)))
}

fn marker_of(item: &str) -> Option<Marker> {
    let comments = &item[item.rfind(BoxMarker::OPENING)?..];
    match BoxMarker::find(comments.split_inclusive("-->").next()?) {
        Found::Current(BoxMarker(marker)) => Some(marker),
        _ => None,
    }
}

fn items(body: &str) -> impl DoubleEndedIterator<Item = (char, &str)> {
    body.lines().filter_map(|line| {
        let item = line.trim_end().strip_prefix(['-', '*'])?.strip_prefix(' ')?;
        Some((item.strip_prefix('[')?.chars().next()?, item))
    })
}

fn is_tick(mark: char) -> bool {
    matches!(mark, 'x' | 'X')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by(codemod: &str) -> Marker {
        Marker { codemods: vec![codemod.to_owned()], ..Marker::default() }
    }

    #[test]
    fn a_tick_is_read_as_forges_save_it() {
        let marker = by("static-keys");
        let own = Checkbox::Approve("tffix/a", &marker);
        let body = format!("- {}\r\n", own.item("`tffix/a`", false));
        assert!(own.is_in(&body));
        assert!(!own.is_ticked(&body));
        for ticked in ["- [x]", "* [X]"].map(|it| body.replace("- [ ]", it)) {
            assert!(own.is_ticked(&ticked));
            assert!(!Checkbox::Approve("tffix/b", &marker).is_ticked(&ticked));
            assert!(!Checkbox::Approve("tffix/a", &by("aws-6")).is_ticked(&ticked));
            assert!(!Checkbox::Reopen("tffix/a", &marker).is_ticked(&ticked));
        }
    }

    #[test]
    fn a_stored_tick_stays_readable() {
        let marker =
            r#"<!-- tffix:fix v1 {"fingerprint":"","codemods":["aws-6"],"partial":true} -->"#;
        for marker in ["", marker] {
            let body =
                format!("- [x] `tffix/prod` {marker}<!-- tffix:approve be654bd019552bfd -->");
            assert!(Checkbox::Approve("tffix/prod", &by("aws-6")).is_ticked(&body));
        }
    }

    #[test]
    fn a_line_of_the_diff_ticks_nothing() {
        let [quoted, own] = [true, false].map(|it| Checkbox::Regenerate.item("Regenerate", it));
        assert!(!Checkbox::Regenerate.is_ticked(&format!("```diff\n- {quoted}\n```\n- {own}")));
    }
}
