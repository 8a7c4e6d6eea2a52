//! The ways in which editors save a file.

use crate::support::example::configuration;
use crate::support::{Files, assert_same_files};

#[derive(Clone, Copy, Debug)]
pub enum SavedForm {
    Plain,
    Crlf,
    ByteOrderMark,
    NoLastNewline,
}

impl SavedForm {
    pub const UNUSUAL: [SavedForm; 3] = [Self::Crlf, Self::ByteOrderMark, Self::NoLastNewline];

    /// `text`, in whatever form it is, saved in this one.
    pub fn of(self, text: &str) -> String {
        let plain = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let unended = plain.strip_suffix('\n').unwrap_or(&plain);
        match self {
            Self::Plain => format!("{unended}\n"),
            Self::Crlf => format!("{unended}\n").replace('\n', "\r\n"),
            Self::ByteOrderMark => format!("\u{feff}{unended}\n"),
            Self::NoLastNewline => unended.to_owned(),
        }
    }

    pub fn of_files(self, files: &Files) -> Files {
        let saved = configuration(files).map(|(name, text)| (name.into(), self.of(text).into()));
        files.clone().into_iter().chain(saved).collect()
    }

    /// `result` comes from fixing `original` in this form. It must be `fixed` in this form, though
    /// a new file may be in any.
    pub fn assert_same_result(self, original: &Files, fixed: &Files, result: Files) {
        let (old, new): (Files, Files) =
            result.into_iter().partition(|(name, _)| original.contains_key(name));
        let result = old.into_iter().chain(self.of_files(&new)).collect();
        assert_same_files(
            &self.of_files(fixed),
            &result,
            &format!("{self:?} gives another result"),
        );
    }
}
