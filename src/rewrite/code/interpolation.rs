//! Takes needless interpolations out of the user's templates.

use smol_str::SmolStr;

use super::kind::{Code, Kind, Layout};
use crate::syntax::is_identifier;

impl Code {
    /// With `word` for each `${"word"}` that `wanted` picks, at any depth. Heredocs keep their lines.
    pub fn with_words_inlined(&self, wanted: &impl Fn(&str) -> bool) -> Code {
        self.changed(|tree| {
            tree.parts.iter_mut().for_each(|part| *part = part.with_words_inlined(wanted));
            let (Kind::Template(_) | Kind::Directives(_), Layout::Written(gaps, width)) =
                (&tree.kind, &tree.layout)
            else {
                return;
            };
            let (mut gaps, width) = (gaps.to_vec(), *width);
            for place in (0..tree.parts.len()).rev() {
                let word = tree.parts[place].as_str().filter(|it| is_identifier(it) && wanted(it));
                let (before, after) =
                    (gaps[place].strip_suffix("${"), gaps[place + 1].strip_prefix('}'));
                let (Some(word), Some(before), Some(after)) = (word, before, after) else {
                    continue;
                };
                let gap = [before, word, after].concat();
                if let Kind::Template(literals) = &mut tree.kind {
                    let literal = [&*literals[place], word, &literals[place + 1]].concat();
                    join_at(literals, place, literal);
                }
                join_at(&mut gaps, place, gap);
                tree.parts.remove(place);
            }
            match &mut tree.kind {
                Kind::Template(literals) if let [only] = &literals[..] => {
                    tree.kind = Kind::String(only.clone());
                }
                Kind::Directives(written) => written.clone_from(&gaps),
                _ => {}
            }
            tree.layout = Layout::Written(gaps.into(), width);
        })
    }
}

/// Puts `joined` in the place of the strings at `place` and after it.
fn join_at(strings: &mut Vec<SmolStr>, place: usize, joined: String) {
    strings.remove(place + 1);
    strings[place] = joined.into();
}
