//! The `type` of a new variable. It converts what it is given, so it must fit every input.

use super::crossing::Crossing;
use crate::eval::value::Type;
use crate::eval::{Referent, Scope, is_repeated};
use crate::rewrite::{Code, code, make};
use crate::semantic::{Functions, Mention};
use crate::syntax::{Expr, ExprKind};
use crate::workspace::Target;

/// For what all of `readers` read.
pub fn of<'a>(scope: Scope<'a>, readers: &[(Mention<'a>, Crossing<'a>)]) -> Code {
    let crossing = &readers[0].1;
    let may_convert = readers
        .iter()
        .all(|(mention, it)| !it.is_used_whole() || ignores_type(scope, mention, mention.expr));
    let declared = || {
        let mut types = readers.iter().map(|(mention, it)| {
            argument_type(scope, mention, mention.expr).filter(|_| it.is_used_whole())
        });
        types.next()?.filter(|first| types.all(|it| it.as_ref() == Some(first)))
    };
    let by_value = of_value(scope, crossing, may_convert).and_then(|it| written(&it));
    by_value.or_else(|| written(&declared()?)).unwrap_or_else(|| code!("any"))
}

/// With `may_convert`, a tuple may become a list and an object a map.
pub fn of_value<'a>(scope: Scope<'a>, crossing: &Crossing<'a>, may_convert: bool) -> Option<Type> {
    let value = || crossing.evaluate(scope).filter(|it| it.marks.assumed.is_none());
    let Some(block) = crossing.block() else {
        let ty = value()?.ty();
        let mut parts = ty.parts();
        let element = parts
            .next()
            .filter(|first| may_convert && first.is_primitive() && parts.all(|it| it == *first));
        drop(parts);
        return match (&ty, element.cloned()) {
            (Type::Tuple(_), Some(element)) => Some(Type::list(element)),
            (Type::Object(_), Some(element)) => Some(Type::map(element)),
            (Type::Object(_), None) if !is_object_literal(scope, crossing) => None,
            _ => Some(ty),
        };
    };
    let attribute = crossing.attribute?;
    let element = match block.kind() {
        "module" if !matches!(scope.target(block), Target::Module(_)) => return None,
        "module" if is_repeated(block) => crossing.evaluate(scope)?.parts().next()?.ty(),
        "module" => value()?.ty(),
        _ => scope.schema_type(block, attribute)?,
    };
    match (block.argument("count"), block.argument("for_each")) {
        _ if matches!(element, Type::Object(_)) => None,
        (None, None) => Some(element),
        (Some(_), _) => may_convert.then(|| Type::list(element)),
        (None, Some(_)) => may_convert.then(|| Type::map(element)),
    }
}

fn is_object_literal(scope: Scope<'_>, crossing: &Crossing<'_>) -> bool {
    let Referent::Local(name) = crossing.reference.referent else { return false };
    scope.module().local(name).is_some_and(|it| match &it.value().kind {
        ExprKind::Object(items) => {
            !items.is_empty() && items.iter().all(|item| item.key.as_str().is_some())
        }
        _ => false,
    })
}

/// Nothing where a part of it could be of another type for other inputs.
fn written(ty: &Type) -> Option<Code> {
    let inner = |ty: &Type| written(ty).filter(|_| !matches!(ty, Type::Object(_)));
    match ty {
        Type::Any | Type::Tuple(_) => None,
        Type::Bool => Some(code!("bool")),
        Type::Number => Some(code!("number")),
        Type::String => Some(code!("string")),
        Type::List(element) => Some(make::call("list", [inner(element)?])),
        Type::Set(element) => Some(make::call("set", [inner(element)?])),
        Type::Map(element) => Some(make::call("map", [inner(element)?])),
        Type::Object(attributes) => {
            let is_plain = |name: &str| crate::syntax::object_key(name) == name;
            let items = attributes.iter().map(|(name, ty)| {
                Some((make::string(name), inner(ty).filter(|_| is_plain(name))?))
            });
            Some(make::call("object", [make::object(items.collect::<Option<Vec<_>>>()?)]))
        }
    }
}

/// Whether `expr` would do the same as a list as it does as a tuple, or as a map as it does as an object.
fn ignores_type(scope: Scope<'_>, mention: &Mention<'_>, expr: &Expr) -> bool {
    let Some(parent) = mention.attribute.value.parent_of(expr) else {
        return matches!(&*mention.attribute.name, "count" | "for_each")
            && mention.block.kind != "locals"
            || argument_type(scope, mention, expr).is_some_and(|ty| ty != Type::Any)
            || matches!(&*mention.block.kind, "resource" | "data")
                && !matches!(&*mention.parent.kind, "resource" | "data" | "provisioner");
    };
    match &parent.kind {
        ExprKind::Call(call) if Functions::IgnoreCollectionType.include(&call.name) => true,
        ExprKind::For(each) if std::ptr::eq(each.clause.collection.unwrapped(), expr) => true,
        ExprKind::Template(_) => true,
        ExprKind::Binary(..) => false,
        _ => ignores_type(scope, mention, parent),
    }
}

/// What a provider or a called module converts `expr` to, if that is the whole of one of its arguments.
fn argument_type(scope: Scope<'_>, mention: &Mention<'_>, expr: &Expr) -> Option<Type> {
    let is_whole = std::ptr::eq(mention.attribute.value.unwrapped(), expr)
        && std::ptr::eq(mention.block, mention.parent);
    let block = scope.module().declaration_at(mention.file, expr.span).filter(|_| is_whole)?;
    if block.kind() != "module" {
        return scope.schema_type(block, &mention.attribute.name);
    }
    let called = *scope.children(block).first()?;
    Some(called.variable_type(called.module().declaration("variable", &[&mention.attribute.name])?))
}
