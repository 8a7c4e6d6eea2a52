//! When a data source is read on apply rather than while planning.

use std::rc::Rc;

use super::ORDERING_INPUT;
use super::plan::Slot;
use super::reference::{Reference, Referent, references_of};
use super::value::{Assumption, Cause, Origin};
use super::{Inputs, Instance, Scope, Stage};
use crate::syntax::Location;
use crate::workspace::{Declaration, Module, Target};

pub struct Deferral {
    pub reason: Reason,
    /// That of the data source's results.
    pub cause: Cause,
    /// What decides it, where tffix cannot tell that the read is deferred.
    pub doubt: Option<Rc<Assumption>>,
}

pub enum Reason {
    /// The argument with this name is apply-time.
    Argument(String, Rc<Origin>),
    /// The reference here, in the data source or in the `count` of a call above it, leads to
    /// something pending.
    Reference(Location, Rc<Wait>),
    /// So does this entry of the `depends_on` of a module call above it.
    ModuleDependsOn(Location, Rc<Wait>),
    /// A future caller may add `depends_on`.
    Hypothetical,
}

/// Something that is yet to be created.
pub struct Wait {
    /// Of a resource or a module call, as `-target` takes it.
    pub address: String,
    pub location: Location,
    pub doubt: Option<Rc<Assumption>>,
}

impl Deferral {
    fn by_reference((location, wait): (Location, Rc<Wait>)) -> Self {
        let doubt = wait.doubt.clone();
        Self { reason: Reason::Reference(location, wait), cause: Cause::Deferred, doubt }
    }
}

impl Wait {
    /// A clause, for a trace.
    pub fn describe(&self) -> String {
        let address = self.address.replace(|c| super::is_synthetic_instance(&String::from(c)), "*");
        format!("`{address}` is yet to be created")
    }
}

/// Whether `block` is the empty resource by which published modules have waited for their
/// `module_depends_on` since before Terraform 0.13. It exists only while that list has elements.
pub fn is_ordering_marker(module: &Module, block: &Declaration) -> bool {
    module.downloaded
        && block.kind() == "resource"
        && block.block().labels.iter().eq(["null_resource", ORDERING_INPUT])
}

type Found = Option<Rc<Wait>>;

impl<'p> Scope<'p> {
    /// Why an instance of a data source or an ephemeral resource is not read while planning.
    pub fn deferral(self, block: &'p Declaration, instance: &Instance) -> Option<Rc<Deferral>> {
        if !matches!(block.kind(), "data" | "ephemeral")
            || !matches!(self.plan.world.stage, Stage::Planned { .. })
        {
            return None;
        }
        let compute = || {
            let own = || self.own_deferral(block, instance);
            if self.plan.world.undeferred.contains(&(self.module().id, block.index)) {
                return own().filter(|own| matches!(own.reason, Reason::Argument(..))).map(Rc::new);
            }
            surest(
                [&(|| self.inherited_deferral()) as &dyn Fn() -> _, &own]
                    .into_iter()
                    .map(|find| find()),
                |found| found.doubt.is_none() && found.cause == Cause::Deferred,
            )
            .map(Rc::new)
        };
        self.frame().deferrals.get_or((block.index, instance.key.clone()), compute).flatten()
    }

    /// The deferral that a data source would have even if no module call had `depends_on`.
    pub fn own_deferral(self, block: &'p Declaration, instance: &Instance) -> Option<Deferral> {
        let by_argument = self.arguments(block, instance, None).into_iter().map(|(name, value)| {
            let part = value.apply_time_part()?;
            let origin = Rc::clone(&part.as_unknown()?.origin);
            let cause = if matches!(origin.cause, Cause::Guessed | Cause::Hypothetical) {
                origin.cause
            } else {
                Cause::Deferred
            };
            let doubt = part.marks.assumed.clone().filter(|assumption| assumption.doubtful);
            Some(Deferral { reason: Reason::Argument(name.to_string(), origin), cause, doubt })
        });
        let by_reference = std::iter::once_with(|| {
            self.own_wait(block).filter(|_| block.kind() == "data").map(Deferral::by_reference)
        });
        surest(by_argument.chain(by_reference), |found| {
            found.doubt.is_none() && found.cause == Cause::Deferred
        })
    }

    /// Whether its module is a library that some caller orders, and that offers no input for it.
    /// Any module might be given `depends_on` one day, which alone is no reason to change it.
    pub fn lacks_ordering_input(self) -> bool {
        struct IsOrdered(bool);
        let (tree, module) = (&self.plan.tree, self.module());
        let orders = |call: &Declaration| {
            ["depends_on", ORDERING_INPUT].iter().any(|name| call.argument(name).is_some())
        };
        let is_ordered =
            || IsOrdered(tree.calls_reaching(module.id).iter().any(|(_, call)| orders(call)));
        module.declaration("variable", &[ORDERING_INPUT]).is_none()
            && tree.is_library(module)
            && self.studied(is_ordered).0
    }

