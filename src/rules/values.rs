//! The value that a rule writes, worked out as far as a person would: `!true` is `false`.

use std::collections::BTreeSet;
use std::sync::Arc;

use smol_str::SmolStr;

use super::pattern::{Holes, Pattern, VALUE, is_hole};
use crate::eval::expression::{Bindings, evaluate};
use crate::eval::value::{Cause, Entries, Origin, Type, Value};
use crate::eval::{BoundExpr, Inputs, Plan, World};
use crate::rewrite::{Code, Kind, code, make};
use crate::semantic::{Fuel, Functions, StaticType, TypeKind};
use crate::syntax::{
    BinaryOperator, Block, ExprKind, SourceFile, TemplatePart, UnaryOperator, parse_template,
};
use crate::workspace::{Argument, Deployment, Module, Tree, Version};

/// What is known of the code in one block, whatever the inputs of its module are.
pub struct Values<'a> {
    plan: Plan,
    file: &'a Arc<SourceFile>,
    block: &'a Block,
}

impl<'a> Values<'a> {
    pub fn new(
        tree: &Arc<Tree>,
        module: &Module,
        file: &'a Arc<SourceFile>,
        block: &'a Block,
    ) -> Self {
        let deployment = Deployment::of_module(module, Version::CURRENT);
        Self {
            plan: Plan::new(tree, &deployment, World::with_inputs(Inputs::Overridable)),
            file,
            block,
        }
    }

    /// A hole that `holes` lacks is null, and `can(_hole)` tells which it is.
    pub fn build(&self, pattern: &Pattern, holes: &Holes) -> Code {
        self.built(&pattern.code(), &pattern.with_variables(holes))
    }

    /// `pattern` for the value of an argument. Null leaves an argument unset, so it stays null.
    pub fn mapped(&self, pattern: &Pattern, holes: &Holes) -> Code {
        let Some(old) = holes.get(VALUE) else { return self.build(pattern, holes) };
        if let (Kind::Conditional, [_, results @ ..]) = (old.kind(), old.parts())
            && results.iter().all(is_primitive)
        {
            return old.unwrapped().with_each_part(|place, part| match place {
                0 => part.clone(),
                _ => self.mapped(pattern, &with(holes, VALUE, part)),
            });
        }
        let new = self.build(pattern, holes);
        match old.kind() {
            _ if pattern.code().any(&is_null_test) || self.is_never_null(old) => new,
            Kind::Null => old.clone(),
            _ => code!("_old == null ? null : _new", old, new),
        }
    }

    /// Whether `condition` is sure to be true. A conditional value counts as each of its results.
    pub fn holds(&self, condition: &Pattern, holes: &Holes) -> bool {
        match holes.get(VALUE).map(|value| (value.kind(), value.parts())) {
            Some((Kind::Conditional, [_, results @ ..])) => {
                results.iter().all(|it| self.holds(condition, &with(holes, VALUE, it)))
            }
            _ => {
                self.evaluate(&self.build(condition, holes)).and_then(|it| it.as_bool())
                    == Some(true)
            }
        }
    }

    /// With nothing known of the instance that it is in.
    pub fn evaluate(&self, code: &Code) -> Option<Value> {
        let origin = Origin::unplaced(Cause::Input, "an instance");
        let object = |types: &[(&str, Type)]| {
            let each = types
                .iter()
                .map(|(name, ty)| ((*name).into(), Value::unknown(ty.clone(), &origin)));
            Value::object(Entries::from_iter(each))
        };
        let bindings = Bindings::default()
            .with("count".into(), object(&[("index", Type::Number)]))
            .with("each".into(), object(&[("key", Type::String), ("value", Type::Any)]));
        self.plan.context.renew_allowance();
        let value = evaluate(&code.to_expr()?, &self.plan.top(), &bindings);
        value.ok().filter(|it| it.marks.assumed.is_none())
    }

