//! What the source alone says of an expression, and so what holds for every caller of its module.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use smol_str::SmolStr;

use crate::eval::value::Type;
use crate::eval::{BoundExpr, Meta, Referent, step_name};
use crate::syntax::{BinaryOperator, Call, Expr, ExprKind, For, Step, StepKind, TemplatePart};
use crate::workspace::Declaration;

/// Past this many expressions, nothing more is said.
const MOST_VISITS: usize = 500;

#[derive(Clone)]
pub struct Form {
    pub shape: Shape,
    pub nullable: bool,
    /// Evaluating it cannot raise an error that `try` would catch.
    pub sure: bool,
}

#[derive(Clone)]
pub enum Shape {
    Any,
    /// Only ever null, or an element of what is empty.
    Nothing,
    Text,
    Scalar,
    /// An object whose attributes a type or a module's outputs fix.
    Declared(Rc<Fields>),
    /// An object literal, whose author may add or drop attributes.
    Written(Rc<Fields>),
    Keyed(Rc<Form>, Defaults),
    Listed(Rc<Form>),
    Set(Rc<Form>),
    /// Of a resource, which has every attribute that may be asked for.
    Instance,
}

type Fields = BTreeMap<SmolStr, Form>;

/// The defaults that `lookup` takes: on a map, only those that convert to the element type.
#[derive(Clone)]
pub enum Defaults {
    All,
    Of(Type),
}

impl Form {
    const ANY: Self = Self { shape: Shape::Any, nullable: true, sure: true };
    const NOTHING: Self = Self::present(Shape::Nothing);

    pub fn of(node: &BoundExpr<'_>) -> Self {
        Reader::default().form(node)
    }