    fn inherited_deferral(self) -> Option<Deferral> {
        let Some(caller) = self.caller() else {
            let hypothetical =
                self.plan.world.inputs == Inputs::Hypothetical && self.lacks_ordering_input();
            return (hypothetical || self.plan.world.defers_all).then_some(Deferral {
                reason: Reason::Hypothetical,
                cause: Cause::Hypothetical,
                doubt: None,
            });
        };
        let here = std::iter::once_with(|| {
            let (location, wait) = caller.scope.call_waits_for(caller.call)?;
            Some(Deferral {
                doubt: wait.doubt.clone(),
                reason: Reason::ModuleDependsOn(location, wait),
                cause: Cause::Deferred,
            })
        });
        let borrowed = std::iter::once_with(|| {
            caller.scope.order_of_repetition(caller.call).map(Deferral::by_reference)
        });
        let above = std::iter::once_with(|| caller.scope.inherited_deferral());
        surest(here.chain(above).chain(borrowed), |found| found.doubt.is_none())
    }

    /// Whatever refers to a module call as a whole, and not to one output, takes on its `depends_on`.
    fn order_of(self, reference: &Reference<'p>) -> Found {
        let Referent::Block(call) = reference.referent else { return None };
        let is_whole = call.kind() == "module" && reference.sole_output().is_none();
        if !is_whole || !self.plan.context.lends_depends_on() {
            return None;
        }
        let find = || Some(self.call_waits_for(call).or_else(|| self.order_of_repetition(call))?.1);
        let find = || self.plan.context.deeper(|| Ok(find())).ok().flatten();
        self.frame().waits.get_or(Slot::Order(call.index), find).flatten()
    }

    fn order_of_repetition(self, call: &'p Declaration) -> Option<(Location, Rc<Wait>)> {
        let (_, node) = self.meta_argument(call)?;
        let waits = Reference::all_in(self.module(), node.expr).into_iter().map(|reference| {
            Some((Location::new(node.file(), reference.expr.span), self.order_of(&reference)?))
        });
        surest(waits, |(_, wait)| wait.doubt.is_none())
    }

    /// The entry of a module call's `depends_on` that defers the data sources in it, if one does.
    /// Terraform decides this once for all the instances of the calling module.
    pub fn call_waits_for(self, call: &'p Declaration) -> Option<(Location, Rc<Wait>)> {
        let depends_on = call.argument("depends_on")?;
        let entries = Reference::dependencies(self.module(), depends_on.value());
        let siblings =
            std::iter::once_with(|| self.caller().map(|caller| caller.scope.children(caller.call)));
        let scopes = std::iter::once(self).chain(siblings.flatten().flatten());
        let waits = scopes.flat_map(|scope| entries.iter().map(move |entry| (scope, entry))).map(
            |(scope, entry)| {
                Some((Location::new(depends_on.file, entry.expr.span), scope.upstream(entry)?))
            },
        );
        surest(waits, |(_, wait)| wait.doubt.is_none())
    }

    /// A data source's own references stop at a resource or a data source, unless it has a check.
    fn own_wait(self, block: &'p Declaration) -> Option<(Location, Rc<Wait>)> {
        let check = block.nested_blocks().into_iter().find_map(|(file, nested)| {
            let check = nested.body.blocks.first().filter(|_| nested.kind == "lifecycle")?;
            Some(Location::new(file, check.body.attribute("condition")?.value.span))
        });
        let listed = block.argument("depends_on").map(|depends_on| depends_on.value().span);
        let waits = references_of(self.module(), block).into_iter().map(|reference| {
            let is_listed = listed.is_some_and(|list| list.contains(reference.expr.span));
            let wait = match reference.referent {
                _ if check.is_some() => self.upstream(&reference),
                Referent::Block(other) if other.kind() == "resource" => self.pending(other),
                Referent::Block(other) if other.kind() != "module" => None,
                _ if is_listed => self.upstream_of_entry(&reference),
                _ => self.order_of(&reference),
            };
            Some((Location::new(&block.file, reference.expr.span), wait?))
        });
        let by_call = std::iter::once_with(|| Some((check.clone()?, self.upstream_of_own_call()?)));
        surest(waits.chain(by_call), |(_, wait)| wait.doubt.is_none())
    }

    fn upstream_of_entry(self, entry: &Reference<'p>) -> Found {
        let is_call = matches!(entry.referent, Referent::Block(_));
        let is_instance = is_call && !entry.rest.is_empty() && entry.attribute().is_none();
        let counts = !is_instance || self.plan.context.waits_for_module_instances();
        counts.then(|| self.upstream(entry)).flatten()
    }

    /// Whether a plan from empty state has something to create for a resource or an remote module.
    pub(super) fn creates(self, block: &'p Declaration, instance: &Instance) -> bool {
        match block.kind() {
            "resource" => !self.is_imported(block, &instance.key),
            "module" => self.seems_to_create(block, instance),
            _ => false,
        }
    }

