//! A reference to the documents of one of the kubectl provider's data sources.

use std::sync::Arc;

use crate::edit::LocalPlace;
use crate::eval::value::Origin;
use crate::eval::{BoundExpr, Meta, Provenance, Referent};
use crate::rewrite::names::identifier;
use crate::rewrite::{Code, FixBuilder, make};
use crate::semantic::{Usage, usages_in, usages_of_block};
use crate::workspace::Declaration;

/// The arguments that the documents are made from.
pub const SOURCES: [&str; 5] = ["content", "pattern", "vars", "sensitive_vars", "disable_template"];

#[derive(Clone)]
pub struct Reading<'p> {
    pub node: BoundExpr<'p>,
    pub block: &'p Declaration,
    /// `documents` or `manifests`.
    pub attribute: &'static str,
}

impl<'p> Reading<'p> {
    /// `node`, if it is all of `documents` or `manifests` of a data source's only instance.
    pub fn of(node: &BoundExpr<'p>) -> Option<Self> {
        let reference = node.reference()?;
        let reading = Self::new(node, reference.attribute()?)?;
        let steps = 1 + usize::from(reading.meta().is_some());
        (reference.rest.len() == steps && reading.has_one_instance()).then_some(reading)
    }

    /// The reference by which `origin` sets out on `provenance`.
    pub fn at_end_of(provenance: &Provenance<'p>, origin: &Origin) -> Option<Self> {
        Self::new(provenance.references.last()?, origin.name.rsplit('.').next()?)
    }

    fn new(node: &BoundExpr<'p>, attribute: &str) -> Option<Self> {
        let Referent::Block(block) = node.reference()?.referent else { return None };
        let attribute = ["documents", "manifests"].into_iter().find(|name| *name == attribute)?;
        let is_kubectl = matches!(
            block.block().labels.first()?.as_str(),
            "kubectl_path_documents" | "kubectl_file_documents"
        );
        (block.kind() == "data" && is_kubectl).then(|| Self {
            node: node.unwrapped(),
            block,
            attribute,
        })
    }

    pub fn meta(&self) -> Option<Meta> {
        self.node.scope.repetition(self.block).map(|(meta, _)| meta)
    }

    /// It has no `count` or `for_each`, or a `count` that only switches it on.
    pub fn has_one_instance(&self) -> bool {
        let is_index = |referent: &Referent<'_>| matches!(referent, Referent::Builtin("count", _));
        match self.meta() {
            None => true,
            Some(Meta::Count) => {
                self.node.scope.expansion(self.block).instances.len() <= 1
                    && usages_in(self.node.module(), self.block, is_index).is_empty()
            }
            Some(Meta::ForEach | Meta::Enabled) => false,
        }
    }

    /// The code that reads the attribute from the only instance.
    pub fn code(&self) -> Code {
        let block = make::reference(self.block);
        let instance = if self.meta().is_some() { block.index(&make::count(0)) } else { block };
        instance.attribute(self.attribute)
    }

    /// What a local about the data source is called: `NAME_ending`.
    pub fn local_name(&self, ending: &str) -> String {
        format!("{}_{ending}", identifier(self.block.name()))
    }

    /// That local, just before the first use that follows the data source, whichever is being fixed.
    pub fn ensure_local(
        &self,
        fix: &mut FixBuilder,
        ending: &str,
        value: &Code,
        comment: Option<&str>,
    ) -> Code {
        let (module, block) = (self.node.module(), self.block);
        let follows = |usage: &Usage<'_>| {
            usage.block.index > block.index && Arc::ptr_eq(&usage.block.file, &block.file)
        };
        let place = match usages_of_block(module, block).into_iter().find(follows) {
            Some(usage) if usage.block.kind() == "locals" => LocalPlace::Before(usage.argument),
            Some(usage) => LocalPlace::Above(usage.block),
            None => LocalPlace::Above(block),
        };
        fix.ensure_local(module, place, &self.local_name(ending), value, comment)
    }

    /// An argument of the data source, in its first instance.
    pub fn argument(&self, name: &str) -> Option<BoundExpr<'p>> {
        let expansion = self.node.scope.expansion(self.block);
        let bindings = expansion.instances.first().map(|instance| instance.bindings.clone());
        Some(BoundExpr::new(
            self.node.scope,
            self.block.argument(name)?,
            bindings.unwrap_or_default(),
        ))
    }

    pub fn has_apply_time_argument(&self) -> bool {
        SOURCES
            .iter()
            .filter_map(|name| self.argument(name))
            .any(|argument| argument.holds_apply_time())
    }
}
