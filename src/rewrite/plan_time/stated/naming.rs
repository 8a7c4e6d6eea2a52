//! The name, the description and the error message of a stated count or flag.

use super::existing::ExistingOverride;
use super::module_tests::{ModuleTests, overrides, resources_decided_by};
use super::value::StatedValue;
use crate::edit::free_name;
use crate::eval::{BoundExpr, HelperKind, Reference, Referent, step_name};
use crate::rewrite::code::Code;
use crate::rewrite::interface::HelperInput;
use crate::rewrite::names::{identifier, label};
use crate::rewrite::plan_time::deriver::{input_path, references_behind};
use crate::rewrite::plan_time::property::Property;
use crate::syntax::{BinaryOperator, Expr, ExprKind, UnaryOperator};
use crate::workspace::Declaration;

/// Past this, the name of the input says it better than that of the resource.
const LONGEST_CREATE_FLAG: usize = 32;

#[derive(Clone)]
pub struct Naming {
    pub variable: String,
    /// The flag is true where the value is not set, as in `create_security_group`.
    pub negated: bool,
    /// The resource that a `create_*` flag is named after.
    creates: Option<String>,
}

impl Naming {
    pub fn plain(variable: String) -> Self {
        Self { variable, negated: false, creates: None }
    }

    pub fn of_override(existing: &ExistingOverride<'_>) -> Option<Self> {
        Some(Self {
            negated: existing.test.negated,
            ..Self::plain(existing.variable()?.to_owned())
        })
    }
}

