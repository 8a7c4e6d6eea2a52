//! Markdown in which text from the repository stays text, cut to a length.

/// In a list, so that a long one leaves room for the sections after it.
pub const MOST_ITEMS: usize = 25;
const CUT_NOTE: &str = "\n_Cut to fit. `tffix --dry-run` shows everything._\n";

/// Takes whole pieces until one does not fit, so that a cut never breaks the markup.
pub struct Document {
    text: String,
    room: usize,
    is_cut: bool,
}

impl Document {
    pub fn new(limit: usize) -> Self {
        Self { text: String::new(), room: limit.saturating_sub(CUT_NOTE.len() + 2), is_cut: false }
    }

    pub fn paragraph(&mut self, markdown: &str) {
        self.push(format!("\n{markdown}\n"));
    }

    /// A heading and its items, or nothing without items. At most `most` of them are shown.
    pub fn list(&mut self, heading: &str, items: impl IntoIterator<Item = String>, most: usize) {
        let mut items = items.into_iter().peekable();
        if items.peek().is_some() {
            self.push(format!("\n{heading}\n\n"));
        }
        for item in items.by_ref().take(most) {
            self.push(format!("- {item}\n"));
        }
        match items.count() {
            0 => {}
            more => self.push(format!("- and {more} more\n")),
        }
    }

    /// As many lines of `code` as fit, in a fence that none of them can close.
    pub fn fenced(&mut self, language: &str, code: &str) {
        let fence = "`".repeat(longest_run(code).max(2) + 1);
        let room = self.room.saturating_sub(self.text.len() + 2 * fence.len() + language.len() + 4);
        let code = code
            .replace("\r\n", "\n")
            .replace(|c: char| c.is_control() && c != '\n' && c != '\t', " ");
        let code = code.trim_end_matches('\n');
        let fitting = &code[..code.floor_char_boundary(room)];
        let whole_lines = fitting.rsplit_once('\n').map_or("", |(lines, _)| lines);
        let shown = if fitting == code { code } else { whole_lines };
        if !shown.is_empty() {
            self.push(format!("\n{fence}{language}\n{shown}\n{fence}\n"));
        }
        self.is_cut |= shown != code;
    }

    pub fn finish(self) -> String {
        format!("{}{}", self.text.trim_start(), if self.is_cut { CUT_NOTE } else { "" })
    }

    fn push(&mut self, piece: String) {
        self.is_cut |= self.text.len() + piece.len() > self.room;
        if !self.is_cut {
            self.text.push_str(&piece);
        }
    }
}

/// A code span, within which no forge links or mentions anything.
pub fn code(text: &str) -> String {
    let text = one_line(text);
    let ticks = "`".repeat(longest_run(&text) + 1);
    let padding = if text.is_empty() || text.contains('`') { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

/// A sentence in which backticks quote code and nothing else is markup.
pub fn prose(text: &str) -> String {
    let mut markdown = String::new();
    let text = one_line(text);
    let mut rest = text.as_str();
    while let Some((before, (quoted, after))) =
        rest.split_once('`').and_then(|(before, tail)| Some((before, tail.split_once('`')?)))
    {
        // Two spans side by side would read as one longer run of backticks.
        let gap = if before.is_empty() && !markdown.is_empty() { " " } else { "" };
        markdown.extend([gap, &escape(before), &code(quoted)]);
        rest = after;
    }
    markdown + &escape(rest)
}

/// For titles and commit messages, which have no quoting: a word joiner, which has no width,
/// keeps `@name` and `#1` from meaning anything.
pub fn inert(text: &str) -> String {
    let mut inert = String::new();
    for character in one_line(text).chars() {
        inert.push(character);
        if matches!(character, '@' | '#' | '!') {
            inert.push('\u{2060}');
        }
    }
    inert
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in inert(text).chars() {
        if "\\`*_[]<>&~|$".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn longest_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        assert_eq!(code("a`b\n/close"), "`` a`b /close ``");
        assert_eq!(prose("`@x_y` <b> @all #1 `"), "`@x_y` \\<b\\> @\u{2060}all #\u{2060}1 \\`");
        assert_eq!(prose("`a``b`"), "`a` `b`");
    }

    #[test]
    fn a_fence_outlasts_the_backticks_in_it() {
        let mut document = Document::new(1000);
        document.fenced("diff", " ```\r\n @all\r\n");
        assert_eq!(document.finish(), "````diff\n ```\n @all\n````\n");
    }

    #[test]
    fn a_cut_keeps_to_the_limit_and_closes_the_fence() {
        for limit in 60..200 {
            let mut document = Document::new(limit);
            document.paragraph("Start");
            document.fenced("hcl", &"é = 1\n".repeat(100));
            document.paragraph("End");
            let text = document.finish();
            assert!(text.len() <= limit && text.ends_with(CUT_NOTE), "{text}");
            assert_eq!(text.matches("```").count() % 2, 0, "{text}");
            assert!(!text.contains("End"));
        }
    }
}