    /// A resource with an instance to create, or a module that tffix cannot see into.
    fn pending(self, block: &'p Declaration) -> Found {
        let (address, expansion) = (self.address(block), self.expansion(block));
        let is_created = |instance: &Instance| self.creates(block, instance);
        if !self.plan.world.is_pending(&address) || !expansion.instances.iter().any(is_created) {
            return None;
        }
        let opaque = (block.kind() == "module").then(|| {
            Assumption::new(&Origin::at(Cause::Guessed, block.address(), block.location()), true)
        });
        let doubt = opaque.or_else(|| expansion.doubt()).or_else(|| self.doubt());
        Some(Rc::new(Wait { address, location: block.location(), doubt }))
    }

    /// Something pending at `reference` or anywhere upstream of it.
    pub fn upstream(self, reference: &Reference<'p>) -> Found {
        let module = self.module();
        match reference.referent {
            Referent::Local(name) => self.remembered(Slot::Local(name.clone()), || {
                self.upstream_of_any(&Reference::all_in(module, module.local(name)?.value()))
            }),
            Referent::Variable(name) => self.remembered(Slot::Variable(name.clone()), || {
                let passed = self.passed(name)?;
                passed.scope.upstream_of_any(&Reference::all_in(passed.module(), passed.expr))
            }),
            Referent::Block(call) if call.kind() == "module" => {
                self.upstream_of_call(call, reference)
            }
            Referent::Block(block) => self.upstream_of_block(block),
            Referent::Builtin(..) | Referent::Undeclared => None,
        }
    }

    fn upstream_of_block(self, block: &'p Declaration) -> Found {
        self.remembered(Slot::Block(block.index, None), || {
            let itself =
                std::iter::once_with(|| self.pending(block).filter(|_| block.kind() == "resource"));
            let before =
                std::iter::once_with(|| self.upstream_of_any(&references_of(self.module(), block)));
            surest_wait(itself.chain(before))
        })
    }

    fn upstream_of_call(self, call: &'p Declaration, reference: &Reference<'p>) -> Found {
        let output = reference.sole_output();
        self.remembered(Slot::Block(call.index, output.cloned()), || {
            let inputs =
                std::iter::once_with(|| self.upstream_of_any(&references_of(self.module(), call)));
            if !matches!(self.target(call), Target::Module(_)) {
                return surest_wait(inputs.chain([self.pending(call)]));
            }
            let children = self.children(call).into_iter();
            match output {
                Some(name) => surest_wait(children.map(|child| {
                    child.upstream_of_block(child.module().declaration("output", &[name])?)
                })),
                None => {
                    let inside = surest_wait(children.map(Scope::pending_inside)).map(|wait| {
                        Rc::new(Wait {
                            address: self.address(call),
                            location: call.location(),
                            doubt: wait.doubt.clone(),
                        })
                    });
                    surest_wait([inside].into_iter().chain(inputs))
                }
            }
        })
    }

    /// A pending resource in this module instance, at any depth.
    fn pending_inside(self) -> Found {
        let find = || {
            surest_wait(self.module().declarations().iter().map(|block| match block.kind() {
                "module" if matches!(self.target(block), Target::Module(_)) => {
                    surest_wait(self.children(block).into_iter().map(Scope::pending_inside))
                }
                "resource" | "module" => self.pending(block),
                _ => None,
            }))
        };
        self.frame().waits.get_or(Slot::Contents, find).flatten()
    }

    /// Everything in a module comes after its call's `count`, `for_each` and `depends_on`.
    fn upstream_of_own_call(self) -> Found {
        let find = || {
            let caller = self.caller()?;
            let arguments =
                caller.call.argument("depends_on").into_iter().chain(caller.call.meta_argument());
            let references: Vec<_> = arguments
                .flat_map(|argument| {
                    Reference::dependencies(caller.scope.module(), argument.value())
                })
                .collect();
            caller
                .scope
                .upstream_of_any(&references)
                .or_else(|| caller.scope.upstream_of_own_call())
        };
        self.frame().waits.get_or(Slot::Call, find).flatten()
    }

    fn upstream_of_any(self, references: &[Reference<'p>]) -> Found {
        surest_wait(references.iter().map(|reference| self.upstream(reference)))
    }

    fn remembered(self, slot: Slot, find: impl FnOnce() -> Found) -> Found {
        let find = || {
            let direct = self.plan.context.deeper(|| Ok(find())).ok().flatten();
            surest_wait(
                [direct].into_iter().chain(std::iter::once_with(|| self.upstream_of_own_call())),
            )
        };
        self.frame().waits.get_or(slot, find).flatten()
    }
}

fn surest_wait(waits: impl Iterator<Item = Found>) -> Found {
    surest(waits, |wait| wait.doubt.is_none())
}

/// The first that is certain, or else the first. Stops as soon as it can.
fn surest<T>(found: impl Iterator<Item = Option<T>>, is_certain: impl Fn(&T) -> bool) -> Option<T> {
    let mut first = None;
    for candidate in found.flatten() {
        if is_certain(&candidate) {
            return Some(candidate);
        }
        first.get_or_insert(candidate);
    }
    first
}