impl<'p> StatedValue<'_, 'p> {
    pub(super) fn naming(&self, tests: &ModuleTests<'p>) -> Naming {
        let naming = self.as_create_flag(tests).unwrap_or_else(|| Naming::plain(self.plain_name()));
        let (input, stated) = (self.helper_input(&naming), overrides(self.subject.scope));
        // None of `tests` is stated yet, so a variable that states something states another value.
        let is_taken = |name: &str| {
            input.is_taken(self.module(), name)
                || stated.iter().any(|it| it.variable() == Some(name))
        };
        Naming { variable: free_name(&input.name, is_taken), ..naming }
    }

    pub(super) fn helper_input(&self, naming: &Naming) -> HelperInput {
        let beside = references_behind(&self.whole()).iter().find_map(|it| match it.referent {
            Referent::Variable(name) => Some(name.to_string()),
            _ => None,
        });
        let description = match &naming.creates {
            Some(resource) => format!(
                "Whether to create {resource}. Needed only where {} is not known until apply.",
                self.label()
            ),
            None => {
                let words = self.in_words(false);
                let by_key = if self.is_per_element() { ", by key or index" } else { "" };
                let (first, rest) = (words[..1].to_uppercase(), &words[1..]);
                format!("{first}{rest}{by_key}. Needed only where that is not known until apply.")
            }
        };
        HelperInput { kind: self.kind(), name: naming.variable.clone(), beside, description }
    }

    pub(super) fn complaint(&self, blamed: &str, naming: &Naming) -> String {
        let verb = if self.property == Property::Length { "equal" } else { "say" };
        format!("{blamed} must {verb} {}.", self.in_words(naming.negated))
    }

    /// `has_zone_id`, `subnets_count`, or `number_of_subnets` in a module that names counts so.
    pub(super) fn plain_name(&self) -> String {
        let stem = self.stem();
        let names = || self.module().declarations_of("variable").map(Declaration::name);
        let prefixed = names().filter(|name| name.starts_with("number_of_")).count();
        match self.kind() {
            HelperKind::FlagPerElement => {
                format!("{stem}_with_{}", identifier(self.attribute().unwrap_or("value")))
            }
            HelperKind::Count if prefixed > names().filter(|it| it.ends_with("_count")).count() => {
                format!("number_of_{stem}")
            }
            kind => kind.name_for(&stem),
        }
    }

    /// In a module that switches its resources by `create_*`, where the test does no more than that.
    fn as_create_flag(&self, tests: &ModuleTests<'p>) -> Option<Naming> {
        let module = self.module();
        let mut variables = module.declarations_of("variable");
        let has_habit = variables.any(|variable| variable.name().starts_with("create_"));
        if !has_habit || self.kind() != HelperKind::Flag || tests.spellings().len() != 1 {
            return None;
        }
        let resources = resources_decided_by(&self.subject);
        let exists_if_set = |resource: &&'p Declaration| {
            self.needs_it_set(&self.subject.scope.repetition(resource)?.1, tests)
        };
        let each = resources.iter().map(exists_if_set).collect::<Option<Vec<bool>>>()?;
        let (first, if_set) = (resources.first()?, *each.first()?);
        let variable = format!("create_{}", identifier(&label(first)));
        let is_free = module.declaration("variable", &[&variable]).is_none();
        (is_free && variable.len() <= LONGEST_CREATE_FLAG && each.iter().all(|it| *it == if_set))
            .then(|| Naming { variable, negated: !if_set, creates: Some(first.address()) })
    }

    /// Whether `node` gives instances, or holds, only if the value is set; false for only if it is not.
    fn needs_it_set(&self, node: &BoundExpr<'p>, tests: &ModuleTests<'p>) -> Option<bool> {
        let node = node.unwrapped();
        let test_at = |expr: &Expr| {
            let mut plain = tests.plain.iter();
            plain.find(|(at, _)| std::ptr::eq(at.expr, expr.unwrapped())).map(|(_, it)| !it.negated)
        };
        let of = |expr| self.needs_it_set(&node.child(expr), tests);
        let exactly = |expr| test_at(self.deriver.flow.resolved(&node.child(expr)).expr);
        let is_none = |expr: &Expr| match &expr.unwrapped().kind {
            ExprKind::Object(items) => items.is_empty(),
            ExprKind::Tuple(items) => items.is_empty(),
            kind => matches!(kind, ExprKind::Number(0.0)),
        };
        self.deriver.flow.fuel.step(|| match &node.expr.kind {
            _ if test_at(node.expr).is_some() => test_at(node.expr),
            ExprKind::Conditional(parts) if is_none(&parts[2]) => of(&parts[0]),
            ExprKind::Conditional(parts) if is_none(&parts[1]) => Some(!exactly(&parts[0])?),
            ExprKind::Unary(UnaryOperator::Not, inner) => Some(!exactly(inner)?),
            ExprKind::Binary(BinaryOperator::And, operands) => operands.iter().find_map(of),
            _ => self.needs_it_set(&self.deriver.flow.definition(&node)?, tests),
        })?
    }

    /// Its subject in a sentence. It is never cut short, as it tells two inputs of one name apart.
    pub(super) fn label(&self) -> String {
        let whole = self.whole();
        let written = || Code::of(&whole).on_one_line().to_string();
        let name = input_path(&whole).map_or_else(written, |path| path.join("."));
        match self.clause {
            Some(_) => {
                format!("{} of each item of {name}", self.attribute().unwrap_or("the value"))
            }
            None => name,
        }
    }

    /// The attribute that it tests in each element.
    fn attribute(&self) -> Option<&'p str> {
        let mut first = None;
        self.subject.expr.walk(&mut |expr, _| {
            first = first.or(expr.as_reference().and_then(|(_, steps)| step_name(steps.last()?)));
            true
        });
        let looked_up = self.subject.expr.arguments_of("lookup").and_then(|it| it.get(1)?.as_str());
        looked_up.or(first.map(|name| name.as_str()))
    }

    fn in_words(&self, negated: bool) -> String {
        let label = self.label();
        match &self.property {
            Property::Length => format!("the number of items in {label}"),
            Property::Itself => format!("the value of {label}"),
            _ if self.subject.ty().is_sequence() || self.subject.ty().is_mapping() => {
                format!("whether {label} has {} items", if negated { "no" } else { "any" })
            }
            _ => format!("whether {label} is {}", if negated { "not set" } else { "set" }),
        }
    }

    /// The name of its subject, or of what the subject is made from.
    pub(super) fn stem(&self) -> String {
        let whole = self.whole();
        let mut names: Vec<String> = Vec::new();
        for reference in Reference::all_in(self.module(), whole.expr) {
            let name = match (reference.referent, reference.attribute()) {
                (Referent::Variable(name) | Referent::Local(name), _) => name.to_string(),
                (Referent::Block(block), Some(attribute)) => {
                    format!("{}_{attribute}", block.name())
                }
                (Referent::Block(block), None) => block.name().to_owned(),
                _ => continue,
            };
            names.extend((!names.contains(&name)).then_some(name));
        }
        let sieve = match (&whole.expr.kind, whole.expr.as_plain_call()) {
            _ if self.property != Property::Length => "",
            (ExprKind::For(_), _) => "filtered_",
            (_, Some(("compact", _))) => "non_empty_",
            (_, Some(("distinct" | "toset", _))) => "distinct_",
            _ => "",
        };
        let block = whole.declaration().filter(|block| block.kind() != "locals");
        identifier(&match (input_path(&whole), &names[..]) {
            (Some(path), _) => path.join("_"),
            (None, [only]) => format!("{sieve}{only}"),
            (None, [_, _]) => {
                names.join(if self.property == Property::Length { "_and_" } else { "_or_" })
            }
            (None, _) => block.map_or(whole.argument.name(), Declaration::name).to_owned(),
        })
    }
}
