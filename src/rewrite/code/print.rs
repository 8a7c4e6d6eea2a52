//! The only place that turns code into text, and decides where its lines break.
//!
//! It writes no indentation: `edit/` lays the lines out where they land.

use std::fmt;

use smol_str::SmolStr;

use super::kind::{Code, Kind, Layout};
use super::precedence::Slot;
use crate::syntax::{BinaryOperator, UnaryOperator, quote};

const LONGEST_LINE: usize = 80;
/// A line that its author liked long may grow by this much before it is broken.
const MOST_GROWTH: usize = LONGEST_LINE / 4;

impl Code {
    /// As the value of an argument.
    pub fn print(&self) -> String {
        self.print_in(Slot::ARGUMENT, true)
    }

    pub(super) fn print_in(&self, slot: Slot, may_break: bool) -> String {
        slot.fit(self).text(may_break)
    }

    /// How many characters it has before any line is broken for its length.
    pub fn width(&self) -> usize {
        self.text(false).len()
    }

    /// With no line broken for its length, as a `condition` is usually written.
    pub fn on_one_line(&self) -> Code {
        self.changed(|tree| tree.layout = Layout::Unbroken)
    }

    fn text(&self, may_break: bool) -> String {
        let tree = &*self.0;
        let may_break = may_break && !matches!(tree.layout, Layout::Unbroken);
        let unbroken = may_break.then(|| self.text(false));
        let longest = match tree.layout {
            Layout::Written(_, written) => LONGEST_LINE.max(written + MOST_GROWTH),
            _ => LONGEST_LINE,
        };
        let is_long = unbroken.as_ref().is_some_and(|text| text.len() > longest);
        let has_lines = unbroken.as_ref().is_some_and(|text| text.contains('\n'));
        if let Some(text) = unbroken.filter(|_| !is_long) {
            return text;
        }
        let breaks = match (&tree.layout, &tree.kind) {
            (Layout::Broken, _) => true,
            (Layout::Written(..), _) | (_, Kind::Conditional) => is_long && !has_lines,
            (Layout::Automatic | Layout::Unbroken, _) => is_long,
        };
        let part =
            |(place, part): (usize, &Code)| part.text(may_break && !stays_whole(&tree.kind, place));
        let mut parts: Vec<String> = tree.parts.iter().enumerate().map(part).collect();
        // A conditional brings parentheses of its own when it breaks.
        if let (Kind::Wrapped, [inner], true) = (&tree.kind, &tree.parts[..], breaks)
            && inner.0.kind == Kind::Conditional
            && !inner.text(false).contains('\n')
            && parts[0].contains('\n')
        {
            return parts.remove(0);
        }
        let gaps = match (breaks.then(|| broken_gaps(&tree.kind, parts.len())), &tree.layout) {
            (Some(Some(gaps)), _) => gaps,
            (_, Layout::Written(gaps, _)) => gaps.to_vec(),
            _ => gaps(&tree.kind, parts.len()),
        };
        let mut text = String::from(&*gaps[0]);
        for ((part, code), gap) in parts.iter().zip(&tree.parts).zip(&gaps[1..]) {
            let needs_line_end = ends_with_heredoc(code) && !gap.starts_with(['\r', '\n']);
            let is_last = needs_line_end && gap.is_empty();
            // `terraform fmt` takes `in (` for a call.
            let is_new = !matches!(code.0.layout, Layout::Written(..));
            if is_new && part.starts_with('(') && text.ends_with(" in ") && self.as_for().is_some()
            {
                text.pop();
            }
            text.extend([part.as_str(), if needs_line_end && !is_last { "\n" } else { "" }, gap]);
        }
        text
    }
}

/// For messages: with no line broken for its length.
impl fmt::Display for Code {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text(false))
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// Whether the part at `place` reads worse over several lines than on a long one.
pub(super) fn stays_whole(outer: &Kind, place: usize) -> bool {
    match *outer {
        Kind::Template(_) | Kind::Directives(_) | Kind::Binary(_) | Kind::Unary(_) => true,
        Kind::Conditional => place == 0,
        Kind::Index => place == 1,
        Kind::Object => place.is_multiple_of(2),
        Kind::For { has_key, .. } => place != 2 + usize::from(has_key),
        _ => false,
    }
}

fn ends_with_heredoc(code: &Code) -> bool {
    let Layout::Written(gaps, _) = &code.0.layout else {
        return matches!(code.0.kind, Kind::Conditional | Kind::Binary(_))
            && code.0.parts.last().is_some_and(ends_with_heredoc);
    };
    gaps[0].starts_with("<<")
        || gaps.last().is_some_and(|gap| gap.is_empty())
            && code.0.parts.last().is_some_and(ends_with_heredoc)
}