    fn built(&self, pattern: &Code, holes: &Holes) -> Code {
        let filling =
            |name: &str| holes.get(name).cloned().or_else(|| is_hole(name).then(make::null));
        if let Some([reference]) = pattern.arguments_of("can")
            && let Some(path) = Some(reference.to_string()).filter(|it| is_hole(it))
        {
            return make::bool(holes.contains_key(&*path));
        }
        if let Some([path, variables]) = pattern.arguments_of("templatefile") {
            let path = self.built(path, holes);
            let variables = self.template_variables(&path, variables, holes);
            return make::call("templatefile", [path, variables]).around_lines();
        }
        self.for_over_object(pattern, holes, &|_| true).unwrap_or_else(|| {
            let code = pattern.unwrapped().filled_with(&filling, |part| self.built(part, holes));
            if matches!(pattern.kind(), Kind::Name(_)) { code } else { self.folded(code) }
        })
    }

    /// A `for` that keeps the keys of an object literal, as that object with the values at the keys
    /// that `changes` picks changed.
    fn for_over_object(
        &self,
        pattern: &Code,
        holes: &Holes,
        changes: &dyn Fn(&Code) -> bool,
    ) -> Option<Code> {
        let each = pattern.as_for().filter(|each| each.condition.is_none())?;
        let Kind::ForNames(Some(key), value) = each.names.kind() else { return None };
        let object = self.built(each.collection, holes).unwrapped();
        let keeps_keys = each.key?.is_name(key) && !each.value.uses_name(key);
        let is_grouping = matches!(pattern.kind(), Kind::For { groups: true, .. });
        (keeps_keys && !is_grouping && *object.kind() == Kind::Object).then(|| {
            object.with_each_part(|place, part| {
                match place % 2 == 1 && changes(&object.parts()[place - 1]) {
                    true => match self.built(each.value, &with(holes, value, part)) {
                        same if same == *part => part.clone(),
                        new => new,
                    },
                    false => part.clone(),
                }
            })
        })
    }

    /// A variable that the template only interpolates needs no `tostring`.
    fn template_variables(&self, path: &Code, pattern: &Code, holes: &Holes) -> Code {
        let converting = pattern.as_for().filter(|it| it.value.arguments_of("tostring").is_some());
        let text = self.evaluate(&code!("file(_path)", path));
        let used = text.and_then(|text| names_not_only_interpolated(text.as_str()?));
        let shorter = converting.zip(used).and_then(|(each, used)| match used.is_empty() {
            true => Some(self.built(each.collection, holes)),
            false => self.for_over_object(pattern, holes, &|key| {
                key.as_str().is_none_or(|it| used.contains(it))
            }),
        });
        shorter.unwrap_or_else(|| self.built(pattern, holes))
    }

    /// Only at its top, as the parts are folded already or are the user's own.
    fn folded(&self, code: Code) -> Code {
        use BinaryOperator::{And, Equal, NotEqual, Or};
        let is_call = |function: &str| code.arguments_of(function).is_some();
        let simpler = match (code.kind(), code.parts()) {
            _ if let Some(literal) = self.result_of(&code) => Some(literal),
            (Kind::Conditional, [condition, then, otherwise]) => {
                condition.as_bool().map(|holds| if holds { then } else { otherwise }.unwrapped())
            }
            (Kind::Unary(UnaryOperator::Not), [operand]) => Some(operand.not()),
            (Kind::Binary(And), [left, right]) => Some(left.and(right)),
            (Kind::Binary(Or), [left, right]) => Some(left.or(right)),
            (Kind::Binary(operator @ (Equal | NotEqual)), [value, null])
                if *null.kind() == Kind::Null =>
            {
                self.is_never_null(value).then(|| make::bool(*operator == NotEqual))
            }
            (Kind::Binary(Equal), [left, right]) if left == right => Some(make::bool(true)),
            (Kind::Attribute(name), [object]) => item(object, name).flatten(),
            (_, [object, key, default]) if is_call("lookup") => {
                let found = key.as_str().and_then(|key| item(object, key));
                found.map(|it| it.unwrap_or_else(|| default.clone()))
            }
            (_, [value]) if is_call("tostring") && self.is_string(value) => Some(value.clone()),
            _ => None,
        };
        simpler.unwrap_or(code)
    }

