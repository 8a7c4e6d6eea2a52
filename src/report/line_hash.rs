//! The fingerprint by which GitHub's code scanning follows an alert: `primaryLocationLineHash`.
//!
//! It is the value that `upload-sarif` adds where there is none. Any other would close each alert
//! that was uploaded that way, and get a warning from it.

use std::iter::{once, repeat};

use rustc_hash::FxHashMap;

/// In UTF-16 units from the start of a line, without blanks.
const HASHED: usize = 100;
const BASE: u64 = 37;

/// One for each line.
pub fn line_hashes(text: &str) -> Vec<String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace([' ', '\t'], "");
    let units = Vec::from_iter(text.encode_utf16().chain([u16::MAX]));
    let later = (1..units.len()).filter(|at| units[at - 1] == u16::from(b'\n'));
    let mut counts = FxHashMap::<u64, usize>::default();
    let hash = |start: usize| {
        let padded = units[start..].iter().chain(repeat(&0)).take(HASHED);
        let hash = padded.fold(0u64, |sum, &it| sum.wrapping_mul(BASE).wrapping_add(it.into()));
        let count = counts.entry(hash).or_default();
        *count += 1;
        format!("{hash:x}:{count}")
    };
    once(0).chain(later).map(hash).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The values are those that github/codeql-action tests itself with.
    #[test]
    fn it_agrees_with_github() {
        assert_eq!(line_hashes(""), ["c129715d7a2bc9a3:1"]);
        for text in [" a\nb\n  \t\tc\n d", "a\r\nb\r\nc\r\nd"] {
            let expected =
                "271789c17abda88f:1 54703d4cd895b18:1 180aee12dab6264:1 a23a3dc5e078b07b:1";
            assert_eq!(line_hashes(text).join(" "), expected);
        }
    }

    #[test]
    fn lines_that_are_alike_are_numbered() {
        let hashes = line_hashes(&"count = length(var.ids)\n".repeat(20));
        assert_eq!(hashes[1], hashes[0].replace(":1", ":2"));
    }
}
