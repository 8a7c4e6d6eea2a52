//! Writes the merged call and its map.
//!
//! What all the calls say, code or comment, stays in the call. The rest goes to their entries.

use super::likeness::same_value;
use super::names::Names;
use super::obstacles::default_argument;
use super::written::{Line, Written, comments_in};
use crate::eval::Scope;
use crate::rewrite::{Code, code, make};
use crate::syntax::{object_key, quote};
use crate::workspace::is_meta_argument_of_call;

/// Comments that linters read, which work only on the block.
const DIRECTIVES: [&str; 7] =
    ["checkov:", "tfsec:", "trivy:", "tflint-ignore", "kics-scan", "nosemgrep", "renovate:"];

/// As lines of text, which have comments between them.
pub struct Merged {
    pub call: String,
    pub map: String,
}

pub fn merged<'p>(scope: Scope<'p>, calls: &[Written<'p>], names: &Names) -> Merged {
    let columns = columns(calls);
    let varying = columns.iter().filter(|column| !column.is_shared()).count();
    let mut entries = vec![Vec::new(); calls.len()];
    let mut body = Vec::new();
    let header = columns.iter().take_while(|it| matches!(it.name, "source" | "version")).count();
    let for_each = line(&[], "for_each", &make::local(&names.local).print(), &[]);
    for (place, column) in columns.iter().enumerate() {
        if place == header {
            body.extend([for_each.clone(), String::new()]);
        } else if place > 0 && column.first().starts_paragraph {
            body.push(String::new());
        }
        let name = column.name;
        body.push(if column.is_shared() {
            column.shared(&Code::of_argument(column.first().argument))
        } else if varying > 1 && column.repeats(&names.keys) {
            column.shared(&code!("each.key"))
        } else {
            let absent = column.lines.iter().any(Option::is_none);
            let value = match absent
                .then(|| default_argument(scope, calls[0].call, name).ok())
                .flatten()
            {
                Some(default) => {
                    code!("lookup(each.value, _name, _default)", name = make::string(name), default)
                        .around_lines()
                }
                None => code!("each.value").attribute(name),
            };
            column.varying(&value, &mut entries)
        });
    }
    body.extend((header == columns.len()).then_some(for_each));

    let above = Remarks::of(calls.iter().map(|call| &call.above[..]).collect());
    let above = above.or_heading(&names.keys[0]);
    let below = Remarks::of(calls.iter().map(|call| &call.below[..]).collect());
    if !below.common.is_empty() {
        body.push(format!("\n{}", below.common.join("\n")));
    }
    let entry = |(place, mut lines): (usize, Vec<String>)| {
        lines.extend(below.own[place].iter().map(|&comment| comment.to_owned()));
        let object = if lines.is_empty() {
            "{}".to_owned()
        } else {
            format!("{{\n{}\n}}", lines.join("\n"))
        };

        line(&above.own[place], &object_key(&names.keys[place]), &object, &[])
    };
    let entries: Vec<_> = entries.into_iter().enumerate().map(entry).collect();
    let has_remarks = above.own.iter().any(|own| !own.is_empty());
    Merged {
        call: format!(
            "{}module {} {{\n{}\n}}",
            lines_of(&above.common),
            quote(&names.call),
            body.join("\n")
        ),
        map: format!("{{\n{}\n}}", entries.join(if has_remarks { "\n\n" } else { "\n" })),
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

    /// Its line in the call, with every comment that any call has on it.
    fn shared(&self, value: &Code) -> String {
        let value = &value.print();
        let beside =
            self.set().map(|line| &line.beside[..]).find(|it| !it.is_empty()).unwrap_or_default();
        let mut said = comments_in(value);
        said.extend(beside);
        let mut above = Vec::new();
        for line in self.set() {
            let inside = comments_in(line.argument.file.slice(line.argument.value().span));
            let all = line.above.iter().chain(&line.beside).chain(&inside);
            let new: Vec<&str> = all.copied().filter(|comment| !said.contains(comment)).collect();
            said.extend(&new);
            above.extend(new);
        }
        line(&above, self.name, value, beside)
    }

    /// Its line in the call. Each of `entries` gets that call's value.
    fn varying(&self, value: &Code, entries: &mut [Vec<String>]) -> String {
        let above =
            Remarks::of(self.lines.iter().map(|it| it.map_or(&[][..], |it| &it.above)).collect());
        let beside =
            Remarks::of(self.lines.iter().map(|it| it.map_or(&[][..], |it| &it.beside)).collect());
        for (place, entry) in entries.iter_mut().enumerate() {
            entry.extend(self.lines[place].map(|own| {
                line(
                    &above.own[place],
                    &object_key(self.name),
                    &Code::of_argument(own.argument).print(),
                    &beside.own[place],
                )
            }));
        }
        line(&above.common, self.name, &value.print(), &beside.common)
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

fn line(above: &[&str], name: &str, value: &str, beside: &[&str]) -> String {
    let beside: String = beside.iter().flat_map(|comment| [" ", comment]).collect();
    format!("{}{name} = {value}{beside}", lines_of(above))
}

fn lines_of(comments: &[&str]) -> String {
    comments.iter().flat_map(|comment| [comment, "\n"]).collect()
}
