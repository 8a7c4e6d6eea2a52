//! Writes the merged call and its map.
//!
//! What all the calls say, code or comment, stays in the call. The rest goes to their entries.

use super::likeness::same_value;
use super::names::Names;
use super::obstacles::default_argument;
use super::written::{Line, Written};
use crate::eval::Scope;
use crate::rewrite::{Code, CommentedItem, NewBlock, code, make};
use crate::workspace::{Declaration, is_meta_argument_of_call};

/// Comments that linters read, which work only on the block.
const DIRECTIVES: [&str; 7] =
    ["checkov:", "tfsec:", "trivy:", "tflint-ignore", "kics-scan", "nosemgrep", "renovate:"];

pub struct Merged {
    pub call: NewBlock,
    pub map: Code,
}

pub fn merged<'p>(scope: Scope<'p>, calls: &[Written<'p>], names: &Names) -> Merged {
    let above = Remarks::of(calls.iter().map(|call| &call.above[..]).collect());
    let above = above.or_heading(&names.keys[0]);
    let below = Remarks::of(calls.iter().map(|call| &call.below[..]).collect());

    let columns = columns(calls);
    let varying = columns.iter().filter(|column| !column.is_shared()).count();
    let header = columns.iter().take_while(|it| matches!(it.name, "source" | "version")).count();
    let for_each = make::local(&names.local);
    let mut call = NewBlock::new("module", &[&names.call]).under_comments(&above.common);
    let mut entries = Vec::from_iter(calls.iter().map(|_| Vec::new()));
    for (place, column) in columns.iter().enumerate() {
        if place == header {
            call = call.argument("for_each", &for_each).blank_line();
        } else if place > 0 && column.first().starts_paragraph {
            call = call.blank_line();
        }
        call = call.commented_argument(&if column.is_shared() {
            column.shared(None)
        } else if varying > 1 && column.repeats(&names.keys) {
            column.shared(Some(code!("each.key")))
        } else {
            column.varying(column.read_from_entry(scope, calls[0].call), &mut entries)
        });
    }
    if header == columns.len() {
        call = call.argument("for_each", &for_each);
    }

    let entry = |(place, key): (usize, _)| CommentedItem {
        above: above.own[place].clone(),
        ..CommentedItem::new(key, Code::commented_object(&entries[place], &below.own[place], false))
    };
    let entries = Vec::from_iter(names.keys.iter().map(String::as_str).enumerate().map(entry));
    let has_remarks = above.own.iter().any(|own| !own.is_empty());
    Merged {
        call: call.comments(&below.common),
        map: Code::commented_object(&entries, &[], has_remarks),
    }
}

/// One argument, as each call writes it.
struct Column<'a, 'p> {
    name: &'p str,
    lines: Vec<Option<&'a Line<'p>>>,
}

/// In the order of the first call, with the others' additions after what they follow there.
fn columns<'a, 'p>(calls: &'a [Written<'p>]) -> Vec<Column<'a, 'p>> {
    let mut names: Vec<&str> = Vec::new();
    for call in calls {
        let mut next = 0;
        for name in call.lines.iter().map(|line| line.argument.name()) {
            let known = names.iter().position(|known| *known == name);
            if known.is_none() {
                names.insert(next, name);
            }
            next = known.unwrap_or(next) + 1;
        }
    }
    let column = |name| Column { name, lines: calls.iter().map(|call| call.line(name)).collect() };
    names.into_iter().map(column).collect()
}

impl<'a, 'p> Column<'a, 'p> {
    fn set(&self) -> impl Iterator<Item = &'a Line<'p>> {
        self.lines.iter().flatten().copied()
    }

    fn first(&self) -> &'a Line<'p> {
        self.set().next().expect("a column comes from a call's line")
    }

    fn is_shared(&self) -> bool {
        let first = self.first().argument;
        is_meta_argument_of_call(self.name)
            || self.lines.iter().all(|line| line.is_some_and(|it| same_value(it.argument, first)))
    }

