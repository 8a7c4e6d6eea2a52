//! One root evaluated in one world, and the module instances in it.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::deferral::{Deferral, Wait};
use super::expansion::{Expansion, Instance};
use super::expression::{Bindings, Context, Environment};
use super::providers::Schema;
use super::reference::{Referent, attribute_read, is_repeated};
use super::results::OtherResults;
use super::surely_known::CallPaths;
use super::value::{Assumption, Error, Origin, Result, Type, Value, invalid};
use super::{BoundExpr, Inputs, Stage, World};
use crate::syntax::{Attribute, Location, Step};
use crate::workspace::{
    Address, Argument, BlockAddress, Declaration, Deployment, InstanceKey, Module, ModuleId,
    Target, Tree, relative_path,
};

/// Lazy and memoised: nothing is evaluated until a [`Scope`] is asked for it.
pub struct Plan {
    pub tree: Arc<Tree>,
    pub deployment: Deployment,
    pub world: World,
    pub context: Context,
    frames: RefCell<Vec<Rc<Frame>>>,
    /// By module and index, for all the instances of the module.
    pub(super) schemas: Memo<(ModuleId, usize), Rc<Schema>>,
    pub(super) call_paths: CallPaths,
    /// The first limit that evaluation ran into, and where.
    exceeded: RefCell<Option<(Location, &'static str)>>,
    /// The arguments whose value Terraform would reject, of those evaluated so far.
    failed: RefCell<FxHashSet<*const Attribute>>,
}

/// One instance of a module.
#[derive(Clone, Copy)]
pub struct Scope<'p> {
    pub plan: &'p Plan,
    index: usize,
}

/// The call that made a module instance.
pub struct Caller<'p> {
    pub scope: Scope<'p>,
    pub call: &'p Declaration,
    pub instance: Instance,
}

pub(super) struct Frame {
    module: ModuleId,
    /// The calling frame, the call's index in its module, and which instance of the call this is.
    caller: Option<(usize, usize, Instance)>,
    /// `module.a[0].`, or nothing in the root.
    prefix: String,
    deployed_prefix: String,
    doubt: Option<Rc<Assumption>>,
    pub(super) values: Memo<Slot, Result<Value>>,
    pub(super) expansions: Memo<usize, Rc<Expansion>>,
    pub(super) deferrals: Memo<(usize, InstanceKey), Option<Rc<Deferral>>>,
    pub(super) waits: Memo<Slot, Option<Rc<Wait>>>,
    pub(super) origins: Memo<(usize, InstanceKey), Rc<OtherResults>>,
    /// The values of whole arguments, which each codemod asks for again.
    pub(super) arguments: Memo<*const Attribute, Result<Value>>,
    pub(super) carriers: Memo<(*const Attribute, *const Origin), Carrier>,
    children: Memo<usize, Rc<[usize]>>,
    studies: Memo<TypeId, Rc<dyn Any>>,
}

/// An origin, which this keeps alive, and the place in an argument of the reference that yields it.
type Carrier = (Rc<Origin>, Option<usize>);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    Variable(SmolStr),
    Local(SmolStr),
    /// A declaration by its index, whole or for some attributes, which commas part.
    Block(usize, Option<SmolStr>),
    /// The `depends_on` that a call lends to what refers to it.
    Order(usize),
    /// The module instance itself.
    Call,
    Contents,
}

/// Results by key, where asking for one that is being computed is a cycle.
pub(super) struct Memo<K, V>(RefCell<FxHashMap<K, Option<V>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Memo<K, V> {
    pub(super) fn get_or(&self, key: K, compute: impl FnOnce() -> V) -> Option<V> {
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        self.0.borrow_mut().insert(key.clone(), None);
        let value = compute();
        self.0.borrow_mut().insert(key, Some(value.clone()));
        Some(value)
    }
}

impl Frame {
    fn new(module: ModuleId) -> Self {
        Self {
            module,
            caller: None,
            prefix: String::new(),
            deployed_prefix: String::new(),
            doubt: None,
            values: Memo::default(),
            expansions: Memo::default(),
            deferrals: Memo::default(),
            waits: Memo::default(),
            origins: Memo::default(),
            arguments: Memo::default(),
            carriers: Memo::default(),
            children: Memo::default(),
            studies: Memo::default(),
        }
    }
}

impl Plan {
    pub fn new(tree: &Arc<Tree>, deployment: &Deployment, world: World) -> Self {
        let root = &deployment.root;
        let working_dir = tree.module(root.module).dir.clone();
        let mut context =
            Context::new(root.version, working_dir, tree.host().clone(), world.simulation());
        context.is_tofu = root.is_tofu;
        context.is_latent = world.inputs != Inputs::Given;
        context.is_first_plan = matches!(world.stage, Stage::Planned { .. });
        Self {
            context,
            frames: RefCell::new(vec![Rc::new(Frame::new(root.module))]),
            schemas: Memo::default(),
            call_paths: CallPaths::default(),
            exceeded: RefCell::default(),
            tree: Arc::clone(tree),
            failed: RefCell::default(),
            deployment: deployment.clone(),
            world,
        }
    }

    pub fn top(&self) -> Scope<'_> {
        Scope { plan: self, index: 0 }
    }

    /// The first limit that evaluation ran into, and where.
    pub fn exceeded(&self) -> Option<(Location, &'static str)> {
        self.exceeded.borrow().clone()
    }

    pub fn has_failed(&self, argument: Argument<'_>) -> bool {
        self.failed.borrow().contains(&std::ptr::from_ref(argument.attribute))
    }

    pub(super) fn note_failure(&self, argument: Argument<'_>) {
        self.failed.borrow_mut().insert(argument.attribute);
    }

    pub(super) fn note_limit(&self, location: impl FnOnce() -> Location, limit: &'static str) {
        self.exceeded.borrow_mut().get_or_insert_with(|| (location(), limit));
    }
}

