//! Documents that are rendered with `templatefile`, and not by a provider.

use crate::eval::BoundExpr;
use crate::rewrite::names::free_binding;
use crate::rewrite::{Code, code};
use crate::syntax::{Expr, ExprKind, For, TemplatePart};

const RENDERERS: [&str; 2] = ["templatefile", "file"];

/// Whether each result of `each` is the text of a file that its variable names.
pub fn renders_files(each: &For) -> bool {
    let mut call = each.value.as_call();
    while let Some(outer) =
        call.filter(|call| matches!(&*call.name, "trimspace" | "chomp" | "replace"))
    {
        call = outer.arguments.first().and_then(Expr::as_call);
    }
    let path = call
        .filter(|call| RENDERERS.contains(&&*call.name))
        .and_then(|call| call.arguments.first());
    path.is_some_and(|path| uses_whole(path, &each.clause.value_name))
        && !each.condition.as_ref().is_some_and(|condition| has_call(condition, &["templatefile"]))
}

/// The separator, the `templatefile` call and the path in `split("---", templatefile(path, ...))`.
pub fn split_template(expr: &Expr) -> Option<(&Expr, &Expr, &Expr)> {
    let [separator, text] = &expr.as_call().filter(|call| call.name == "split")?.arguments[..]
    else {
        return None;
    };
    let path = text.as_call().filter(|call| call.name == "templatefile")?.arguments.first()?;
    separator.as_str()?.contains("---").then_some((separator, text, path))
}

pub fn splits_file(expr: &Expr, name: &str) -> bool {
    split_template(expr).is_some_and(|(_, _, path)| uses_whole(path, name))
}

/// The results of a `split` as a map, numbered after `name`. The file tells how many there are, and
/// `zipmap` fails if rendering it changes that.
pub fn pieces(split: &BoundExpr<'_>, name: &Code) -> Option<Code> {
    let (separator, _, path) = split_template(split.expr)?;
    let [separator, path] = [separator, path].map(|it| Code::of(&split.child(it)));
    let (written, rendered) =
        (code!("split(_separator, file(_path))", separator, path), Code::of(split));
    let index = free_binding("index", &[&rendered]);
    Some(code!(
        "{\nfor _index, _ in _written :\n\"${_name}#${_index + 1}\" => _pieces[_index]\n}",
        pieces = code!("zipmap(range(length(_written)), _rendered)", written, rendered).broken(),
        index,
        written,
        name,
    ))
}

/// Whether `expr` uses all of the `for` variable `name`, rather than an attribute of it.
fn uses_whole(expr: &Expr, name: &str) -> bool {
    let mut found = false;
    expr.free_references(&mut |_, root, steps| found |= root == name && steps.is_empty());
    found
}

/// The name of the file that `item` renders.
pub fn template_name(item: &Expr) -> Option<&str> {
    let call = item.as_call().filter(|call| RENDERERS.contains(&&*call.name))?;
    let name = match &call.arguments.first()?.unwrapped().kind {
        ExprKind::String(path) => path.rsplit('/').next()?,
        ExprKind::Template(parts) => match parts.last()? {
            TemplatePart::Literal(end) => end.rsplit_once('/')?.1,
            _ => return None,
        },
        _ => return None,
    };
    (!name.is_empty() && !name.contains('\\')).then_some(name)
}

pub fn has_call(expr: &Expr, names: &[&str]) -> bool {
    let mut found = false;
    expr.walk(&mut |expr, _| {
        found |= expr.as_call().is_some_and(|call| names.contains(&&*call.name));
        !found
    });
    found
}
