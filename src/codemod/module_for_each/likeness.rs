//! Whether calls are enough alike that one call over a map reads better than they do.

use rustc_hash::FxHashMap;

use crate::rewrite::Code;
use crate::workspace::{Argument, Declaration, SourceAddress};

/// Entries up to this many lines read as the rows of a table, however little else is shared.
const ROW_LINES: usize = 8;
const PAIR_ROW_LINES: usize = 4;
/// How many inputs a small call may have that only some entries set.
const MOST_OPTIONAL: usize = 3;

/// The inputs of a call, read once for all the calls that it is compared with.
pub struct Inputs<'p>(FxHashMap<&'p str, Input>);

struct Input {
    value: Code,
    lines: usize,
}

impl<'p> Inputs<'p> {
    pub fn of(call: &'p Declaration) -> Self {
        let read = |it: Argument<'p>| {
            (it.name(), Input { value: Code::of_argument(it), lines: line_count(it) })
        };
        Self(call.inputs().map(read).collect())
    }
}

/// How the inputs of two calls compare.
#[derive(Default)]
pub struct Likeness {
    set_by_both: usize,
    set_by_one: usize,
    shared_lines: usize,
    /// Those of the call that has more.
    own_lines: usize,
}

impl Likeness {
    pub fn of(left: &Inputs<'_>, right: &Inputs<'_>) -> Self {
        let mut likeness = Self::default();
        for (call, other) in [(left, right), (right, left)] {
            let (mut shared, mut own, mut both) = (0, 0, 0);
            for (name, input) in &call.0 {
                let counterpart = other.0.get(name);
                match counterpart {
                    Some(counterpart) if counterpart.value == input.value => shared += input.lines,
                    _ => own += input.lines,
                }
                both += usize::from(counterpart.is_some());
                likeness.set_by_one += usize::from(counterpart.is_none());
            }
            likeness.set_by_both = both;
            likeness.shared_lines = likeness.shared_lines.max(shared);
            likeness.own_lines = likeness.own_lines.max(own);
        }
        likeness
    }

    /// For three calls or more.
    pub fn suits_a_table(&self) -> bool {
        self.has_one_shape() && (self.own_lines <= ROW_LINES || self.shared_lines >= self.own_lines)
    }

    /// Two calls save less, so they must share more.
    pub fn suits_a_pair(&self) -> bool {
        let is_small = self.own_lines + self.set_by_one <= PAIR_ROW_LINES;
        self.has_one_shape() && (is_small || self.shared_lines >= 2 * self.own_lines)
    }

    fn has_one_shape(&self) -> bool {
        self.set_by_one <= self.set_by_both + 1
    }
}

/// Whether the merged call would be more than a list of defaults to fall back on.
pub fn has_few_optional_inputs<'a>(calls: impl Iterator<Item = &'a Declaration>) -> bool {
    let (mut setters, mut count) = (FxHashMap::<&str, usize>::default(), 0);
    for call in calls {
        count += 1;
        call.arguments().iter().for_each(|input| *setters.entry(input.name()).or_default() += 1);
    }
    let optional = setters.values().filter(|&&setters| setters < count).count();
    optional <= MOST_OPTIONAL.max(setters.len() / 4)
}

/// Which module a call is of, whatever its version.
pub fn source_key(call: &Declaration) -> Option<String> {
    let source = call.source().filter(|_| call.kind() == "module")?;
    Some(match SourceAddress::parse(source) {
        Some(address) => format!("{}//{}", address.package, address.subdir),
        None => source.trim_end_matches('/').to_owned(),
    })
}

pub fn same_value(left: Argument<'_>, right: Argument<'_>) -> bool {
    Code::of_argument(left) == Code::of_argument(right)
}

pub fn line_count(argument: Argument<'_>) -> usize {
    argument.file.slice(argument.value().span).lines().count()
}
