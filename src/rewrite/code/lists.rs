//! Code that is built around lists which the user may have written on several lines.

use smol_str::SmolStr;

use super::kind::{Code, Kind, Layout};
use super::print::gaps;

impl Code {
    /// Not broken for its length where a part has lines of its own: `f([` … `], 0)`.
    pub fn around_lines(&self) -> Code {
        let gaps = gaps(&self.0.kind, self.0.parts.len());
        self.changed(|tree| tree.layout = Layout::Written(gaps.into(), 0))
    }

    /// Two tuples that have elements as one, with the comments of both.
    pub fn joined_with(&self, other: &Code) -> Option<Code> {
        let (first, second) = (self.gaps_of_tuple()?, other.gaps_of_tuple()?);
        let is_bare = |gap: &SmolStr| gap.chars().all(|it| matches!(it, '[' | ']' | ',' | ' '));
        let layout = if first.iter().chain(&second).all(is_bare) {
            Layout::Automatic
        } else {
            let (mut all, second) = (a_line_each(&first)?, a_line_each(&second)?);
            all[0].insert_str(0, "[\n");
            all.last_mut()?.push_str(&second[0]);
            all.extend_from_slice(&second[1..]);
            all.last_mut()?.push(']');
            Layout::Written(all.into_iter().map(SmolStr::from).collect(), 0)
        };
        let joined = Code::from_tree(Kind::Tuple, [self.parts(), other.parts()].concat(), layout);
        Some(joined.resting_on(self).resting_on(other))
    }

    fn gaps_of_tuple(&self) -> Option<Vec<SmolStr>> {
        let tuple = self.unwrapped();
        (*tuple.kind() == Kind::Tuple && !tuple.parts().is_empty()).then(|| match &tuple.0.layout {
            Layout::Written(written, _) => written.to_vec(),
            _ => gaps(&Kind::Tuple, tuple.parts().len()),
        })
    }
}

/// The gaps of a tuple without its brackets, so that each element ends a line with a comma.
fn a_line_each(gaps: &[SmolStr]) -> Option<Vec<String>> {
    let [open, between @ .., close] = gaps else { return None };
    let (lead, tail) = (open.strip_prefix('[')?.trim_start(), close.strip_suffix(']')?.trim_end());
    let comma = if tail.trim_start().starts_with(',') { "" } else { "," };
    let between = between.iter().map(|gap| if gap == ", " { ",\n" } else { gap });
    let gaps = [lead].into_iter().chain(between).map(str::to_owned);
    Some(gaps.chain([format!("{comma}{tail}\n")]).collect())
}
