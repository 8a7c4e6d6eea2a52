//! Works out the [`StaticType`] of an expression.

use std::rc::Rc;

use smol_str::SmolStr;

use super::fuel::Fuel;
use super::static_type::{Attributes, Defaults, StaticType, TypeKind};
use super::upstream::Upstream;
use crate::eval::value::Type;
use crate::eval::{BoundExpr, Meta};
use crate::syntax::{BinaryOperator, Call, Expr, ExprKind, For, Step, TemplatePart};
use crate::workspace::Declaration;

impl StaticType {
    pub fn of(node: &BoundExpr<'_>, fuel: &Fuel) -> Self {
        Inference { fuel }.of(node)
    }

    /// The type of what a traversal starts from, and the steps that it then takes.
    pub fn of_start<'p>(node: &BoundExpr<'p>, fuel: &Fuel) -> (Self, &'p [Step]) {
        let inference = Inference { fuel };
        inference.start(node).unwrap_or_else(|| (inference.of(node), &[]))
    }
}

struct Inference<'a> {
    fuel: &'a Fuel,
}

impl Inference<'_> {
    fn of(&self, node: &BoundExpr<'_>) -> StaticType {
        let ty = self.fuel.step(|| self.of_unwrapped(&node.unwrapped()));
        ty.unwrap_or_else(|| StaticType::ANY.infallible_if(false))
    }

    fn of_unwrapped(&self, node: &BoundExpr<'_>) -> StaticType {
        let of = |expr| self.of(&node.child(expr));
        match &node.expr.kind {
            ExprKind::Null => StaticType { is_nullable: true, ..StaticType::NOTHING },
            ExprKind::Bool(_) | ExprKind::Number(_) => StaticType::present(TypeKind::NumberOrBool),
            ExprKind::String(_) => StaticType::present(TypeKind::String),
            ExprKind::Template(parts) => {
                StaticType::present(TypeKind::String).infallible_if(parts.iter().all(|part| {
                    match part {
                        TemplatePart::Literal(_) => true,
                        TemplatePart::Interpolation(expr) => {
                            let ty = of(expr);
                            let is_primitive =
                                matches!(ty.kind, TypeKind::String | TypeKind::NumberOrBool);
                            is_primitive && ty.is_infallible && !ty.is_nullable
                        }
                        TemplatePart::If(_) | TemplatePart::For(_) => false,
                    }
                }))
            }
            ExprKind::Tuple(items) => {
                around(StaticType::any_of(items.iter().map(of)), TypeKind::List)
            }
            ExprKind::Object(items) => {
                let attributes =
                    items.iter().map(|item| Some((item.key.as_str()?.into(), of(&item.value))));
                let Some(mut attributes) = attributes.collect::<Option<Attributes>>() else {
                    return StaticType::present(TypeKind::Mapping(
                        Rc::new(StaticType::ANY),
                        Defaults::All,
                    ))
                    .infallible_if(false);
                };
                let is_infallible = attributes.values().all(|attribute| attribute.is_infallible);
                attributes.values_mut().for_each(|attribute| attribute.is_infallible = true);
                StaticType::present(TypeKind::Literal(Rc::new(attributes)))
                    .infallible_if(is_infallible)
            }
            ExprKind::Name(_) | ExprKind::Traversal(..) => match self.start(node) {
                Some((start, steps)) => start.after_all(steps),
                None => StaticType::ANY.infallible_if(false),
            },
            ExprKind::Call(call) => self.call(node, call),
            ExprKind::For(each) => self.for_expression(node, each),
            ExprKind::Conditional(parts) => {
                of(&parts[1]).or(of(&parts[2])).converted().infallible_if(false)
            }
            ExprKind::Binary(BinaryOperator::Equal | BinaryOperator::NotEqual, operands) => {
                StaticType::present(TypeKind::NumberOrBool)
                    .infallible_if(operands.iter().all(|operand| of(operand).is_infallible))
            }
            _ => StaticType::present(TypeKind::NumberOrBool).infallible_if(false),
        }
    }

    fn start<'p>(&self, node: &BoundExpr<'p>) -> Option<(StaticType, &'p [Step])> {
        let (upstream, steps) = Upstream::of(node)?;
        let ty = match upstream {
            Upstream::Base(base) => return Some((self.of(&base), steps)),
            Upstream::Local(_, definition) => self.of(&definition),
            Upstream::Variable(name) => {
                let variable = node.module().declaration("variable", &[name])?;
                let nullable = variable.argument("nullable").map(|it| &it.value().kind);
                StaticType {
                    is_nullable: !matches!(nullable, Some(ExprKind::Bool(false))),
                    ..StaticType::of_type(&node.scope.variable_type(variable))
                }
            }
            Upstream::Element(collection) => self.of(&collection).element(),
            Upstream::Key(collection) => match self.of(&collection) {
                StaticType { kind: TypeKind::List(_), .. } => {
                    StaticType::present(TypeKind::NumberOrBool)
                }
                set @ StaticType { kind: TypeKind::Set(_), .. } => set.element(),
                mapping if mapping.is_mapping() => StaticType::present(TypeKind::String),
                _ => StaticType::present(TypeKind::Any),
            },
            Upstream::Block(block) => self.block(node, block, node.reference()?.attribute()),
            Upstream::Builtin("count") => StaticType::present(TypeKind::NumberOrBool),
            Upstream::Builtin("each" | "path" | "terraform") => {
                StaticType::present(TypeKind::String)
            }
            Upstream::Builtin(_) => StaticType::ANY,
        };
        // An error in a definition is raised there, where no `try` around a use can catch it.
        Some((StaticType { is_infallible: true, ..ty }, steps))
    }

    /// Of a module's outputs, only the one that is `read` is looked into.
    fn block<'p>(
        &self,
        node: &BoundExpr<'p>,
        block: &'p Declaration,
        read: Option<&SmolStr>,
    ) -> StaticType {
        let instance = StaticType::present(match block.kind() {
            "module" if let Some(child) = node.scope.children(block).first() => {
                let attribute = |output: &'p Declaration| {
                    let read = read.filter(|name| *name == output.name());
                    let value = read.and_then(|name| {
                        Upstream::attributes(node.scope, block, 0, Some(name)).pop()
                    });
                    let ty = value.map_or(StaticType::ANY, |value| self.of(&value));
                    (output.name().into(), StaticType { is_infallible: true, ..ty })
                };
                TypeKind::Declared(Rc::new(
                    child.module().declarations_of("output").map(attribute).collect(),
                ))
            }
            "module" => TypeKind::Mapping(Rc::new(StaticType::ANY), Defaults::All),
            _ => TypeKind::Instance,
        });
        match node.scope.meta_argument(block) {
            Some((Meta::Enabled, _)) => StaticType { is_infallible: true, ..StaticType::ANY },
            Some((Meta::Count, _)) => around(instance, TypeKind::List),
            Some((Meta::ForEach, _)) => {
                around(instance, |element| TypeKind::Mapping(element, Defaults::Of(Type::Any)))
            }
            None => instance,
        }
    }

    fn call<'p>(&self, node: &BoundExpr<'p>, call: &'p Call) -> StaticType {
        let arguments: Vec<StaticType> =
            call.arguments.iter().map(|expr| self.of(&node.child(expr))).collect();
        let all = |test: fn(&StaticType) -> bool| {
            !call.expands && arguments.iter().all(|ty| ty.is_infallible && test(ty))
        };
        let elements = || {
            if call.expands {
                StaticType::ANY
            } else {
                StaticType::any_of(arguments.iter().map(StaticType::element))
            }
        };
        let list_of = |element: StaticType| StaticType::present(TypeKind::List(Rc::new(element)));
        match (&*call.name, &arguments[..]) {
            ("try", _) => StaticType {
                is_infallible: arguments.iter().any(|ty| ty.is_infallible),
                ..StaticType::any_of(arguments.clone())
            },
            ("merge", _) => {
                let has_object = arguments.iter().any(|ty| matches!(ty.kind, TypeKind::Literal(_)));
                let defaults = if has_object { Defaults::All } else { Defaults::Of(Type::Any) };
                StaticType::present(TypeKind::Mapping(Rc::new(elements()), defaults))
                    .infallible_if(all(StaticType::is_mapping))
            }
            ("concat", _) => list_of(elements().converted())
                .infallible_if(all(|ty| !ty.is_nullable && matches!(ty.kind, TypeKind::List(_)))),
            ("values", _) => {
                list_of(elements()).infallible_if(all(|ty| !ty.is_nullable && ty.is_mapping()))
            }
            ("keys", _) => list_of(StaticType::present(TypeKind::String))
                .infallible_if(all(|ty| !ty.is_nullable && ty.is_mapping())),
            ("flatten" | "distinct" | "compact" | "slice" | "split", _) => {
                list_of(StaticType::ANY).infallible_if(false)
            }
            ("tomap", [mapping]) => mapping.converted().infallible_if(false),
            ("toset", [elements]) => StaticType {
                kind: TypeKind::Set(Rc::new(elements.element().converted())),
                is_infallible: false,
                ..*elements
            },
            ("lookup", [mapping, _, default]) => {
                mapping.element().or(default.converted()).infallible_if(false)
            }
            _ => StaticType::ANY.infallible_if(false),
        }
    }

    fn for_expression<'p>(&self, node: &BoundExpr<'p>, each: &'p For) -> StaticType {
        let of = |expr| self.of(&node.child(expr));
        let is_boolean = |condition: &'p Expr| {
            matches!(condition.kind, ExprKind::Binary(..)) && of(condition).is_infallible
        };
        let iterates =
            of(&each.clause.collection).is_iterable() && each.condition.iter().all(is_boolean);
        let Some(key) = &each.key else {
            return around(of(&each.value), TypeKind::List).infallible_if(iterates);
        };
        let keeps_keys = each.clause.key_name.as_ref().is_some_and(|name| key.is_name(name));
        let element =
            if each.groups { around(of(&each.value), TypeKind::List) } else { of(&each.value) };
        around(element, |element| TypeKind::Mapping(element, Defaults::All))
            .infallible_if(iterates && keeps_keys)
    }
}

/// A collection that is built from expressions of the type `element`.
fn around(element: StaticType, kind: impl FnOnce(Rc<StaticType>) -> TypeKind) -> StaticType {
    let is_infallible = element.is_infallible;
    StaticType::present(kind(Rc::new(StaticType { is_infallible: true, ..element })))
        .infallible_if(is_infallible)
}
