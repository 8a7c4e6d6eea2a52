//! Colour, and keeping users' text from steering a terminal.

use std::borrow::Cow;

use anstyle::{AnsiColor, Style};

#[derive(Clone, Copy)]
pub struct Palette {
    pub color: bool,
}

impl Palette {
    pub const STRONG: Style = Style::new().bold();
    pub const ERROR: Style = AnsiColor::BrightRed.on_default().bold();
    pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
    pub const PLACE: Style = AnsiColor::Cyan.on_default();
    pub const REMOVED: Style = AnsiColor::Red.on_default();
    pub const ADDED: Style = AnsiColor::Green.on_default();

    /// `text`, made printable, in `style`.
    pub fn paint(self, style: Style, text: &str) -> String {
        let text = printable(text);
        if self.color { format!("{style}{text}{style:#}") } else { text.into_owned() }
    }
}

/// `text` with a visible symbol for each character that a terminal would obey, tabs and line
/// ends aside. A CRLF becomes a plain line end, and a byte-order mark goes.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(|c| visible_symbol(c).is_some()) {
        return text.into();
    }
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    text.chars().map(|c| visible_symbol(c).unwrap_or(c)).collect()
}

fn visible_symbol(c: char) -> Option<char> {
    match c {
        '\t' | '\n' => None,
        // Unicode has a picture of each of these.
        '\0'..='\x1f' => char::from_u32(0x2400 + c as u32),
        // The rest of the controls, and those that reverse the direction of text.
        '\x7f'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' => {
            Some(char::REPLACEMENT_CHARACTER)
        }
        _ => None,
    }
}
