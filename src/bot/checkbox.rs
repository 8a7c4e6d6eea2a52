//! The task-list boxes by which people ask the bot for something.
//!
//! Each is told by the comment that ends its line. That is stored, so it never changes.

use super::digest::digest;

#[derive(Clone, Copy)]
pub enum Checkbox<'a> {
    /// In a pull request.
    Regenerate,
    /// On the dashboard, for the fix of this branch.
    Reopen(&'a str),
    Approve(&'a str),
}

impl<'a> Checkbox<'a> {
    pub fn of_branch(branch: &'a str) -> [Self; 2] {
        [Self::Reopen(branch), Self::Approve(branch)]
    }

    /// An item of a list, without its bullet.
    pub fn item(self, label: &str, is_ticked: bool) -> String {
        format!("[{}] {label} {}", if is_ticked { 'x' } else { ' ' }, self.comment())
    }

    pub fn is_in(self, body: &str) -> bool {
        self.mark(body).is_some()
    }

    pub fn is_item(self, item: &str) -> bool {
        item.ends_with(&self.comment())
    }

    pub fn is_ticked(self, body: &str) -> bool {
        self.mark(body).is_some_and(is_tick)
    }

    /// Only the last counts: text quoted from the repository comes earlier.
    fn mark(self, body: &str) -> Option<char> {
        let comment = self.comment();
        items(body).rfind(|(_, item)| item.ends_with(&comment)).map(|(mark, _)| mark)
    }

    fn comment(self) -> String {
        match self {
            Self::Regenerate => "<!-- tffix:regenerate -->".to_owned(),
            Self::Reopen(branch) => format!("<!-- tffix:reopen {} -->", &digest([branch])[..16]),
            Self::Approve(branch) => format!("<!-- tffix:approve {} -->", &digest([branch])[..16]),
        }
    }
}

/// The ticked items of `body`, without their bullets.
pub fn ticked_items(body: &str) -> impl Iterator<Item = &str> {
    let is_own = |item: &str| item.contains("<!-- tffix:") && item.ends_with("-->");
    items(body).filter(move |&(mark, item)| is_tick(mark) && is_own(item)).map(|(_, item)| item)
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

    #[test]
    fn a_tick_is_read_as_forges_save_it() {
        let body = format!("- {}\r\n", Checkbox::Approve("tffix/a").item("`tffix/a`", false));
        assert!(Checkbox::Approve("tffix/a").is_in(&body));
        assert!(!Checkbox::Approve("tffix/a").is_ticked(&body));
        for ticked in ["- [x]", "* [X]"].map(|it| body.replace("- [ ]", it)) {
            assert!(Checkbox::Approve("tffix/a").is_ticked(&ticked));
            assert!(!Checkbox::Approve("tffix/b").is_ticked(&ticked));
            assert!(!Checkbox::Reopen("tffix/a").is_ticked(&ticked));
        }
    }

    #[test]
    fn a_line_of_the_diff_ticks_nothing() {
        let [quoted, own] = [true, false].map(|it| Checkbox::Regenerate.item("Regenerate", it));
        assert!(!Checkbox::Regenerate.is_ticked(&format!("```diff\n- {quoted}\n```\n- {own}")));
    }
}