    /// The form of what a traversal starts from, and the steps that it then takes.
    pub fn of_start<'p>(node: &BoundExpr<'p>) -> (Self, &'p [Step]) {
        Reader::default().start(&node.unwrapped())
    }

    const fn present(shape: Shape) -> Self {
        Self { shape, nullable: false, sure: true }
    }

    fn of_type(ty: &Type) -> Self {
        let of = |ty: &Type| Rc::new(Self::of_type(ty));
        let shape = match ty {
            Type::Any => Shape::Any,
            Type::String => Shape::Text,
            Type::Bool | Type::Number => Shape::Scalar,
            Type::List(element) => Shape::Listed(of(element)),
            Type::Tuple(_) => Shape::Listed(of(&Type::Any)),
            Type::Set(element) => Shape::Set(of(element)),
            Type::Map(element) => Shape::Keyed(of(element), Defaults::Of((**element).clone())),
            Type::Object(types) => Shape::Declared(Rc::new(
                types.iter().map(|(name, ty)| (name.clone(), Self::of_type(ty))).collect(),
            )),
        };
        Self { shape, ..Self::ANY }
    }

    fn sure_if(self, condition: bool) -> Self {
        Self { sure: self.sure && condition, ..self }
    }

    pub fn is_mapping(&self) -> bool {
        matches!(self.shape, Shape::Declared(_) | Shape::Written(_) | Shape::Keyed(..))
    }

    fn is_iterable(&self) -> bool {
        self.sure
            && !self.nullable
            && (self.is_mapping() || matches!(self.shape, Shape::Listed(_) | Shape::Set(_)))
    }

    /// The form of the result of `step`.
    pub fn after(&self, step: &Step) -> Self {
        let is_there = self.sure && !self.nullable;
        match (&self.shape, step_name(step)) {
            (Shape::Instance, Some(_)) => Self::ANY.sure_if(is_there),
            (Shape::Declared(fields) | Shape::Written(fields), Some(name)) => fields
                .get(name)
                .map_or(Self::NOTHING.sure_if(false), |field| field.clone().sure_if(is_there)),
            _ => self.element().sure_if(false),
        }
    }

    fn after_all(&self, steps: &[Step]) -> Self {
        match steps {
            [] => self.clone(),
            [Step { kind: StepKind::Splat | StepKind::LegacySplat, .. }, rest @ ..] => {
                let element = self.element().after_all(rest);
                let sure = element.sure && self.is_iterable() && !self.is_mapping();
                let is_list = matches!(steps[0].kind, StepKind::Splat)
                    || rest.iter().all(|step| step.attribute().is_some());
                let shape =
                    if is_list && sure { Shape::Listed(Rc::new(element)) } else { Shape::Any };
                Self { shape, nullable: !is_list, sure: sure && is_list }
            }
            [step, rest @ ..] => self.after(step).after_all(rest),
        }
    }

    /// Of any one of its elements.
    pub fn element(&self) -> Self {
        match &self.shape {
            Shape::Declared(fields) | Shape::Written(fields) => {
                Self::any_of(fields.values().cloned())
            }
            Shape::Keyed(element, _) | Shape::Listed(element) | Shape::Set(element) => {
                (**element).clone()
            }
            Shape::Nothing => Self::NOTHING,
            _ => Self::ANY,
        }
    }

    fn any_of(forms: impl IntoIterator<Item = Self>) -> Self {
        forms.into_iter().fold(Self::NOTHING, Self::or)
    }

    fn or(self, other: Self) -> Self {
        let element = || Rc::new(self.element().or(other.element()));
        let is_object = |form: &Self| !matches!(form.shape, Shape::Keyed(_, Defaults::Of(_)));
        let shape = match (&self.shape, &other.shape) {
            (Shape::Nothing, shape) | (shape, Shape::Nothing) => shape.clone(),
            (Shape::Text, Shape::Text) | (Shape::Scalar, Shape::Scalar) => self.shape.clone(),
            (Shape::Listed(_), Shape::Listed(_)) => Shape::Listed(element()),
            _ if self.is_mapping() && other.is_mapping() => {
                let are_objects = is_object(&self) && is_object(&other);
                Shape::Keyed(
                    element(),
                    if are_objects { Defaults::All } else { Defaults::Of(Type::Any) },
                )
            }
            _ => Shape::Any,
        };
        Self { shape, nullable: self.nullable || other.nullable, sure: self.sure && other.sure }
    }

    /// After a conversion that may turn objects into maps, at any depth.
    fn converted(&self) -> Self {
        let element = || Rc::new(self.element().converted());
        let shape = match &self.shape {
            Shape::Listed(_) => Shape::Listed(element()),
            _ if self.is_mapping() => Shape::Keyed(element(), Defaults::Of(Type::Any)),
            shape => shape.clone(),
        };
        Self { shape, ..*self }
    }
}

#[derive(Default)]
struct Reader {
    visits: Cell<usize>,
}

