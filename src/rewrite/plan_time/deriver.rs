//! Writes a property of an apply-time value as code that a plan can evaluate.
//!
//! The code follows from how the value is written, not from what it is for this caller, so it
//! holds for every other caller and every other set of inputs.

use super::property::{Property, PropertyTest};
use super::stated::StatedValue;
use crate::eval::expression::evaluate_constant;
use crate::eval::value::Value;
use crate::eval::{BoundExpr, Reference, Referent, Scope, one_line, step_name};
use crate::rewrite::Settings;
use crate::rewrite::code::{Code, make};
use crate::semantic::{Flow, Fuel, PathStep, Producer, references_through_locals};
use crate::syntax::{BinaryOperator, Expr, ExprKind, UnaryOperator};

/// An error is a sentence that says what is not known before apply.
pub type Derived = Result<Code, String>;

#[derive(Clone)]
pub struct Deriver<'a, 'p> {
    pub flow: Flow<'a, 'p>,
    /// Where the code will stand, which decides the names that it may use.
    pub place: BoundExpr<'p>,
    pub settings: Settings,
    /// A helper input is read as it is, null or not, for a call that only passes it on.
    pub passes_on: bool,
}

impl<'a, 'p> Deriver<'a, 'p> {
    pub fn new(place: &BoundExpr<'p>, fuel: &'a Fuel, settings: Settings) -> Self {
        let flow = Flow { stop_at: place.scope, iteration: None, fuel };
        Self { flow, place: place.clone(), settings, passes_on: false }
    }

    /// One for code that stands at another place.
    pub fn at(&self, place: &BoundExpr<'p>) -> Self {
        Self::new(place, self.flow.fuel, self.settings)
    }

    /// Whether `node` is in the module instance that the code is for.
    pub fn is_home(&self, node: &BoundExpr<'p>) -> bool {
        node.scope == self.flow.stop_at
    }

    /// Where only a caller can know, this gives the module a helper input.
    pub fn derive(&self, node: &BoundExpr<'p>, property: &Property) -> Derived {
        self.derive_without_input(node, property).or_else(|why| {
            if !self.is_home(node) || uses_bound_name(node) || !reads_apply_time_input(node) {
                return Err(why);
            }
            StatedValue::new(node, property, self).stated_by_caller()
        })
    }

    /// As [`Self::derive`], but with no input for `node` as a whole.
    pub fn derive_without_input(&self, node: &BoundExpr<'p>, property: &Property) -> Derived {
        let node = &node.unwrapped();
        let derive = || {
            if *property == Property::NotNullAndNotEmpty {
                let of = |property| self.derive_without_input(node, property);
                let none = || Ok(make::bool(false));
                return self.choice(&of(&Property::NotNull)?, || of(&Property::NotEmpty), none);
            }
            let planned = planned(node, property);
            if let Some(constant) =
                planned.as_ref().filter(|_| node.expr.is_constant()).and_then(make::literal)
            {
                return Ok(constant);
            }
            let is_known = planned.is_some_and(|value| !value.holds_apply_time());
            let asked = || Ok(self.folded(property.about(&self.shortest_copy(node, property)?)));
            // What a resource gives is known while it has no instances, and no longer.
            let is_best_asked = || match property {
                Property::Length => {
                    !matches!(node.expr.kind, ExprKind::For(_) | ExprKind::Tuple(_))
                }
                Property::Itself => true,
                _ => !reads_block(node),
            };
            if is_known
                && self.is_home(node)
                && is_best_asked()
                && let Ok(asked) = asked()
            {
                return Ok(asked);
            }
            self.by_form(node, property).or_else(|why| if is_known { asked() } else { Err(why) })
        };
        self.flow
            .fuel
            .step(derive)
            .unwrap_or_else(|| Err("The value is defined in too many steps to follow.".to_owned()))
    }

