//! Gives a `.tf` file the edit of the `.tofu` file that OpenTofu reads in its place.

use std::sync::Arc;

use similar::{DiffOp, TextDiff};

use crate::edit::FileChange;
use crate::workspace::Tree;

/// `changes`, and the same for the twins of their files. An error is a clause.
pub fn with_twins(tree: &Tree, mut changes: Vec<FileChange>) -> Result<Vec<FileChange>, String> {
    let mut copies = Vec::new();
    for change in &changes {
        let modules = tree.modules_with_file(&change.path).into_iter();
        for twin in modules.filter_map(|module| tree.module(module).twin_of(&change.path)) {
            let name = twin.path.file_name().unwrap_or_default().display();
            if let Some(why) = tree.why_not_editable(&twin.path) {
                return Err(format!("Terraform reads `{name}` instead, which {why}"));
            }
            let text = carried_over(
                change.before.as_deref().unwrap_or_default(),
                &change.after(),
                &twin.text,
            );
            let text = text.ok_or_else(|| format!("Terraform reads `{name}`, which differs from its `.tofu` twin where the edit is"))?;
            copies.push(FileChange::new(twin.path.clone(), Some(Arc::clone(&twin.text)), &text));
        }
    }
    changes.append(&mut copies);
    changes.sort_by(|left, right| left.path.cmp(&right.path));
    changes.dedup_by(|later, first| later.path == first.path);
    Ok(changes)
}

/// `twin` with the edit from `before` to `after`, if it has the lines that the edit touches.
fn carried_over(before: &str, after: &str, twin: &str) -> Option<String> {
    let [before, after, twin] =
        [before, after, twin].map(|it| Vec::from_iter(it.split_inclusive('\n')));
    let mut positions = vec![None; before.len()];
    for op in TextDiff::from_slices(&before, &twin).ops() {
        if let DiffOp::Equal { old_index, new_index, len } = *op {
            (0..len).for_each(|offset| positions[old_index + offset] = Some(new_index + offset));
        }
    }
    let (mut text, mut copied) = (String::new(), 0);
    for op in TextDiff::from_slices(&before, &after)
        .ops()
        .iter()
        .filter(|op| !matches!(op, DiffOp::Equal { .. }))
    {
        let (old, position) =
            (op.old_range(), |line: usize| positions.get(line).copied().flatten());
        let start = match old.start.checked_sub(1) {
            _ if !old.is_empty() => position(old.start)?,
            Some(above) => position(above).map(|it| it + 1).or_else(|| position(old.start))?,
            None => 0,
        };
        if twin.get(start..start + old.len())? != &before[old.clone()] {
            return None;
        }
        text.extend(twin.get(copied..start)?.iter().chain(&after[op.new_range()]).copied());
        copied = start + old.len();
    }
    text.extend(twin[copied..].iter().copied());
    Some(text)
}