impl Reader {
    fn form(&self, node: &BoundExpr<'_>) -> Form {
        if self.visits.replace(self.visits.get() + 1) > MOST_VISITS {
            return Form::ANY.sure_if(false);
        }
        let node = node.unwrapped();
        let of = |expr| self.form(&node.child(expr));
        match &node.expr.kind {
            ExprKind::Null => Form { nullable: true, ..Form::NOTHING },
            ExprKind::Bool(_) | ExprKind::Number(_) => Form::present(Shape::Scalar),
            ExprKind::String(_) => Form::present(Shape::Text),
            ExprKind::Template(parts) => {
                Form::present(Shape::Text).sure_if(parts.iter().all(|part| match part {
                    TemplatePart::Literal(_) => true,
                    TemplatePart::Interpolation(expr) => {
                        matches!(
                            of(expr),
                            Form {
                                shape: Shape::Text | Shape::Scalar,
                                nullable: false,
                                sure: true
                            }
                        )
                    }
                    TemplatePart::If(_) | TemplatePart::For(_) => false,
                }))
            }
            ExprKind::Tuple(items) => around(Form::any_of(items.iter().map(of)), Shape::Listed),
            ExprKind::Object(items) => {
                let fields =
                    items.iter().map(|item| Some((item.key.as_str()?.into(), of(&item.value))));
                let Some(mut fields) = fields.collect::<Option<Fields>>() else {
                    return Form::present(Shape::Keyed(Rc::new(Form::ANY), Defaults::All))
                        .sure_if(false);
                };
                let sure = fields.values().all(|field| field.sure);
                fields.values_mut().for_each(|field| field.sure = true);
                Form::present(Shape::Written(Rc::new(fields))).sure_if(sure)
            }
            ExprKind::Name(_) | ExprKind::Traversal(..) => {
                let (start, steps) = self.start(&node);
                start.after_all(steps)
            }
            ExprKind::Call(call) => self.call(&node, call),
            ExprKind::For(each) => self.comprehension(&node, each),
            ExprKind::Conditional(parts) => {
                of(&parts[1]).or(of(&parts[2])).converted().sure_if(false)
            }
            ExprKind::Binary(BinaryOperator::Equal | BinaryOperator::NotEqual, operands) => {
                Form::present(Shape::Scalar)
                    .sure_if(operands.iter().all(|operand| of(operand).sure))
            }
            _ => Form::present(Shape::Scalar).sure_if(false),
        }
    }

