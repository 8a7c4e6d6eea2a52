//! Whether two expressions give the same value for every input. Samples would not show that.

use std::collections::BTreeSet;

use smol_str::SmolStr;

use crate::eval::expression::{Context, evaluate_with};
use crate::eval::value::{Entries, Error, Kind as ValueKind, Type, Value};
use crate::rewrite::{Code, Kind, make};
use crate::semantic::Functions;
use crate::syntax::UnaryOperator;
use crate::workspace::{Host, Module, Version};

/// Each has up to three values, and every combination is tried.
const MOST_BOOLS: usize = 6;
/// Locals within locals.
const DEEPEST: usize = 4;

pub fn are_equal(module: &Module, old: &Code, new: &Code) -> bool {
    plain(old) == plain(new) || agree_everywhere(module, [old, new]).unwrap_or(false)
}

/// With one spelling for what Terraform has two for.
fn plain(code: &Code) -> Code {
    let is_splatted = code.kind().is_step() && code.parts()[0].has_splat_over(code.kind());
    let code = code.unwrapped().with_each_part(|_, part| plain(part));
    let is_call = |function: &str| code.arguments_of(function).is_some();
    match (code.kind(), code.parts()) {
        // Equality looks through parentheses, which end a splat.
        _ if is_splatted => make::call("for each element", [code]),
        (_, [map, key]) if is_call("lookup") => plain(&map.index(key)),
        (Kind::Index, [map, key]) if let Some(name) = key.as_str() => map.attribute(name),
        (Kind::LegacyIndex(index), [list]) => list.index(&make::count(*index as usize)),
        (Kind::Unary(UnaryOperator::Not), [inner]) if matches!(inner.kind(), Kind::Binary(_)) => {
            inner.not()
        }
        (_, [format, values @ ..])
            if is_call("format")
                && let Some(format) = format.as_str() =>
        {
            let literals = Vec::from_iter(format.split("%s"));
            let is_plain = literals.len() == values.len() + 1 && !literals.concat().contains('%');
            joined(&literals, values).filter(|_| is_plain).unwrap_or(code)
        }
        (_, [separator, list]) if is_call("join") && *list.kind() == Kind::Tuple => {
            let between =
                separator.as_str().map(|it| vec![it; list.parts().len().saturating_sub(1)]);
            let literals = between.map(|it| [&[""], &it[..], &[""]].concat());
            literals.and_then(|it| joined(&it, list.parts())).unwrap_or(code)
        }
        _ => code,
    }
}

/// Nothing for a lone interpolation, which is no string.
fn joined(literals: &[&str], values: &[Code]) -> Option<Code> {
    let pieces = literals.iter().enumerate();
    let pieces = pieces.flat_map(|(at, text)| [Some(make::string(text)), values.get(at).cloned()]);
    let is_string = values.len() > 1 || !literals.concat().is_empty();
    is_string.then(|| make::template(pieces.flatten()))
}

/// Nothing where they read anything but constants and variables of type `bool`.
fn agree_everywhere(module: &Module, codes: [&Code; 2]) -> Option<bool> {
    let codes = codes.map(|code| with_locals(module, code, DEEPEST));
    let exprs = [codes[0].to_expr()?, codes[1].to_expr()?];
    let mut names = BTreeSet::new();
    for expr in &exprs {
        expr.free_references(&mut |_, root, steps| {
            names.insert(steps.first().and_then(|it| it.attribute()).filter(|_| root == "var"));
        });
    }
    // Only these are sure to give the same on every machine and at any time.
    let classes = [Functions::IgnoreContents, Functions::BuildStrings, Functions::IgnoreOrder];
    let is_unsure = |it: &Code| {
        matches!(it.kind(), Kind::Call { name, .. }
            if !classes.iter().chain(&[Functions::Trim, Functions::AllOrNothing]).any(|it| it.include(name)))
    };
    if names.len() > MOST_BOOLS || codes.iter().any(|code| code.any(&is_unsure)) {
        return None;
    }
    let mut inputs = vec![Entries::new()];
    for name in names {
        let (name, values) = (name?, values_of(module, name?)?);
        let with_each = |entries: &Entries| {
            let with = |value: &Value| {
                entries.clone().into_iter().chain([(name.clone(), value.clone())]).collect()
            };
            Vec::from_iter(values.iter().map(with))
        };
        inputs = inputs.iter().flat_map(with_each).collect();
    }
    let context = Context::new(Version::CURRENT, module.dir.clone(), Host::default(), None);
    Some(inputs.into_iter().all(|entries| {
        let names = Value::object(Entries::from_iter([("var".into(), Value::object(entries))]));
        match exprs.each_ref().map(|expr| evaluate_with(expr, &names, &context)) {
            [Ok(old), Ok(new)] => old.is_wholly_known() && old.is_identical(&new),
            results => results.iter().all(|it| matches!(it, Err(Error::Invalid(_)))),
        }
    }))
}