    /// That of an operation on literals, if it is a string, a number or a bool, or a list of those.
    fn result_of(&self, code: &Code) -> Option<Code> {
        let classes = [Functions::IgnoreContents, Functions::BuildStrings, Functions::AllOrNothing];
        let is_pure = match code.kind() {
            Kind::Call { name, .. } => classes.iter().any(|class| class.include(name)),
            kind => matches!(kind, Kind::Unary(_) | Kind::Binary(_) | Kind::Index),
        };
        let value =
            (is_pure && code.parts().iter().all(is_literal)).then(|| self.evaluate(code))??;
        let primitive = |it: &Value| it.as_str().map(make::string).or_else(|| make::literal(it));
        let list =
            || Some(make::tuple(value.items()?.iter().map(primitive).collect::<Option<Vec<_>>>()?));
        primitive(&value).or_else(list).filter(|_| value.marks.is_empty() && !value.is_set())
    }

    pub fn is_never_null(&self, code: &Code) -> bool {
        match code.kind() {
            Kind::Call { name, .. } if Functions::NeverNull.include(name) => true,
            Kind::Tuple | Kind::Object | Kind::For { .. } => true,
            _ if is_primitive(code) => *code.kind() != Kind::Null,
            _ => self.static_type(code).is_some_and(|it| !it.is_nullable),
        }
    }

    fn is_string(&self, code: &Code) -> bool {
        self.static_type(code).is_some_and(|it| matches!(it.kind, TypeKind::String))
            || self.evaluate(code).is_some_and(|it| it.ty() == Type::String)
    }

    /// Nothing unless the block has this code, outside any `for`.
    fn static_type(&self, code: &Code) -> Option<StaticType> {
        let text = code.unwrapped().to_string();
        self.block.body.attributes.iter().find_map(|attribute| {
            let mut found = None;
            attribute.value.walk(&mut |expr, around| {
                found = found
                    .or((around.is_empty() && self.file.slice(expr.span) == text).then_some(expr));
                found.is_none()
            });
            let argument = Argument { file: self.file, attribute };
            let node = BoundExpr::new(self.plan.top(), argument, Bindings::default());
            Some(StaticType::of(&node.child(found?), &Fuel::default()))
        })
    }
}

pub fn with(holes: &Holes, name: &str, code: &Code) -> Holes {
    holes.clone().into_iter().chain([(name.into(), code.unwrapped())]).collect()
}

fn is_null_test(code: &Code) -> bool {
    let is_comparison = matches!(code.kind(), Kind::Binary(_));
    is_comparison && code.parts()[0].is_name(VALUE) && *code.parts()[1].kind() == Kind::Null
}

fn is_primitive(code: &Code) -> bool {
    matches!(code.kind(), Kind::Null | Kind::Bool(_) | Kind::Number(_) | Kind::String(_))
}

/// Whether it has no reference and no call.
pub fn is_literal(code: &Code) -> bool {
    !code.any(&|it| matches!(it.kind(), Kind::Name(_) | Kind::Call { .. }))
}

/// Nothing unless `object` is a literal whose keys are too.
fn item(object: &Code, key: &str) -> Option<Option<Code>> {
    let items = || object.parts().chunks(2);
    let is_plain = *object.kind() == Kind::Object && items().all(|it| it[0].as_str().is_some());
    is_plain.then(|| items().rfind(|it| it[0].as_str() == Some(key)).map(|it| it[1].unwrapped()))
}

fn names_not_only_interpolated(template: &str) -> Option<BTreeSet<SmolStr>> {
    let (template, mut found) = (parse_template(template).ok()?, BTreeSet::new());
    let mut waiting = match &template.kind {
        ExprKind::Template(parts) => Vec::from_iter(parts),
        _ => Vec::new(),
    };
    let mut interpolated = BTreeSet::new();
    while let Some(part) = waiting.pop() {
        match part {
            TemplatePart::Interpolation(expr) if matches!(expr.kind, ExprKind::Name(_)) => {
                interpolated.insert(expr.span);
            }
            TemplatePart::If(it) => waiting.extend(it.then.iter().chain(&it.otherwise)),
            TemplatePart::For(it) => waiting.extend(&it.body),
            TemplatePart::Interpolation(_) | TemplatePart::Literal(_) => {}
        }
    }
    template.free_references(&mut |expr, name, _| {
        found.extend((!interpolated.contains(&expr.span)).then(|| name.into()));
    });
    Some(found)
}