    fn start<'p>(&self, node: &BoundExpr<'p>) -> (Form, &'p [Step]) {
        let (base, steps): (&Expr, &[Step]) = match &node.expr.kind {
            ExprKind::Traversal(base, steps) => (base, steps),
            _ => (node.expr, &[]),
        };
        let ExprKind::Name(name) = &base.kind else { return (self.form(&node.child(base)), steps) };
        // An error in a definition is raised there, where no `try` around a use can catch it.
        let defined = |form: Form| Form { sure: true, ..form };
        if let Some(binder) = node.binder(name) {
            let collection = self.form(&node.child(&binder.collection));
            let form = match collection.shape {
                _ if binder.value_name == *name => collection.element(),
                Shape::Listed(_) => Form::present(Shape::Scalar),
                Shape::Set(_) => collection.element(),
                _ if collection.is_mapping() => Form::present(Shape::Text),
                _ => Form::present(Shape::Any),
            };
            return (defined(form), steps);
        }
        let Some(reference) = node.reference() else { return (Form::ANY, steps) };
        let form = match reference.referent {
            Referent::Variable(name) => {
                node.module().declaration("variable", &[name]).map(|variable| {
                    let setting =
                        variable.argument("nullable").map(|nullable| &nullable.value().kind);
                    Form {
                        nullable: !matches!(setting, Some(ExprKind::Bool(false))),
                        ..Form::of_type(&node.scope.variable_type(variable))
                    }
                })
            }
            Referent::Local(name) => {
                node.module().local(name).map(|local| self.form(&node.scope.node(local)))
            }
            Referent::Block(block) => Some(self.block(node, block, reference.attribute())),
            Referent::Builtin("each", "value") => {
                let for_each = node.declaration().and_then(|block| node.scope.repetition(block));
                for_each.map(|(_, for_each)| self.form(&for_each).element())
            }
            Referent::Builtin("count", _) => Some(Form::present(Shape::Scalar)),
            Referent::Builtin("each" | "path" | "terraform", _) => Some(Form::present(Shape::Text)),
            Referent::Builtin(..) | Referent::Undeclared => None,
        };
        (form.map_or(Form::ANY, defined), reference.rest)
    }

    /// Of a module's outputs, only the one that is `read` is looked into.
    fn block<'p>(
        &self,
        node: &BoundExpr<'p>,
        block: &'p Declaration,
        read: Option<&SmolStr>,
    ) -> Form {
        let instance = Form::present(match block.kind() {
            "module" if let Some(child) = node.scope.children(block).first() => {
                let field = |output: &'p Declaration| {
                    let value = output
                        .argument("value")
                        .filter(|_| read.is_some_and(|name| name == output.name()));
                    let form = value.map_or(Form::ANY, |value| self.form(&child.node(value)));
                    (output.name().into(), Form { sure: true, ..form })
                };
                Shape::Declared(Rc::new(
                    child.module().declarations_of("output").map(field).collect(),
                ))
            }
            "module" => Shape::Keyed(Rc::new(Form::ANY), Defaults::All),
            _ => Shape::Instance,
        });
        match node.scope.repetition(block) {
            Some((Meta::Count, _)) => around(instance, Shape::Listed),
            Some((Meta::ForEach, _)) => {
                around(instance, |element| Shape::Keyed(element, Defaults::Of(Type::Any)))
            }
            None => instance,
        }
    }

    fn call<'p>(&self, node: &BoundExpr<'p>, call: &'p Call) -> Form {
        let arguments: Vec<Form> =
            call.arguments.iter().map(|expr| self.form(&node.child(expr))).collect();
        let all = |test: fn(&Form) -> bool| {
            !call.expands && arguments.iter().all(|form| form.sure && test(form))
        };
        let elements = || {
            if call.expands { Form::ANY } else { Form::any_of(arguments.iter().map(Form::element)) }
        };
        let listed = |element: Form| Form::present(Shape::Listed(Rc::new(element)));
        match (&*call.name, &arguments[..]) {
            ("try", _) => Form {
                sure: arguments.iter().any(|form| form.sure),
                ..Form::any_of(arguments.clone())
            },
            ("merge", _) => {
                let has_object =
                    arguments.iter().any(|form| matches!(form.shape, Shape::Written(_)));
                let defaults = if has_object { Defaults::All } else { Defaults::Of(Type::Any) };
                Form::present(Shape::Keyed(Rc::new(elements()), defaults))
                    .sure_if(all(Form::is_mapping))
            }
            ("concat", _) => listed(elements().converted())
                .sure_if(all(|form| !form.nullable && matches!(form.shape, Shape::Listed(_)))),
            ("values", _) => {
                listed(elements()).sure_if(all(|form| !form.nullable && form.is_mapping()))
            }
            ("keys", _) => listed(Form::present(Shape::Text))
                .sure_if(all(|form| !form.nullable && form.is_mapping())),
            ("flatten" | "distinct" | "compact" | "slice" | "split", _) => {
                listed(Form::ANY).sure_if(false)
            }
            ("tomap", [mapping]) => mapping.converted().sure_if(false),
            ("toset", [elements]) => Form {
                shape: Shape::Set(Rc::new(elements.element().converted())),
                sure: false,
                ..*elements
            },
            ("lookup", [mapping, _, default]) => {
                mapping.element().or(default.converted()).sure_if(false)
            }
            _ => Form::ANY.sure_if(false),
        }
    }

    fn comprehension<'p>(&self, node: &BoundExpr<'p>, each: &'p For) -> Form {
        let of = |expr| self.form(&node.child(expr));
        let is_boolean = |condition: &'p Expr| {
            matches!(condition.kind, ExprKind::Binary(..)) && of(condition).sure
        };
        let iterates =
            of(&each.clause.collection).is_iterable() && each.condition.iter().all(is_boolean);
        let Some(key) = &each.key else {
            return around(of(&each.value), Shape::Listed).sure_if(iterates);
        };
        let keeps_keys = matches!(&key.kind, ExprKind::Name(name) if Some(name) == each.clause.key_name.as_ref());
        let element =
            if each.groups { around(of(&each.value), Shape::Listed) } else { of(&each.value) };
        around(element, |element| Shape::Keyed(element, Defaults::All))
            .sure_if(iterates && keeps_keys)
    }
}

/// A collection that is built from expressions of the form `element`.
fn around(element: Form, shape: impl FnOnce(Rc<Form>) -> Shape) -> Form {
    let sure = element.sure;
    Form::present(shape(Rc::new(Form { sure: true, ..element }))).sure_if(sure)
}
