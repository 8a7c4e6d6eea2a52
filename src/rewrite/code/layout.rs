//! Code of another shape in the layout of the old, so that the user's comments and lines stay.

use smol_str::SmolStr;

use super::kind::{Code, Kind, Layout};
use super::precedence::Slot;

impl Code {
    /// With a line for each part, however short it is.
    pub fn broken(&self) -> Code {
        self.changed(|tree| tree.layout = Layout::Broken)
    }

    /// With a line for each part if `model` is written on several.
    pub fn in_lines_like(&self, model: &Code) -> Code {
        match &model.unwrapped().0.layout {
            Layout::Written(gaps, _) if gaps.iter().any(|gap| gap.contains('\n')) => self.broken(),
            _ => self.clone(),
        }
    }

    /// Whether it takes several lines before any is broken for its length.
    pub fn has_lines(&self) -> bool {
        self.to_string().contains('\n')
    }

    /// For a tuple: the elements at the places that `keeps` picks, with the comments above and after
    /// each. Nothing where a comment is not plainly about one element.
    pub fn only_elements(&self, keeps: impl Fn(usize) -> bool) -> Option<Code> {
        let (tuple, places) = (self.unwrapped(), (0..self.parts().len()).filter(|it| keeps(*it)));
        let (places, mut layout) = (Vec::from_iter(places), Layout::Automatic);
        if let Layout::Written(gaps, _) = &tuple.0.layout
            && gaps.iter().any(|gap| gap.contains(['#', '/']))
        {
            let (mut after, mut above) = (Vec::new(), Vec::new());
            for gap in gaps.iter() {
                let (line, rest) = gap.split_once('\n').filter(|_| !gap.contains("/*"))?;
                after.push(line.trim_start_matches([' ', '\t', ',', '[']).trim_end());
                above.push(rest);
            }
            if !after[0].is_empty()
                || above.last()?.trim() != "]"
                || above.iter().any(|it| it.trim_start().starts_with(','))
            {
                return None;
            }
            if places.iter().any(|it| !after[it + 1].is_empty() || !above[*it].trim().is_empty()) {
                let ends =
                    places.iter().map(|it| [", ", after[it + 1]].concat().trim_end().to_owned());
                let starts = places.iter().map(|it| above[*it]).chain(["]"]);
                let gaps = ["[".to_owned()].into_iter().chain(ends).zip(starts);
                layout = Layout::Written(
                    gaps.map(|(end, start)| (end + "\n" + start).into()).collect(),
                    0,
                );
            }
        }
        Some(tuple.changed(|tree| {
            tree.parts = places.iter().map(|place| tree.parts[*place].clone()).collect();
            tree.layout = layout;
        }))
    }

    /// With `new` for `old`, which is one of its own [`Self::parts`].
    pub fn with_part(&self, old: &Code, new: &Code) -> Code {
        let place = self.parts().iter().position(|part| std::ptr::eq(part, old));
        self.unwrapped().changed(|tree| {
            if let Some(place) = place {
                tree.parts[place] = Slot::of_part(&tree.kind, place).fit(new);
            }
        })
    }

    /// With what `replacement` gives for it, or else for anything inside it.
    pub fn replacing(&self, replacement: &dyn Fn(&Code) -> Option<Code>) -> Code {
        replacement(self).unwrap_or_else(|| self.with_each_part(|_, it| it.replacing(replacement)))
    }

    /// With what `change` makes of each part and its place. Parentheses count as a level.
    pub fn with_each_part(&self, change: impl Fn(usize, &Code) -> Code) -> Code {
        self.changed(|tree| {
            for (place, part) in tree.parts.iter_mut().enumerate() {
                let new = change(place, part);
                let is_alike = new.0.kind == part.0.kind;
                *part = if is_alike { new } else { Slot::of_part(&tree.kind, place).fit(&new) };
            }
        })
    }

    /// For a `for`: one that makes a map with this key, whether it made a list or a map.
    pub fn with_key(&self, key: &Code) -> Code {
        match (self.as_for().map(|each| each.key), self.kind()) {
            (Some(Some(old)), _) => self.with_part(old, key),
            (Some(None), &Kind::For { groups, .. }) => {
                self.with_keys_before(Kind::For { has_key: true, groups }, &[(2, key)], " => ")
            }
            _ => self.clone(),
        }
    }

    /// For a tuple: an object with a key for each of its elements.
    pub fn with_keys(&self, keys: &[Code]) -> Code {
        self.with_keys_before(Kind::Object, &Vec::from_iter(keys.iter().enumerate()), " = ")
    }

    fn with_keys_before(&self, kind: Kind, keys: &[(usize, &Code)], arrow: &str) -> Code {
        self.unwrapped().changed(|tree| {
            let mut gaps = match &tree.layout {
                Layout::Written(gaps, _) if gaps.len() > 1 => Some(with_braces(gaps)),
                _ => None,
            };
            for (place, key) in keys.iter().rev() {
                tree.parts.insert(*place, Code::clone(key));
                gaps.iter_mut().for_each(|gaps| gaps.insert(place + 1, arrow.into()));
            }
            for (place, part) in tree.parts.iter_mut().enumerate() {
                let is_new = kind == Kind::Object || place == 2;
                *part = if is_new { Slot::of_part(&kind, place).fit(part) } else { part.clone() };
            }
            tree.layout = match (gaps, &tree.layout) {
                (Some(gaps), Layout::Written(_, width)) => Layout::Written(gaps.into(), *width),
                (_, Layout::Broken) => Layout::Broken,
                _ => Layout::Automatic,
            };
            tree.kind = kind;
        })
    }

    /// For a `for`: the same with no `if`.
    pub fn without_condition(&self) -> Code {
        let (Some(condition), &Kind::For { groups, .. }) =
            (self.as_for().and_then(|each| each.condition), self.kind())
        else {
            return self.clone();
        };
        let shortened = self.unwrapped().changed(|tree| {
            tree.parts.pop();
            if let Layout::Written(gaps, width) = &tree.layout
                && let [earlier @ .., _, last] = &gaps[..]
            {
                let last = [if groups { "..." } else { "" }, last].concat().into();
                tree.layout = Layout::Written([earlier, &[last]].concat().into(), *width);
            }
        });
        shortened.resting_on(condition)
    }
}

/// `gaps`, which start and end with square brackets, with braces instead.
fn with_braces(gaps: &[SmolStr]) -> Vec<SmolStr> {
    let mut gaps = gaps.to_vec();
    if let [first, .., last] = &mut gaps[..] {
        let (after, before) = (&first[1..], &last[..last.len() - 1]);
        let open = if after.starts_with(char::is_whitespace) { "{" } else { "{ " };
        let close = if before.ends_with(char::is_whitespace) { "}" } else { " }" };
        (*first, *last) = ([open, after].concat().into(), [before, close].concat().into());
    }
    gaps
}