/// The text before, between and after `count` parts on one line.
pub(super) fn gaps(kind: &Kind, count: usize) -> Vec<SmolStr> {
    let only = |text: &str| vec![text.into()];
    match kind {
        Kind::Null => only("null"),
        Kind::Bool(value) => only(&value.to_string()),
        Kind::Number(value) => only(&value.to_string()),
        Kind::String(text) => only(&quote(text)),
        Kind::Name(name) | Kind::ForNames(None, name) => only(name),
        Kind::ForNames(Some(key), value) => only(&format!("{key}, {value}")),
        Kind::Template(literals) => template_gaps(literals),
        Kind::Directives(gaps) => gaps.clone(),
        Kind::Wrapped => list("(", &[], ")", 1),
        Kind::Tuple => list("[", &[", "], "]", count),
        Kind::Object if count == 0 => only("{}"),
        Kind::Object => list("{ ", &[" = ", ", "], " }", count),
        Kind::Attribute(name) => list("", &[], &format!(".{name}"), 1),
        Kind::Index => list("", &["["], "]", 2),
        Kind::LegacyIndex(index) => list("", &[], &format!(".{index}"), 1),
        Kind::Splat => list("", &[], "[*]", 1),
        Kind::LegacySplat => list("", &[], ".*", 1),
        Kind::Call { name, expands } => {
            list(&format!("{name}("), &[", "], if *expands { "...)" } else { ")" }, count)
        }
        Kind::Unary(UnaryOperator::Not) => list("!", &[], "", 1),
        Kind::Unary(UnaryOperator::Negate) => list("-", &[], "", 1),
        Kind::Binary(operator) => list("", &[symbol(*operator)], "", 2),
        Kind::Conditional => list("", &[" ? ", " : "], "", 3),
        Kind::For { has_key, groups } => for_gaps(*has_key, *groups, count, " "),
    }
}

/// With a line for each part, where the kind has such a form.
fn broken_gaps(kind: &Kind, count: usize) -> Option<Vec<SmolStr>> {
    Some(match kind {
        _ if count == 0 => return None,
        Kind::Tuple => list("[\n", &[",\n"], ",\n]", count),
        Kind::Object => list("{\n", &[" = ", "\n"], "\n}", count),
        Kind::Call { name, expands: false } if count > 1 => {
            list(&format!("{name}(\n"), &[",\n"], ",\n)", count)
        }
        Kind::Conditional => list("(\n", &["\n? ", "\n: "], "\n)", 3),
        Kind::For { has_key, groups } => for_gaps(*has_key, *groups, count, "\n"),
        _ => return None,
    })
}

fn list(open: &str, separators: &[&str], close: &str, count: usize) -> Vec<SmolStr> {
    if count == 0 {
        return vec![[open, close].concat().into()];
    }
    let between = separators.iter().cycle().take(count - 1).copied();
    [open].into_iter().chain(between).chain([close]).map(SmolStr::from).collect()
}

fn for_gaps(has_key: bool, groups: bool, count: usize, space: &str) -> Vec<SmolStr> {
    let (open, close) = if has_key { ("{", "}") } else { ("[", "]") };
    let padding = if has_key || space == "\n" { space } else { "" };
    let mut dots = if groups { "..." } else { "" };
    let mut gaps = vec![format!("{open}{padding}for "), " in ".to_owned(), format!(" :{space}")];
    gaps.extend(has_key.then(|| " => ".to_owned()));
    if gaps.len() < count {
        gaps.push(format!("{}{space}if ", std::mem::take(&mut dots)));
    }
    gaps.push(format!("{dots}{padding}{close}"));
    gaps.into_iter().map(SmolStr::from).collect()
}

fn template_gaps(literals: &[SmolStr]) -> Vec<SmolStr> {
    let gap = |(place, literal): (usize, &SmolStr)| {
        let (quoted, is_last) = (quote(literal), place + 1 == literals.len());
        let start = if place == 0 { "\"" } else { "}" };
        match (is_last, &quoted[1..quoted.len() - 1]) {
            (true, text) => format!("{start}{text}\""),
            // A dollar sign before an interpolation would escape it.
            (false, text) if text.ends_with('$') => format!("{start}${{{quoted}}}${{"),
            (false, text) => format!("{start}{text}${{"),
        }
    };
    literals.iter().enumerate().map(gap).map(SmolStr::from).collect()
}

fn symbol(operator: BinaryOperator) -> &'static str {
    use BinaryOperator::*;
    match operator {
        Or => " || ",
        And => " && ",
        Equal => " == ",
        NotEqual => " != ",
        Less => " < ",
        LessOrEqual => " <= ",
        Greater => " > ",
        GreaterOrEqual => " >= ",
        Add => " + ",
        Subtract => " - ",
        Multiply => " * ",
        Divide => " / ",
        Modulo => " % ",
    }
}
