//! Unified diffs, for `git apply` and for people.

use std::path::Path;

use rayon::prelude::*;
use similar::{ChangeTag, TextDiff};

use super::hunks::hunks;
use super::relative;
use super::terminal::{Palette, printable};
use crate::edit::FileChange;

/// Larger rewrites are coloured by the line: comparing their words is slow and shows little.
const MAX_LINES_FOR_WORDS: usize = 60;

/// A patch that `git apply`, run in `base`, turns into exactly `changes`.
///
/// It has no `diff --git` lines. With them, git would take paths to start at the top of the
/// repository, and in a subfolder would silently apply nothing.
pub fn patch(changes: &[FileChange], base: &Path) -> String {
    let file_patch = |change: &FileChange| {
        let mut text = header(change, base);
        for hunk in hunks(change) {
            text += &hunk.header;
            text.push('\n');
            for (tag, line) in &hunk.lines {
                text.push(sign(*tag));
                text += line;
                if !line.ends_with('\n') {
                    text += "\n\\ No newline at end of file\n";
                }
            }
        }
        text
    };
    changes.par_iter().map(file_patch).collect()
}

/// The same for a terminal: printable and, in colour, with the changed words marked.
pub fn readable_patch(changes: &[FileChange], base: &Path, palette: Palette) -> String {
    let mut text = String::new();
    for change in changes {
        let path = relative(&change.path, base);
        let old = if change.before.is_some() { &format!("a/{path}") } else { "/dev/null" };
        let new = if change.is_removal { "/dev/null" } else { &format!("b/{path}") };
        for line in [format!("--- {old}"), format!("+++ {new}")] {
            text += &(palette.paint(Palette::STRONG, &line) + "\n");
        }
        for hunk in hunks(change) {
            text += &(palette.paint(Palette::PLACE, &hunk.header) + "\n");
            let is_context = |line: &(ChangeTag, String)| line.0 == ChangeTag::Equal;
            for run in hunk.lines.chunk_by(|a, b| is_context(a) == is_context(b)) {
                if palette.color && !is_context(&run[0]) && run.len() <= MAX_LINES_FOR_WORDS {
                    push_by_word(&mut text, run, palette);
                } else {
                    for (tag, line) in run {
                        push_line(&mut text, *tag, &[(false, &printable(line))], palette);
                    }
                }
            }
        }
    }
    text
}

fn push_by_word(text: &mut String, run: &[(ChangeTag, String)], palette: Palette) {
    let side = |wanted| -> String {
        run.iter().filter(|(tag, _)| *tag == wanted).map(|(_, line)| printable(line)).collect()
    };
    let (old, new) = (side(ChangeTag::Delete), side(ChangeTag::Insert));
    for line in TextDiff::from_lines(&old, &new).iter_all_inline_changes_deadline(None) {
        push_line(text, line.tag(), line.values(), palette);
    }
}

/// Each of `parts` says whether it stands out.
fn push_line(text: &mut String, tag: ChangeTag, parts: &[(bool, &str)], palette: Palette) {
    let paint = |stands_out: bool, part: &str| {
        let style = match tag {
            ChangeTag::Equal => return part.to_owned(),
            ChangeTag::Delete => Palette::REMOVED,
            ChangeTag::Insert => Palette::ADDED,
        };
        palette.paint(if stands_out { style.invert() } else { style }, part)
    };
    *text += &paint(false, sign(tag).encode_utf8(&mut [0; 4]));
    for &(stands_out, part) in parts {
        *text += &paint(stands_out && !part.trim().is_empty(), part.trim_end_matches('\n'));
    }
    text.push('\n');
}

fn sign(tag: ChangeTag) -> char {
    match tag {
        ChangeTag::Equal => ' ',
        ChangeTag::Delete => '-',
        ChangeTag::Insert => '+',
    }
}

fn header(change: &FileChange, base: &Path) -> String {
    let path = relative(&change.path, base);
    let old = if change.before.is_some() { &git_name("a", &path) } else { "/dev/null" };
    let new = if change.is_removal { "/dev/null" } else { &git_name("b", &path) };
    format!("--- {old}\n+++ {new}\n")
}

/// A tab ends a name that holds spaces, and one with stranger characters is quoted as in C.
fn git_name(side: &str, path: &str) -> String {
    if !path.contains(|c: char| c.is_control() || c == '"' || c == '\\') {
        return format!("{side}/{path}{}", if path.contains(' ') { "\t" } else { "" });
    }
    let escape = |byte: u8| match byte {
        b'"' | b'\\' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{side}/{}\"", path.bytes().map(escape).collect::<String>())
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Few distinct lines, so that edits can slide far along repeats.
    fn lines(most: usize) -> impl Strategy<Value = String> {
        let line =
            prop::sample::select(&["a\n", "a\n", "}\n", "\n", "é\r\n", "b\r", "-- x\n", "c"][..]);
        prop::collection::vec(line, 0..most).prop_map(|lines| lines.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 128,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn git_turns_the_patch_into_the_change(
            kept in [lines(80), lines(12), lines(80)],
            old in [lines(4), lines(4)],
            new in [lines(4), lines(4)],
            exists in prop::bool::weighted(0.9),
        ) {
            let text = |[one, two]: &[String; 2]| format!("{}{one}{}{two}{}", kept[0], kept[1], kept[2]);
            let (before, after) = (text(&old), text(&new));
            prop_assume!(before != after && !after.is_empty());
            let folder = tempfile::tempdir()?;
            let path = folder.path().join("main.tf");
            if exists {
                std::fs::write(&path, &before)?;
            }
            let change = FileChange::new(path.clone(), exists.then(|| before.into()), &after);
            std::fs::write(folder.path().join("patch"), patch(&[change], folder.path()))?;

            let mut git = Command::new("git");
            git.current_dir(&folder).env("GIT_CONFIG_GLOBAL", "/dev/null");
            let output = git.args(["apply", "--verbose", "patch"]).output()?;
            let said = String::from_utf8_lossy(&output.stderr);
            prop_assert!(output.status.success() && !said.contains("offset"), "{said}");
            prop_assert_eq!(std::fs::read_to_string(path)?, after);
        }
    }
}
