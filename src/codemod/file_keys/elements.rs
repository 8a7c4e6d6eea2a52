//! A `for_each` whose keys are made from the text of documents, and the same keyed by file.

use super::Keyed;
use super::reading::Reading;
use super::templates::{
    has_call, pieces, renders_files, split_template, splits_file, template_name,
};
use super::writer::{Basis, Writer};
use crate::codemod::code::{branch, free_binding, spliced};
use crate::codemod::rekey::Family;
use crate::eval::{BoundExpr, Referent};
use crate::semantic::usages_of_local;
use crate::syntax::{Expr, ExprKind, For, Span, quote};

/// How many expressions are looked at before giving up.
const MOST_EXPRESSIONS: usize = 100;

pub struct Members<'p> {
    node: BoundExpr<'p>,
    kind: Kind<'p>,
}

enum Kind<'p> {
    Empty,
    Read(Reading<'p>),
    /// `[for name in fileset(...) : templatefile(...)]`
    Rendered(&'p For),
    /// `[templatefile("a.yaml", ...), ...]`, with the name of each file.
    Listed(Vec<(String, &'p Expr)>),
    /// `split("---", templatefile(...))`, alone or as the result of a `for` over file names.
    Split(Option<&'p For>),
    /// A `for` with no filter over documents.
    Mapped(&'p For, Box<Members<'p>>),
    /// `toset(...)` and the like.
    Converted(Box<Members<'p>>),
    Local(&'p str, Box<Members<'p>>),
    Choice(Box<[Members<'p>; 2]>),
    Joined(Vec<Members<'p>>),
}

impl<'p> Members<'p> {
    pub fn of(for_each: &BoundExpr<'p>) -> Option<Self> {
        Self::parse(for_each, &mut { MOST_EXPRESSIONS })
            .filter(|elements| elements.any(&|it| it.is_source()))
    }

    fn parse(node: &BoundExpr<'p>, allowance: &mut usize) -> Option<Self> {
        *allowance = allowance.checked_sub(1)?;
        let node = node.unwrapped();
        let mut inner = |expr| Self::parse(&node.child(expr), allowance);
        let kind = match &node.expr.kind {
            ExprKind::Tuple(items) if items.is_empty() => Kind::Empty,
            ExprKind::Object(items) if items.is_empty() => Kind::Empty,
            ExprKind::Tuple(items) => {
                let named = |item| Some((template_name(&node.child(item))?, item));
                let files: Vec<_> = items.iter().map(named).collect::<Option<_>>()?;
                let is_repeated = |(place, (name, _)): (usize, &(String, _))| {
                    files[..place].iter().any(|(other, _)| other == name)
                };
                (!files.iter().enumerate().any(is_repeated)).then_some(Kind::Listed(files))?
            }
            ExprKind::Conditional(parts) => {
                Kind::Choice(Box::new([inner(&parts[1])?, inner(&parts[2])?]))
            }
            ExprKind::For(each) if each.groups => return None,
            ExprKind::For(each)
                if each.key.is_none() && splits_file(&each.value, &each.clause.value_name) =>
            {
                Kind::Split(Some(each))
            }
            ExprKind::Call(_) if split_template(node.expr).is_some() => Kind::Split(None),
            ExprKind::For(each) if each.key.is_none() && renders_files(each) => {
                Kind::Rendered(each)
            }
            ExprKind::For(each) if each.condition.is_none() && each.clause.key_name.is_none() => {
                Kind::Mapped(each, Box::new(inner(&each.clause.collection)?))
            }
            ExprKind::Call(call) if !call.expands => match (&*call.name, &call.arguments[..]) {
                ("flatten", [Expr { kind: ExprKind::Tuple(lists), .. }]) => {
                    Kind::Joined(lists.iter().map(inner).collect::<Option<_>>()?)
                }
                ("toset" | "tolist" | "distinct" | "flatten" | "sort", [list]) => {
                    Kind::Converted(Box::new(inner(list)?))
                }
                ("concat" | "setunion", lists) => {
                    Kind::Joined(lists.iter().map(inner).collect::<Option<_>>()?)
                }
                _ => return None,
            },
            _ => match node.reference().map(|reference| (reference.referent, reference.rest))? {
                (Referent::Local(name), []) => {
                    Kind::Local(name, Box::new(Self::parse(&node.definition()?, allowance)?))
                }
                _ => Kind::Read(
                    Reading::of(&node).filter(|reading| reading.attribute == "documents")?,
                ),
            },
        };
        Some(Self { node, kind })
    }

    fn is_source(&self) -> bool {
        matches!(self.kind, Kind::Read(_) | Kind::Rendered(_) | Kind::Listed(_) | Kind::Split(_))
    }

    fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        let parts = match &self.kind {
            Kind::Mapped(_, inner) | Kind::Converted(inner) | Kind::Local(_, inner) => {
                std::slice::from_ref(&**inner)
            }
            Kind::Choice(results) => &results[..],
            Kind::Joined(lists) => lists,
            _ => &[],
        };
        test(self) || parts.iter().any(|part| part.any(test))
    }

    /// Whether a key is a whole document or its hash, rather than something picked out of it.
    pub fn is_keyed_by_text(&self) -> bool {
        !self.any(&|elements| {
            let Kind::Mapped(each, _) = elements.kind else { return false };
            let key = each.key.as_ref().unwrap_or(&each.value);
            has_call(key, &["yamldecode", "jsondecode", "regex", "regexall", "split"])
        })
    }

    /// Nothing if the writer's basis does not tell the keys, or adds nothing to the one before it.
    pub fn keyed(&self, family: &Family<'p>, writer: &mut Writer) -> Result<Option<Keyed>, String> {
        if writer.basis == Basis::Outline
            && !self.any(&|elements| matches!(elements.kind, Kind::Read(_)))
        {
            return Ok(None);
        }
        let mut keyer = Keyer { family, writer, refusal: None };
        let for_each = keyer.map(self, Wanted::Values { owned: true });
        let has_own_keys = self.any(&|elements| {
            let text = |expr| elements.node.child(expr).text();
            matches!(elements.kind, Kind::Mapped(each, _) if each.key.as_ref().is_some_and(|key| text(key) != text(&each.value)))
        });
        let old_keys = has_own_keys.then(|| keyer.map(self, Wanted::OldKeys)).flatten();
        keyer.refusal.map_or_else(|| Ok(for_each.map(|for_each| Keyed { for_each, old_keys })), Err)
    }
}

/// What the elements of a map under the new keys are.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    /// `owned` says that nothing but the `for_each` comes this way, so locals may be rewritten.
    Values {
        owned: bool,
    },
    OldKeys,
}

struct Keyer<'a, 'p> {
    family: &'a Family<'p>,
    writer: &'a mut Writer,
    refusal: Option<String>,
}

impl<'p> Keyer<'_, 'p> {
    fn map(&mut self, elements: &Members<'p>, wanted: Wanted) -> Option<String> {
        let node = &elements.node;
        match &elements.kind {
            Kind::Empty => Some("{}".to_owned()),
            Kind::Read(reading) => {
                let documents =
                    self.writer.documents(reading).map_err(|why| self.refusal = Some(why));
                Some(documents.ok()??.by_key)
            }
            Kind::Rendered(each) => Some(as_map(node, each, &each.clause.value_name, Vec::new())),
            Kind::Listed(files) => {
                let entries = files
                    .iter()
                    .map(|(name, item)| format!("{} = {}\n", quote(name), node.child(item).text()));
                Some(format!("{{\n{}}}", entries.collect::<String>()))
            }
            Kind::Split(None) => {
                pieces(node, &template_name(&node.child(split_template(node.expr)?.1))?)
            }
            Kind::Split(Some(each)) => {
                let of_file =
                    pieces(&node.child(&each.value), &format!("${{{}}}", each.clause.value_name))?;
                Some(format!("merge({}...)", spliced(node, vec![(each.value.span, of_file)])))
            }
            Kind::Mapped(each, inner) => self.mapped(node, each, inner, wanted),
            Kind::Converted(inner) => self.map(inner, wanted),
            Kind::Local(name, inner) => self.local(name, inner, wanted),
            Kind::Choice(results) => {
                let ExprKind::Conditional(parts) = &node.expr.kind else { return None };
                let replaced = parts[1..].iter().zip(results.iter());
                let replaced = replaced
                    .map(|(part, result)| Some((part.span, branch(&self.map(result, wanted)?))));
                Some(spliced(node, replaced.collect::<Option<_>>()?))
            }
            Kind::Joined(lists) => self.joined(lists, wanted),
        }
    }

    fn mapped(
        &mut self,
        node: &BoundExpr<'p>,
        each: &'p For,
        inner: &Members<'p>,
        wanted: Wanted,
    ) -> Option<String> {
        let shared = if wanted == Wanted::OldKeys {
            wanted
        } else {
            Wanted::Values { owned: each.key.is_none() && wanted == Wanted::Values { owned: true } }
        };
        let collection = self.map(inner, shared)?;
        let result = each.key.as_ref().filter(|_| wanted == Wanted::OldKeys).unwrap_or(&each.value);
        let (name, result) = (&each.clause.value_name, node.child(result).text());
        if result == name {
            return Some(collection);
        }
        let key = free_binding("key", &[node.text()]);
        let parts = vec![
            (each.clause.names_span, format!("{key}, {name}")),
            (each.clause.collection.span, branch(&collection)),
            (each.value.span, result.to_owned()),
        ];
        Some(as_map(node, each, &key, parts))
    }

    fn local(&mut self, name: &str, definition: &Members<'p>, wanted: Wanted) -> Option<String> {
        let users = usages_of_local(self.family.module(), name);
        let is_for_each =
            |span| self.family.for_each_arguments().any(|argument| argument.value().span == span);
        let is_only_here =
            users.len() == 1 || users.iter().all(|user| is_for_each(user.argument.value().span));
        if wanted != (Wanted::Values { owned: true }) || !is_only_here {
            let shared =
                if wanted == Wanted::OldKeys { wanted } else { Wanted::Values { owned: false } };
            return self.map(definition, shared);
        }
        let code = self.map(definition, wanted)?;
        let argument = definition.node.argument;
        self.writer.changes.replace(argument.file, argument.value().span, code);
        Some(format!("local.{name}"))
    }

    /// Two lists may each have a file of one name, so their keys get a prefix.
    fn joined(&mut self, lists: &[Members<'p>], wanted: Wanted) -> Option<String> {
        let (mut prefixes, mut maps) = (Vec::<String>::new(), String::new());
        for list in lists {
            let prefix = crate::edit::free_name(&prefix_of(list), |name| {
                prefixes.iter().any(|taken| taken == name)
            });
            let map = branch(&self.map(list, wanted)?);
            maps +=
                &format!("{{ for key, document in {map} : \"{prefix}/${{key}}\" => document }},\n");
            prefixes.push(prefix);
        }
        Some(format!("merge(\n{maps})"))
    }
}

fn prefix_of(elements: &Members<'_>) -> String {
    match &elements.kind {
        Kind::Read(reading) => reading.block.name().to_owned(),
        Kind::Local(name, _) => (*name).to_owned(),
        Kind::Mapped(_, inner) | Kind::Converted(inner) => prefix_of(inner),
        Kind::Choice(results) => {
            prefix_of(&results[usize::from(matches!(results[0].kind, Kind::Empty))])
        }
        _ => "files".to_owned(),
    }
}

/// The `for` of `node`, in its own layout, as a map with this `key` and with other `parts` replaced.
fn as_map(node: &BoundExpr<'_>, each: &For, key: &str, mut parts: Vec<(Span, String)>) -> String {
    parts.push(match &each.key {
        Some(old) => (old.span, key.to_owned()),
        None => (Span::at(each.value.span.start), format!("{key} => ")),
    });
    let code = spliced(node, parts);
    let inside = code[1..code.len() - 1].trim_matches(' ');
    let before = if inside.starts_with(['\r', '\n']) { "" } else { " " };
    format!("{{{before}{inside}{}}}", if inside.ends_with('\n') { "" } else { " " })
}