    fn by_form(&self, node: &BoundExpr<'p>, property: &Property) -> Derived {
        let of = |expr| self.derive(&node.child(expr), property);
        match (&node.expr.kind, node.expr.as_plain_call()) {
            (ExprKind::Conditional(parts), _) => {
                if let Some(value) =
                    null_as_empty(node, parts).filter(|_| property.is_about_emptiness())
                {
                    return self.derive(&value, &Property::NotNullOrEmpty);
                }
                let condition = self.derive(&node.child(&parts[0]), &Property::Itself)?;
                // A value that is chosen because it is set needs no second test.
                let branch = |place: usize| match PropertyTest::presence(&node.child(&parts[0])) {
                    Some(test)
                        if test.property == *property
                            && test.is_about(&node.child(&parts[place])) =>
                    {
                        Ok(make::bool((place == 1) != test.negated))
                    }
                    _ => of(&parts[place]),
                };
                self.choice(&condition, || branch(1), || branch(2))
            }
            (_, Some(("try", arguments))) => self.first_valid(node, arguments, property),
            (_, Some(("lookup", [map, key, default]))) => {
                self.looked_up(node, [map, key, default], property)
            }
            (_, Some(("sensitive" | "nonsensitive", [inner]))) => of(inner),
            _ => match property {
                Property::Length => self.length(node),
                Property::Itself => self.restated(node),
                _ => self.presence(node, property),
            },
        }
    }

    /// Derives only the results that `condition` can choose.
    pub fn choice(
        &self,
        condition: &Code,
        then: impl FnOnce() -> Derived,
        otherwise: impl FnOnce() -> Derived,
    ) -> Derived {
        let unused = || Ok(make::null());
        let then = if condition.as_bool() == Some(false) { unused() } else { then() };
        let otherwise = if condition.as_bool() == Some(true) { unused() } else { otherwise() };
        Ok(condition.choose(&then?, &otherwise?))
    }

    /// A number or a condition, with its apply-time parts answered.
    fn restated(&self, node: &BoundExpr<'p>) -> Derived {
        if let Some(test) = PropertyTest::presence(node).or_else(|| PropertyTest::length(node)) {
            return Ok(test.result(self.derive(&test.subject, &test.property)?));
        }
        let of = |expr| self.derive(&node.child(expr), &Property::Itself);
        let operands = match (&node.expr.kind, node.expr.as_plain_call()) {
            (ExprKind::Unary(UnaryOperator::Not, inner), _) => return Ok(of(inner)?.not()),
            (ExprKind::Binary(BinaryOperator::And, operands), _) => {
                return Ok(of(&operands[0])?.and(&of(&operands[1])?));
            }
            (ExprKind::Binary(BinaryOperator::Or, operands), _) => {
                return Ok(of(&operands[0])?.or(&of(&operands[1])?));
            }
            (ExprKind::Binary(_, operands), _) => &operands[..],
            (_, Some(("min" | "max" | "ceil" | "floor" | "signum", arguments))) => arguments,
            _ => return self.by_producers(node, &Property::Itself),
        };
        let holes = operands.iter().map(|operand| Ok((operand.span, of(operand)?)));
        Ok(self.folded(Code::edited(node, &holes.collect::<Result<Vec<_>, String>>()?)))
    }

    /// The property for what `node` refers to.
    pub fn by_producers(&self, node: &BoundExpr<'p>, property: &Property) -> Derived {
        let is_local =
            self.is_home(node) && node.expr.as_reference().is_some_and(|(root, _)| root == "local");
        match self.flow.definition(node) {
            // An input for the whole of a local is named after the local.
            Some(definition) if is_local && input_path(&definition).is_none() => {
                self.derive_without_input(&definition, property)
            }
            _ => {
                let agreed = self.agreed(node, self.flow.behind(node, &[]), property);
                agreed.or_else(|why| self.exported(node, property).ok_or(why))
            }
        }
    }

    /// The property for any element of the collection `node`.
    pub fn of_elements(&self, node: &BoundExpr<'p>, property: &Property) -> Derived {
        self.agreed(node, self.flow.within(node, &[PathStep::AnyElement]), property)
    }

    /// The property that all the producers of `node` share.
    pub fn agreed(
        &self,
        node: &BoundExpr<'p>,
        producers: Option<Vec<Producer<'p>>>,
        property: &Property,
    ) -> Derived {
        let of = |producer: &Producer<'p>| match producer {
            Producer::Written(written) => self.derive(written, property),
            Producer::Computed(computed) if *property == Property::Length => {
                self.length_of_computed(computed)
            }
            Producer::Computed(computed) => self.presence_of_computed(computed, property),
            Producer::Input(_) | Producer::Absent => Err(unknowable(node, property)),
        };
        let codes = producers.iter().flatten().map(of).collect::<Result<Vec<_>, _>>()?;
        match &codes[..] {
            [first, rest @ ..] if rest.iter().all(|other| other == first) => {
                Ok(rest.iter().fold(first.clone(), |first, other| first.resting_on(other)))
            }
            _ => Err(unknowable(node, property)),
        }
    }

    /// Whether another choice on the way to `node` would give it a resource's attribute.
    pub fn may_become_apply_time(&self, node: &BoundExpr<'p>) -> bool {
        let producers = self.flow.behind(node, &[]).unwrap_or_default();
        producers.iter().any(|it| matches!(it, Producer::Written(written) if reads_block(written)))
    }

    /// `code`, worked out if it refers to nothing.
    pub fn folded(&self, code: Code) -> Code {
        let is_name = |part: &Code| part.is_reference() && part.parts().is_empty();
        let expr = (!code.any(&is_name)).then(|| code.to_expr()).flatten();
        let value = expr.and_then(|it| evaluate_constant(&it, &self.place.scope.plan.context).ok());
        value.as_ref().and_then(make::literal).map_or(code.clone(), |it| it.resting_on(&code))
    }
}

