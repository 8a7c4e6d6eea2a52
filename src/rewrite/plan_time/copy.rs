//! Brings code from where it is written to where the derived code goes.

use super::deriver::{Derived, Deriver, is_bound};
use super::property::Property;
use crate::eval::{BoundExpr, HelperKind, Reference, Referent, is_repeated, one_line};
use crate::rewrite::builder::FixBuilder;
use crate::rewrite::code::{Code, make};
use crate::semantic::passed_or_default;

/// Code from another module is copied only while it stays readable.
const LONGEST_COPY: usize = 160;

impl<'p> Deriver<'_, 'p> {
    /// `aws_subnet.a` for `aws_subnet.a[*].id`, where only the length matters.
    pub(super) fn shortest_copy(&self, node: &BoundExpr<'p>, property: &Property) -> Derived {
        let is_counted = matches!(property, Property::Length | Property::NotEmpty);
        match self.splatted_block(node).filter(|_| is_counted && self.is_home(node)) {
            Some(block) => Ok(make::reference(block)),
            None => self.copied(node),
        }
    }

    /// `node` in the words of the module that the code is for.
    pub fn copied(&self, node: &BoundExpr<'p>) -> Derived {
        let node = node.unwrapped();
        let out_of_reach = || format!("`{}` cannot be written at the call.", one_line(node.text()));
        let mut holes = Vec::new();
        for reference in Reference::all_in(node.module(), node.expr) {
            let used = node.child(reference.expr);
            let first = reference.expr.as_reference().map_or("", |(first, _)| first);
            if self.is_home(&node) {
                if is_bound(&used, first) && !self.binds_alike(&used, first) {
                    return Err(out_of_reach());
                }
                continue;
            }
            let whole = match reference.referent {
                _ if is_bound(&used, first) => None,
                Referent::Variable(name) => passed_or_default(node.scope, name),
                Referent::Local(_) => node.scope.definition(&reference, None),
                Referent::Builtin("terraform", _) => continue,
                _ => None,
            };
            let whole = whole.ok_or_else(out_of_reach)?;
            let (span, definition) = match self.flow.definition(&used) {
                Some(element) => (reference.expr.span, element),
                None => (reference.head(), whole),
            };
            let copy = self.flow.fuel.step(|| self.copied(&definition));
            holes.push((span, copy.ok_or_else(out_of_reach)??));
        }
        let copy = Code::edited(&node, &holes);
        if self.is_home(&node) || copy.width() <= LONGEST_COPY { Ok(copy) } else { Err(out_of_reach()) }
    }

    /// Whether `each`, `count` or a `for` variable means at `node` what it means where the code goes.
    fn binds_alike(&self, node: &BoundExpr<'p>, name: &str) -> bool {
        match node.binder(name) {
            Some(clause) => self.place.binder(name).is_some_and(|it| std::ptr::eq(it, clause)),
            None => {
                node.declaration().map(|block| block.index)
                    == self.place.declaration().map(|block| block.index)
            }
        }
    }

    /// For the output that `node` reads, a new one beside it that gives the property.
    pub(super) fn exported(&self, node: &BoundExpr<'p>, property: &Property) -> Option<Code> {
        let reference = node.reference().filter(|_| self.is_home(node))?;
        let Referent::Block(call) = reference.referent else { return None };
        let [step] = reference.rest.get(usize::from(is_repeated(call))..)? else { return None };
        let value = self.flow.definition(node).filter(|_| call.kind() == "module")?;
        let output = value.declaration()?;
        let derived = self.at(&value).derive_without_input(&value, property).ok()?;
        let (kind, description) = match (property, output.name()) {
            _ if !derived.needs().inputs.is_empty() => return None,
            (Property::Itself, _) => return None,
            (Property::Length, name) => (HelperKind::Count, format!("The number of items in {name}")),
            (_, name) => (HelperKind::Flag, format!("Whether {name} is set")),
        };
        self.copied(node).ok()?;
        let mut fix = FixBuilder::default();
        let name = fix.ensure_output(
            &node.scope.plan.tree,
            (value.module(), output),
            &kind.name_for(output.name()),
            &format!("{description}, known when planning."),
            &derived,
        );
        Some(fix.attached_to(&Code::before_step(node, step).attribute(&name.ok()?)))
    }
}
