//! Indents and aligns new code as `terraform fmt` would, without tidying the old code around it.
//!
//! Old spacing changes only where it followed the rule before and the rule now gives another result.

use std::borrow::Cow;
use std::ops::Range;

use super::lines::{COMMENT, EQUALS, Line, Role, chains, columns, lines};
use super::splice::Spliced;
use crate::syntax::{Token, tokens};

/// `new` laid out, where `old` is what it was spliced from and `unit` is one level of indentation.
pub fn lay_out(old: &str, old_tokens: &[Token], new: Spliced, unit: &str) -> String {
    // Code that is not even balanced is left for the parser to refuse.
    let Ok(new_tokens) = tokens(&new.text) else { return new.text };
    let before = Page::new(old, old_tokens);
    let mut page = Page::new(&new.text, &new_tokens);
    page.indent(&before, &new, unit);
    for cell in [EQUALS, COMMENT] {
        page.align(cell, &before, &new);
    }
    page.render()
}

struct Page<'a> {
    text: &'a str,
    lines: Vec<Line>,
    /// For each line: its indentation, then the gap before each cell.
    spacing: Vec<[Cow<'a, str>; 3]>,
}

impl<'a> Page<'a> {
    fn new(text: &'a str, tokens: &[Token]) -> Self {
        let lines = lines(text, tokens);
        let written = |gap: Option<Range<usize>>| Cow::Borrowed(gap.map_or("", |gap| &text[gap]));
        let spacing = lines.iter().map(|line| gaps(line).map(written)).collect();
        Self { text, lines, spacing }
    }

    /// A new line is indented like the last one at its depth, or else one unit past its parent.
    fn indent(&mut self, before: &Page, spliced: &Spliced, unit: &str) {
        let mut levels: Vec<Cow<str>> = Vec::new();
        for (line, [indent, ..]) in self.lines.iter().zip(&mut self.spacing) {
            let old = spliced.origin(line.indent.start).and_then(|start| {
                let index = before.lines.binary_search_by_key(&start, |line| line.indent.start);
                Some(&before.lines[index.ok()?])
            });
            let stays = old.is_some_and(|old| {
                old.depth == line.depth || before.text[old.indent.clone()] != unit.repeat(old.depth)
            });
            if line.role == Role::Blank {
                *indent = if old.is_some() { indent.clone() } else { "".into() };
                continue;
            }
            levels.truncate(line.depth + 1);
            while levels.len() <= line.depth {
                levels
                    .push(levels.last().map_or("".into(), |outer| format!("{outer}{unit}").into()));
            }
            if !stays {
                *indent = levels[line.depth].clone();
            } else if line.role == Role::Code {
                levels[line.depth] = indent.clone();
            }
        }
    }

    /// A chain is aligned if all its old cells were. Otherwise they stay, and new ones fit in.
    fn align(&mut self, cell: usize, before: &Page, spliced: &Spliced) {
        let old_cells = before.cell_alignment(cell);
        for chain in chains(&self.lines, cell).collect::<Vec<_>>() {
            let was_aligned = |index: usize| {
                let origin = spliced.origin(self.lines[index].cells[cell].as_ref()?.gap.end)?;
                let found = old_cells.binary_search_by_key(&origin, |(offset, _)| *offset);
                Some(old_cells[found.ok()?].1)
            };
            let members: Vec<_> = chain
                .map(|index| (index, self.width_before(index, cell), was_aligned(index)))
                .collect();
            let realigns = members.iter().all(|(.., was_aligned)| *was_aligned != Some(false));
            let column = if realigns {
                members.iter().map(|(_, width, _)| width + 1).max()
            } else {
                let old = members.iter().filter(|(.., was_aligned)| was_aligned.is_some());
                let mut columns =
                    old.map(|&(index, width, _)| width + self.spacing[index][cell + 1].len());
                columns.next().filter(|&first| columns.all(|column| column == first))
            };
            for (index, width, was_aligned) in members {
                if realigns || was_aligned.is_none() {
                    let spaces = column.unwrap_or(0).saturating_sub(width).max(1);
                    self.spacing[index][cell + 1] = " ".repeat(spaces).into();
                }
            }
        }
    }

    /// The offset of each such cell, and whether its whole chain is aligned.
    fn cell_alignment(&self, cell: usize) -> Vec<(usize, bool)> {
        let mut found = Vec::new();
        for chain in chains(&self.lines, cell) {
            let widths: Vec<_> =
                chain.clone().map(|index| self.width_before(index, cell)).collect();
            let column = widths.iter().max().unwrap_or(&0) + 1;
            let aligned = self.spacing[chain.clone()].iter().zip(widths).all(|(spacing, width)| {
                width + spacing[cell + 1].len() == column && !spacing[cell + 1].contains('\t')
            });
            let cells = self.lines[chain].iter().filter_map(|line| line.cells[cell].as_ref());
            found.extend(cells.map(|cell| (cell.gap.end, aligned)));
        }
        found
    }

    /// The columns of a line up to the gap before `cell`, with the spacing as now set.
    fn width_before(&self, index: usize, cell: usize) -> usize {
        let gaps = gaps(&self.lines[index]);
        let Some(Range { start: end, .. }) = gaps[cell + 1] else { return 0 };
        let written = columns(&self.text[self.lines[index].indent.start..end]);
        let earlier = gaps[..=cell].iter().zip(&self.spacing[index]);
        earlier.fold(written, |width, (gap, set)| {
            width + set.len() - gap.as_ref().map_or(0, Range::len)
        })
    }

    fn render(&self) -> String {
        let mut rendered = String::with_capacity(self.text.len());
        let mut copied = 0;
        for (line, spacing) in self.lines.iter().zip(&self.spacing) {
            for (gap, spaces) in gaps(line).into_iter().zip(spacing) {
                if let Some(gap) = gap {
                    rendered.extend([&self.text[copied..gap.start], spaces]);
                    copied = gap.end;
                }
            }
        }
        rendered + &self.text[copied..]
    }
}

fn gaps(line: &Line) -> [Option<Range<usize>>; 3] {
    let [equals, comment] = line.cells.each_ref().map(|cell| Some(cell.as_ref()?.gap.clone()));
    [Some(line.indent.clone()), equals, comment]
}