/// The `x` in `x == null ? "" : x`.
fn null_as_empty<'p>(node: &BoundExpr<'p>, parts: &'p [Expr; 3]) -> Option<BoundExpr<'p>> {
    let test = PropertyTest::presence(&node.child(&parts[0]))
        .filter(|test| test.property == Property::NotNull)?;
    let (value, none) = if test.negated { (&parts[2], &parts[1]) } else { (&parts[1], &parts[2]) };
    (none.as_str() == Some("") && test.is_about(&node.child(value))).then_some(test.subject)
}

/// The property as the plan has it for this caller.
pub fn planned(node: &BoundExpr<'_>, property: &Property) -> Option<Value> {
    property.of(&node.value().ok()?, &node.scope.plan.context)
}

pub fn is_planned(node: &BoundExpr<'_>, property: &Property) -> bool {
    planned(node, property).is_some_and(|value| !value.holds_apply_time())
}

pub fn unknowable(node: &BoundExpr<'_>, property: &Property) -> String {
    unknowable_named(&one_line(node.text()), property)
}

pub fn unknowable_named(name: &str, property: &Property) -> String {
    let what = match property {
        Property::Length => format!("how many elements `{name}` has"),
        Property::NotEmpty => format!("whether `{name}` is empty"),
        Property::Itself => format!("the value of `{name}`"),
        _ => format!("whether `{name}` is set"),
    };
    format!("Nothing that is known when planning tells {what}.")
}

pub fn is_bound(node: &BoundExpr<'_>, root: &str) -> bool {
    matches!(root, "each" | "count") || node.binder(root).is_some()
}

/// Whether it uses `each`, `count` or a variable of a `for` around it.
pub fn uses_bound_name(node: &BoundExpr<'_>) -> bool {
    let mut found = false;
    node.expr.free_references(&mut |_, root, _| found |= is_bound(node, root));
    found
}

/// The references in `node` and in the locals behind it.
pub fn references_behind<'p>(node: &BoundExpr<'p>) -> Vec<Reference<'p>> {
    references_through_locals(node.module(), node.expr)
}

fn reads_block(node: &BoundExpr<'_>) -> bool {
    references_behind(node).iter().any(
        |reference| matches!(reference.referent, Referent::Block(block) if block.kind() != "data"),
    )
}

/// Whether anything calls the module, or might.
pub fn takes_inputs(scope: Scope<'_>) -> bool {
    scope.caller().is_some() || scope.has_hypothetical_caller()
}

pub fn reads_apply_time_input(node: &BoundExpr<'_>) -> bool {
    references_behind(node).iter().any(|reference| match reference.referent {
        Referent::Variable(name) => {
            node.scope.variable(name).is_ok_and(|value| value.holds_apply_time())
        }
        _ => false,
    })
}

/// The variable and the attributes that `node` reads, where it does no more than that.
pub fn input_path(node: &BoundExpr<'_>) -> Option<Vec<String>> {
    let part = |expr| input_path(&node.child(expr));
    match node.expr.as_plain_call() {
        Some(("lookup", [map, key, ..])) => {
            Some([part(map)?, vec![key.as_str()?.to_owned()]].concat())
        }
        Some(("try" | "coalesce", [first, rest @ ..]))
            if rest.iter().all(|other| other.is_constant()) =>
        {
            part(first)
        }
        Some(("tostring" | "trimspace" | "tolist" | "sort", [only])) => part(only),
        _ => match node.expr.unwrapped().as_reference()? {
            ("var", steps) => {
                Some(steps.iter().filter_map(step_name).map(ToString::to_string).collect())
            }
            _ => None,
        },
    }
}