fn with_locals(module: &Module, code: &Code, depth: usize) -> Code {
    code.replacing(&|part| {
        let local = module.local(part.as_named("local")?)?;
        Some(with_locals(module, &Code::of_argument(local), depth.checked_sub(1)?))
    })
}

fn values_of(module: &Module, name: &SmolStr) -> Option<Vec<Value>> {
    let variable = module.declaration("variable", &[name])?;
    let is_bool = variable.argument("type")?.value().is_name("bool");
    let null =
        (variable.flag("nullable") != Some(false)).then(|| ValueKind::Null(Type::Bool).into());
    let values = [true, false].map(Value::bool).into_iter().chain(null);
    (is_bool && variable.flag("sensitive") != Some(true)).then(|| values.collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::pattern::Pattern;
    use crate::workspace::Workspace;

    #[test]
    fn only_what_holds_for_every_input_is_proved() {
        let workspace = Workspace::from_files(&[(
            "main.tf",
            "variable \"on\" {\n type = bool\n nullable = false\n}\nvariable \"maybe\" { type = bool }\n\
             variable \"n\" { default = 1 }\nlocals { name = \"shop\" }\n",
        )]);
        let module = workspace.groups[0].tree.modules().next().unwrap();
        for (old, new, is_proved) in [
            ("lookup(var.m, var.k)", "var.m[var.k]", true),
            ("lookup(var.m, \"k\")", "var.m.k", true),
            ("lookup(var.m, \"k\", 1)", "var.m.k", false),
            ("a.b.0.c", "a.b[0].c", true),
            ("a.*.b.0", "a.*.b[0]", false),
            ("a[*].b[0]", "(a[*].b)[0]", false),
            ("a[*].b.c.d", "(a[*].b.c).d", false),
            ("lookup(a[*], 0)", "a[*][0]", false),
            ("a.*.b[0]", "(a.*.b)[0]", true),
            ("!(var.a == 1)", "var.a != 1", true),
            ("format(\"%s-%s\", var.a, var.b)", "\"${var.a}-${var.b}\"", true),
            ("format(\"%s\", var.a)", "\"${var.a}\"", false),
            ("format(\"%d-%s\", var.a)", "\"%d-${var.a}\"", false),
            ("join(\"/\", [var.a, \"b\"])", "\"${var.a}/b\"", true),
            ("var.on ? true : false", "var.on", true),
            ("var.on == true", "var.on", true),
            ("var.maybe == true", "var.maybe", false),
            ("lower(local.name)", "local.name", true),
            ("upper(local.name)", "local.name", false),
            ("var.n > 5", "var.n >= 5", false),
            ("timestamp()", "plantimestamp()", false),
            ("1", "\"1\"", false),
        ] {
            let [a, b] = [old, new].map(|it| Pattern::parse(it).unwrap().code());
            assert_eq!(are_equal(module, &a, &b), is_proved, "{old} and {new}");
        }
    }
}