impl PartialEq for Scope<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl Eq for Scope<'_> {}

impl Hash for Scope<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.index.hash(hasher);
    }
}

impl<'p> Scope<'p> {
    pub(super) fn frame(self) -> Rc<Frame> {
        Rc::clone(&self.plan.frames.borrow()[self.index])
    }

    pub fn module(self) -> &'p Module {
        self.plan.tree.module(self.plan.frames.borrow()[self.index].module)
    }

    /// Nothing in the root.
    pub fn caller(self) -> Option<Caller<'p>> {
        let (index, call, instance) = self.frame().caller.clone()?;
        let scope = Scope { plan: self.plan, index };
        Some(Caller { scope, call: &scope.module().declarations()[call], instance })
    }

    /// The names of the calls from the root down to this module.
    pub fn call_path(self) -> Vec<&'p str> {
        let Some(caller) = self.caller() else { return Vec::new() };
        let mut path = caller.scope.call_path();
        path.push(caller.call.name());
        path
    }

    /// What decides whether this instance exists, where tffix cannot tell that it does.
    pub fn doubt(self) -> Option<Rc<Assumption>> {
        self.frame().doubt.clone()
    }

    /// `module.net["a"].aws_subnet.private`
    pub fn address(self, block: &Declaration) -> String {
        format!("{}{}", self.frame().prefix, block.address())
    }

    /// The address without instance keys: `module.net.aws_subnet.private`.
    pub fn static_address(self, block: &Declaration) -> String {
        self.static_prefix() + &block.address()
    }

    /// `module.net.`, or nothing in the root.
    pub fn static_prefix(self) -> String {
        self.call_path().iter().flat_map(|name| ["module.", name, "."]).collect()
    }

    pub fn instance_address(self, block: &Declaration, key: &InstanceKey) -> Address {
        let above = self.caller().map(|it| it.scope.instance_address(it.call, &it.instance.key));
        let mut address = above.unwrap_or(Address(Vec::new()));
        address.0.push((BlockAddress::of(block), key.clone()));
        address
    }

    /// The address of a block in state, which a fix to a module call above it may have changed.
    pub fn deployed_address(self, block: &Declaration) -> String {
        format!("{}{}", self.frame().deployed_prefix, block.address())
    }

    pub fn deployed_instance_address(self, block: &Declaration, key: &InstanceKey) -> String {
        match self.plan.world.deployed_at.get(&format!("{}{key}", self.address(block))) {
            Some(deployed) => deployed.clone(),
            None => format!("{}{key}", self.deployed_address(block)),
        }
    }

    pub fn target(self, call: &'p Declaration) -> Target {
        let mut path = self.call_path();
        path.push(call.name());
        self.plan.tree.target(&self.plan.deployment.root, self.module().id, &path)
    }

    /// A scope for each instance of a call, in the order of its expansion. None where tffix cannot
    /// see the module.
    pub fn children(self, call: &'p Declaration) -> Vec<Scope<'p>> {
        let indexes = self.frame().children.get_or(call.index, || self.add_frames(call));
        indexes
            .iter()
            .flat_map(|indexes| indexes.iter())
            .map(|&index| Scope { plan: self.plan, index })
            .collect()
    }

    /// The one at `place` among [`Self::children`].
    pub fn child(self, call: &'p Declaration, place: usize) -> Option<Scope<'p>> {
        let indexes = self.frame().children.get_or(call.index, || self.add_frames(call))?;
        Some(Scope { plan: self.plan, index: *indexes.get(place)? })
    }

    fn add_frames(self, call: &'p Declaration) -> Rc<[usize]> {
        let Target::Module(module) = self.target(call) else { return Rc::default() };
        let lineage = std::iter::successors(Some(self), |scope| Some(scope.caller()?.scope));
        if lineage.map(Scope::module).any(|outer| outer.id == module) {
            return Rc::default();
        }
        let expansion = self.expansion(call);
        let size = self.plan.tree.module(module).declarations().len();
        if let Err(Error::Limit(limit)) =
            self.plan.context.spend(expansion.instances.len() * (size + 100))
        {
            self.plan.note_limit(|| call.location(), limit);
            return Rc::default();
        }
        let doubt = self.doubt().or_else(|| expansion.doubt());
        let address = self.address(call);
        let add = |instance: &Instance| {
            let frame = Frame {
                caller: Some((self.index, call.index, instance.clone())),
                prefix: format!("{address}{}.", instance.key),
                deployed_prefix: self.deployed_instance_address(call, &instance.key) + ".",
                doubt: doubt.clone(),
                ..Frame::new(module)
            };
            let mut frames = self.plan.frames.borrow_mut();
            frames.push(Rc::new(frame));
            frames.len() - 1
        };
        expansion.instances.iter().map(add).collect()
    }

    /// The instances of the module that the calls named by `path` lead to from here.
    pub fn instances_at(self, path: &[impl AsRef<str>]) -> Vec<Scope<'p>> {
        path.iter().fold(vec![self], |scopes, name| {
            let call = |scope: Self| scope.module().declaration("module", &[name.as_ref()]);
            scopes.into_iter().filter_map(|it| Some(it.children(call(it)?))).flatten().collect()
        })
    }

    /// Visits this scope and every one below it, callers first.
    pub fn for_each_scope(self, visit: &mut impl FnMut(Scope<'p>)) {
        self.for_each_scope_among(&|_| true, visit);
    }

    /// The same, but a module that calls none is left out, unexpanded, unless `is_wanted` picks it.
    pub fn for_each_scope_among(
        self,
        is_wanted: &dyn Fn(&Module) -> bool,
        visit: &mut impl FnMut(Scope<'p>),
    ) {
        visit(self);
        for call in self.module().declarations_of("module") {
            let Target::Module(called) = self.target(call) else { continue };
            let called = self.plan.tree.module(called);
            if is_wanted(called) || called.declarations_of("module").next().is_some() {
                self.children(call)
                    .into_iter()
                    .for_each(|it| it.for_each_scope_among(is_wanted, visit));
            }
        }
    }

    /// What a codemod works out about the whole module, once for all the blocks it is asked about.
    pub fn studied<T: Any>(self, study: impl Fn() -> T) -> Rc<T> {
        let known = self.frame().studies.get_or(TypeId::of::<T>(), || Rc::new(study()));
        known.and_then(|known| known.downcast().ok()).unwrap_or_else(|| Rc::new(study()))
    }

    /// An argument that has no `count` or `each` in reach: a local, an output, a `for_each`.
    pub fn node(self, argument: Argument<'p>) -> BoundExpr<'p> {
        BoundExpr::new(self, argument, Bindings::default())
    }

    pub fn local(self, name: &SmolStr) -> Result<Value> {
        self.memoised(Slot::Local(name.clone()), || {
            Ok(self.node(self.module().local(name).ok_or_else(undeclared)?).value_or_opaque())
        })
    }

    pub(super) fn memoised(
        self,
        slot: Slot,
        compute: impl FnOnce() -> Result<Value>,
    ) -> Result<Value> {
        let value = self.frame().values.get_or(slot, || self.plan.context.deeper(compute));
        value.unwrap_or(Err(Error::Limit("it refers to itself")))
    }

    fn builtin(self, root: &str, name: &str) -> Result<Value> {
        let top = self.plan.context.working_dir();
        match (root, name) {
            ("path", "module") => {
                Ok(Value::string(relative_path(&self.module().dir, top).to_string_lossy()))
            }
            ("path", "root") => Ok(Value::string(".")),
            ("path", "cwd") => Ok(Value::string(top.to_string_lossy())),
            ("terraform" | "tofu", "workspace" | "env") => {
                Ok(match &self.plan.deployment.workspace {
                    Some(workspace) => Value::string(workspace),
                    None => self.input(&format!("{root}.{name}"), &Type::String, None),
                })
            }
            ("terraform" | "tofu", "applying") => Ok(Value::bool(false)),
            _ => Err(undeclared()),
        }
    }
}

impl Environment for Scope<'_> {
    fn resolve(&self, root: &str, steps: &[Step]) -> Result<(Value, usize)> {
        let module = self.module();
        let (referent, taken) = Referent::of(module, root, steps);
        let value = match referent {
            Referent::Variable(name) => self.variable(name),
            Referent::Local(name) => self.local(name),
            Referent::Block(block) => self.block_value(
                &module.declarations()[block.index],
                attribute_read(block, &steps[taken..]).map(std::slice::from_ref),
            ),
            Referent::Builtin(root, name) => self.builtin(root, name),
            Referent::Undeclared => Err(undeclared()),
        };
        Ok((value?, taken))
    }

    fn resolve_elements(
        &self,
        root: &str,
        steps: &[Step],
        only: &[SmolStr],
    ) -> Result<(Value, usize)> {
        let module = self.module();
        match Referent::of(module, root, steps) {
            (Referent::Block(block), taken) if taken == steps.len() && is_repeated(block) => {
                Ok((self.block_value(&module.declarations()[block.index], Some(only))?, taken))
            }
            _ => self.resolve(root, steps),
        }
    }

    fn context(&self) -> &Context {
        &self.plan.context
    }
}

pub(super) fn undeclared() -> Error {
    invalid("it is not declared")
}
