//! Documents that are rendered with `templatefile`, and not by a provider.

use crate::codemod::code::free_binding;
use crate::eval::BoundExpr;
use crate::syntax::{Expr, For};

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
    path.is_some_and(|path| uses_name(path, &each.clause.value_name))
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
    split_template(expr).is_some_and(|(_, _, path)| uses_name(path, name))
}

/// The results of a `split` as a map, numbered after `name`, which is template text. The file tells
/// how many there are, and `zipmap` fails if rendering it changes that.
pub fn pieces(split: &BoundExpr<'_>, name: &str) -> Option<String> {
    let (separator, _, path) = split_template(split.expr)?;
    let written =
        format!("split({}, file({}))", split.child(separator).text(), split.child(path).text());
    let index = free_binding("index", &[split.text()]);
    Some(format!(
        "{{\nfor {index}, _ in {written} :\n\"{name}#${{{index} + 1}}\" => zipmap(\nrange(length({written})),\n{},\n)[{index}]\n}}",
        split.text()
    ))
}

fn uses_name(expr: &Expr, name: &str) -> bool {
    let mut found = false;
    expr.free_references(&mut |_, root, steps| found |= root == name && steps.is_empty());
    found
}

/// The name of the file that `item` renders.
pub fn template_name(item: &BoundExpr<'_>) -> Option<String> {
    let call = item.expr.as_call().filter(|call| RENDERERS.contains(&&*call.name))?;
    let written = item.child(call.arguments.first()?).text().strip_suffix('"')?;
    let name = written.rsplit(['/', '"']).next()?;
    (!name.is_empty() && !name.contains(['}', '\\'])).then(|| name.to_owned())
}

pub fn has_call(expr: &Expr, names: &[&str]) -> bool {
    let mut found = false;
    expr.walk(&mut |expr, _| {
        found |= expr.as_call().is_some_and(|call| names.contains(&&*call.name));
        !found
    });
    found
}
