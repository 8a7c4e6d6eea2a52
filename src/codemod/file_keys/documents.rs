//! A `for_each` whose keys are made from the text of documents.

use super::reading::Reading;
use super::templates::{has_call, renders_files, split_template, splits_file, template_name};
use crate::eval::BoundExpr;
use crate::semantic::{Fuel, Upstream};
use crate::syntax::{Expr, ExprKind, For};

/// An expression that is a collection of documents.
pub struct Documents<'p> {
    pub node: BoundExpr<'p>,
    pub source: Source<'p>,
}

pub enum Source<'p> {
    Empty,
    Read(Reading<'p>),
    /// `[for name in fileset(...) : templatefile(...)]`
    Rendered(&'p For),
    /// `[templatefile("a.yaml", ...), ...]`, with the name of each file.
    Listed(Vec<(&'p str, &'p Expr)>),
    /// `split("---", templatefile(...))`, alone or as the result of a `for` over file names.
    Split(Option<&'p For>),
    /// A `for` with no filter over documents.
    Mapped(&'p For, Box<Documents<'p>>),
    /// `toset(...)` and the like.
    Converted(Box<Documents<'p>>),
    Local(&'p str, Box<Documents<'p>>),
    Choice(Box<[Documents<'p>; 2]>),
    Joined(Vec<Documents<'p>>),
}

impl<'p> Documents<'p> {
    pub fn of(for_each: &BoundExpr<'p>) -> Option<Self> {
        Self::parse(for_each, &Fuel::default())
            .filter(|documents| documents.any(&|it| it.is_leaf()))
    }

    fn parse(node: &BoundExpr<'p>, fuel: &Fuel) -> Option<Self> {
        fuel.step(|| Self::parse_unwrapped(&node.unwrapped(), fuel))?
    }

    fn parse_unwrapped(node: &BoundExpr<'p>, fuel: &Fuel) -> Option<Self> {
        let inner = |expr| Self::parse(&node.child(expr), fuel);
        let source = match &node.expr.kind {
            ExprKind::Tuple(items) if items.is_empty() => Source::Empty,
            ExprKind::Object(items) if items.is_empty() => Source::Empty,
            ExprKind::Tuple(items) => {
                let named = |item| Some((template_name(item)?, item));
                let files: Vec<_> = items.iter().map(named).collect::<Option<_>>()?;
                let is_repeated = |(place, (name, _)): (usize, &(&str, _))| {
                    files[..place].iter().any(|(other, _)| other == name)
                };
                (!files.iter().enumerate().any(is_repeated)).then_some(Source::Listed(files))?
            }
            ExprKind::Conditional(parts) => {
                Source::Choice(Box::new([inner(&parts[1])?, inner(&parts[2])?]))
            }
            ExprKind::For(each) if each.groups => return None,
            ExprKind::For(each)
                if each.key.is_none() && splits_file(&each.value, &each.clause.value_name) =>
            {
                Source::Split(Some(each))
            }
            ExprKind::Call(_) if split_template(node.expr).is_some() => Source::Split(None),
            ExprKind::For(each) if each.key.is_none() && renders_files(each) => {
                Source::Rendered(each)
            }
            ExprKind::For(each) if each.condition.is_none() && each.clause.key_name.is_none() => {
                Source::Mapped(each, Box::new(inner(&each.clause.collection)?))
            }
            ExprKind::Call(call) if !call.expands => match (&*call.name, &call.arguments[..]) {
                ("flatten", [Expr { kind: ExprKind::Tuple(lists), .. }]) => {
                    Source::Joined(lists.iter().map(inner).collect::<Option<_>>()?)
                }
                ("toset" | "tolist" | "distinct" | "flatten" | "sort", [list]) => {
                    Source::Converted(Box::new(inner(list)?))
                }
                ("concat" | "setunion", lists) => {
                    Source::Joined(lists.iter().map(inner).collect::<Option<_>>()?)
                }
                _ => return None,
            },
            _ => match Upstream::of(node)? {
                (Upstream::Local(name, definition), []) => {
                    Source::Local(name, Box::new(Self::parse(&definition, fuel)?))
                }
                _ => Source::Read(
                    Reading::of(node).filter(|reading| reading.attribute == "documents")?,
                ),
            },
        };
        Some(Self { node: node.clone(), source })
    }

    fn is_leaf(&self) -> bool {
        matches!(
            self.source,
            Source::Read(_) | Source::Rendered(_) | Source::Listed(_) | Source::Split(_)
        )
    }

    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        let parts = match &self.source {
            Source::Mapped(_, inner) | Source::Converted(inner) | Source::Local(_, inner) => {
                std::slice::from_ref(&**inner)
            }
            Source::Choice(results) => &results[..],
            Source::Joined(lists) => lists,
            _ => &[],
        };
        test(self) || parts.iter().any(|part| part.any(test))
    }

    /// Whether a key is a whole document or its hash, rather than something picked out of it.
    pub fn is_keyed_by_text(&self) -> bool {
        !self.any(&|documents| {
            let Source::Mapped(each, _) = documents.source else { return false };
            let key = each.key.as_ref().unwrap_or(&each.value);
            has_call(key, &["yamldecode", "jsondecode", "regex", "regexall", "split"])
        })
    }
}
