//! Static keys for one attribute of a list of objects that the module writes itself.

use super::rewriter::{Rewritten, StaticKeyRewriter};
use super::shapes::{is_partial_set, is_shaped_list};
use crate::edit::free_name;
use crate::eval::{BoundExpr, step_name};
use crate::rewrite::Decline::{self, NotApplicable};
use crate::semantic::{Functions, Upstream, all_arguments};
use crate::syntax::{Expr, ExprKind};
use crate::workspace::Module;

impl<'p> StaticKeyRewriter<'_, 'p> {
    /// Gives each object a static key beside its attribute `name`, or in its place where nothing
    /// else reads it. The result is the attribute that holds the key.
    pub fn static_attribute(
        &mut self,
        list: &BoundExpr<'p>,
        name: &str,
    ) -> Result<String, Decline> {
        let objects = self.objects_in(list)?;
        let replaces = name.ends_with("key")
            && !self.group.has_usages_of_keys()
            && reads_of_attribute(list.module(), name) == 1;
        let new_name = free_name(&format!("{name}_key"), |name| {
            objects.iter().any(|object| object.element(name).is_some())
        });
        self.edits_in_place = true;
        for object in &objects {
            let written = object.element(name).ok_or(NotApplicable)?;
            let key = self.static_key(&written)?;
            if replaces {
                self.substitute(object, written.expr.span, key);
            } else {
                self.fix.add_object_item(object, &new_name, &key);
            }
        }
        Ok(if replaces { name.to_owned() } else { new_name })
    }

    /// A list with a key for the attribute `name` of each object, which leaves them as they are.
    pub fn attribute_key_list(&mut self, node: &BoundExpr<'p>, name: &str) -> Rewritten {
        let node = node.unwrapped();
        self.in_order(|this| match (&node.expr.kind, Upstream::of(&node)) {
            (ExprKind::Object(_), _) => this.static_key(&node.element(name).ok_or(NotApplicable)?),
            (ExprKind::For(each), _) if is_partial_set(&node.child(&each.clause.collection)) => {
                Err(NotApplicable)
            }
            _ if !is_shaped_list(&node) => Err(NotApplicable),
            (_, Some((Upstream::Local(_, definition), []))) => {
                let keys = this.attribute_key_list(&definition, name)?;
                Ok(this.local_beside(&definition, &format!("_{name}_keys"), &keys))
            }
            _ => {
                let mut holes = Vec::new();
                for part in list_parts(&node).ok_or(NotApplicable)? {
                    holes.push((part.expr.span, this.attribute_key_list(&part, name)?));
                }
                Ok(this.edited(&node, holes))
            }
        })
    }

    /// The object literals that the elements of a list are made by.
    fn objects_in(&mut self, node: &BoundExpr<'p>) -> Result<Vec<BoundExpr<'p>>, Decline> {
        let node = node.unwrapped();
        let parts = match (&node.expr.kind, Upstream::of(&node)) {
            (ExprKind::Object(_), _) => return Ok(vec![node]),
            (_, Some((Upstream::Local(..), _))) => node.definition().map(|it| vec![it]),
            _ => list_parts(&node),
        };
        let mut objects = Vec::new();
        for part in parts.ok_or(NotApplicable)? {
            objects.extend(self.deeper(|this| this.objects_in(&part))?);
        }
        Ok(objects)
    }
}

/// The elements, or the lists of them, that the list at `node` is written from.
fn list_parts<'p>(node: &BoundExpr<'p>) -> Option<Vec<BoundExpr<'p>>> {
    let children = |parts: &'p [Expr]| Some(parts.iter().map(|part| node.child(part)).collect());
    match &node.expr.kind {
        ExprKind::Tuple(items) => children(items),
        ExprKind::Conditional(parts) => children(&parts[1..]),
        ExprKind::Call(call) if Functions::JoinLists.include(&call.name) => {
            children(&call.arguments)
        }
        ExprKind::For(each) if each.key.is_none() => {
            Some(vec![node.first_unknown_iteration(&each.value)?])
        }
        _ => None,
    }
}

/// How often `module` reads an attribute called `name` of anything.
fn reads_of_attribute(module: &Module, name: &str) -> usize {
    let mut reads = 0;
    for argument in module.declarations().iter().flat_map(all_arguments) {
        argument.value().walk(&mut |expr, _| {
            if let ExprKind::Traversal(base, steps) = &expr.kind {
                let names =
                    steps.iter().skip(usize::from(base.is_name("each"))).filter_map(step_name);
                reads += names.filter(|read| *read == name).count();
            }
            true
        });
    }
    reads
}