    /// Whether each call sets it to its own key, with nothing said about it.
    fn repeats(&self, keys: &[String]) -> bool {
        self.lines.iter().zip(keys).all(|(line, key)| {
            line.is_some_and(|it| {
                it.argument.value().as_str() == Some(key)
                    && it.above.is_empty()
                    && it.beside.is_empty()
            })
        })
    }

    /// Its line in the call, with every comment that any call has on it. The value is the first
    /// call's, unless there is a `replacement`.
    fn shared(&self, replacement: Option<Code>) -> CommentedItem<'p> {
        let beside =
            self.set().map(|line| &line.beside[..]).find(|it| !it.is_empty()).unwrap_or_default();
        let mut said = beside.to_vec();
        let value = replacement.unwrap_or_else(|| {
            said.extend(self.first().comments_inside());
            Code::of_argument(self.first().argument)
        });
        let mut above = Vec::new();
        for line in self.set() {
            let inside = line.comments_inside();
            let all = line.above.iter().chain(&line.beside).chain(&inside);
            let new: Vec<&str> = all.copied().filter(|comment| !said.contains(comment)).collect();
            said.extend(&new);
            above.extend(new);
        }
        CommentedItem { above, name: self.name, value, beside: beside.to_vec() }
    }

    fn read_from_entry(&self, scope: Scope<'p>, call: &'p Declaration) -> Code {
        let is_optional = self.lines.iter().any(Option::is_none);
        match is_optional.then(|| default_argument(scope, call, self.name)) {
            Some(Ok(default)) => {
                let name = make::string(self.name);
                code!("lookup(each.value, _name, _default)", name, default).around_lines()
            }
            _ => code!("each.value").attribute(self.name),
        }
    }

    /// Its line in the call. Each of `entries` gets that call's value.
    fn varying(&self, value: Code, entries: &mut [Vec<CommentedItem<'p>>]) -> CommentedItem<'p> {
        let above =
            Remarks::of(self.lines.iter().map(|it| it.map_or(&[][..], |it| &it.above)).collect());
        let beside =
            Remarks::of(self.lines.iter().map(|it| it.map_or(&[][..], |it| &it.beside)).collect());
        for (place, entry) in entries.iter_mut().enumerate() {
            entry.extend(self.lines[place].map(|own| CommentedItem {
                above: above.own[place].clone(),
                name: self.name,
                value: Code::of_argument(own.argument),
                beside: beside.own[place].clone(),
            }));
        }
        CommentedItem { above: above.common, name: self.name, value, beside: beside.common }
    }
}

/// The comments that the calls have at one place.
struct Remarks<'p> {
    /// For the merged call: what they all say, and directives.
    common: Vec<&'p str>,
    own: Vec<Vec<&'p str>>,
}

impl<'p> Remarks<'p> {
    fn of(each: Vec<&[&'p str]>) -> Self {
        if each.iter().all(|comments| *comments == each[0]) {
            return Self { common: each[0].to_vec(), own: vec![Vec::new(); each.len()] };
        }
        let mut remarks = Self { common: Vec::new(), own: Vec::new() };
        for comments in each {
            let is_directive = |comment: &&str| DIRECTIVES.iter().any(|it| comment.contains(it));
            let (directives, own): (Vec<&str>, _) =
                comments.iter().copied().partition(is_directive);
            let new: Vec<_> =
                directives.into_iter().filter(|it| !remarks.common.contains(it)).collect();
            remarks.common.extend(new);
            remarks.own.push(own);
        }
        remarks
    }

    /// A comment above the first call alone introduces them all, unless it names that call.
    fn or_heading(mut self, key: &str) -> Self {
        let words = |text: &str| text.to_lowercase().replace(['_', '-'], " ");
        let names_call = self.own[0].iter().any(|comment| words(comment).contains(&words(key)));
        if !names_call && self.own[1..].iter().all(Vec::is_empty) {
            self.common.splice(..0, std::mem::take(&mut self.own[0]));
        }
        self
    }
}
