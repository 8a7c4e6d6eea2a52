//! What every expression of one plan shares: the version, the host, and the limits on its work.

use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use crate::eval::value::{Error, Kind, Result, Value};
use crate::workspace::{Host, Version};

/// A unit of work is about that of building one value.
const WORK_PER_ALLOWANCE: usize = 4_000_000;
const WORK_PER_PLAN: usize = 20_000_000;
/// Looking at a value is this many times cheaper than building one.
const LOOKS_PER_UNIT: usize = 8;
const MOST_LEVELS: usize = 5_000;
/// Expressions within expressions, over all levels.
const MOST_NESTING: usize = 25_000;
const LARGEST_VALUE: usize = 4_000_000;
const DEEPEST_VALUE: usize = 1_000;
const LONGEST_STRING: usize = 16 << 20;

pub struct Context {
    pub version: Version,
    pub is_tofu: bool,
    /// It is the plan whose verdict is wanted, and not one with a state or a simulated apply.
    pub is_first_plan: bool,
    /// Its inputs are not those that anybody has given.
    pub is_latent: bool,
    /// The folder that relative paths start from.
    working_dir: PathBuf,
    working_dir_reads: Cell<usize>,
    pub host: Host,
    /// Set in a simulated apply, where nothing is apply-time: whether placeholders are reversed.
    pub simulation: Option<bool>,
    identity: u64,
    work: Cell<usize>,
    /// The part of `work` that went into what is cached.
    work_done_once: Cell<usize>,
    allowed_work: Cell<usize>,
    levels: Cell<usize>,
    nesting: Cell<usize>,
    paid_for: RefCell<FxHashSet<SmolStr>>,
}

impl Context {
    pub fn new(
        version: Version,
        working_dir: PathBuf,
        host: Host,
        simulation: Option<bool>,
    ) -> Self {
        let identity = (version, host.identity(), simulation);
        Self {
            identity: BuildHasherDefault::<DefaultHasher>::new().hash_one(identity),
            work_done_once: Cell::new(0),
            version,
            is_tofu: false,
            is_latent: false,
            is_first_plan: simulation.is_none(),
            working_dir,
            working_dir_reads: Cell::new(0),
            host,
            simulation,
            work: Cell::new(0),
            allowed_work: Cell::new(WORK_PER_ALLOWANCE),
            levels: Cell::new(0),
            nesting: Cell::new(0),
            paid_for: RefCell::default(),
        }
    }

    /// Each use is counted: what makes none gives the same in every root.
    pub fn working_dir(&self) -> &Path {
        self.working_dir_reads.update(|reads| reads + 1);
        &self.working_dir
    }

    pub fn working_dir_reads(&self) -> usize {
        self.working_dir_reads.get()
    }

    /// Equal for contexts in which an expression gives the same for the same references and files.
    pub fn identity(&self) -> impl Hash {
        (self.identity, self.is_first_plan, self.is_latent)
    }

    /// Starts a fresh allowance of work, within the plan's total, so that one block that runs past
    /// the limit does not stop the next from being checked.
    pub fn renew_allowance(&self) {
        self.allowed_work.set((self.work.get() + WORK_PER_ALLOWANCE).min(WORK_PER_PLAN));
    }

    /// Counts work against the plan's limit. Work that is refused is not counted.
    pub fn spend(&self, work: usize) -> Result<()> {
        let total = self.work.get().saturating_add(work);
        if total > self.allowed_work.get() {
            return Err(Error::Limit("it takes too much work to evaluate"));
        }
        self.work.set(total);
        Ok(())
    }

    pub fn work_done(&self) -> usize {
        self.work.get() - self.work_done_once.get()
    }

    /// Counts the work of looking through `values`.
    pub fn spend_on<'a>(&self, values: impl IntoIterator<Item = &'a Value>) -> Result<()> {
        self.spend(values.into_iter().map(Value::size).sum::<usize>() / LOOKS_PER_UNIT)
    }

    /// Counts work whose result is cached, the first time that this plan needs it.
    pub fn spend_once(&self, subject: &str, work: usize) -> Result<()> {
        if !self.paid_for.borrow().contains(subject) {
            self.spend(work)?;
            self.work_done_once.update(|once| once + work);
            self.paid_for.borrow_mut().insert(subject.into());
        }
        Ok(())
    }

    /// Refuses a string of `length` bytes before it is built, if it would be too long.
    pub fn allow_string(&self, length: usize) -> Result<()> {
        if length > LONGEST_STRING { Err(Error::Limit("a string is too long")) } else { Ok(()) }
    }

    /// Runs `inner` one level deeper, within the limit on depth.
    pub fn deeper<T>(&self, inner: impl FnOnce() -> Result<T>) -> Result<T> {
        counted(&self.levels, MOST_LEVELS, inner)
    }

    /// Builds one value of a nest with `inner`, within all the limits.
    pub fn nested(&self, inner: impl FnOnce() -> Result<Value>) -> Result<Value> {
        let value = counted(&self.nesting, MOST_NESTING, inner)?;
        match &value.kind {
            Kind::Bool(_) | Kind::Number(_) => return self.spend(1).map(|()| value),
            Kind::String(text) if text.len() <= LONGEST_STRING => {
                return self.spend(1).map(|()| value);
            }
            _ => {}
        }
        if value.size() > LARGEST_VALUE {
            return Err(Error::Limit("a value is too large"));
        } else if value.depth() > DEEPEST_VALUE {
            return Err(Error::Limit("a value is nested too deeply"));
        }
        self.allow_string(value.as_str().map_or(0, str::len))?;
        // The size of a null is that of its type, which is not cached.
        self.spend(if value.is_null() { value.size() } else { 1 })?;
        Ok(value)
    }

    /// Whether the plan knows that an unknown is not null, how it starts, or its range.
    pub fn has_refinements(&self) -> bool {
        self.version >= Version::new(1, 6, 0)
    }

    /// Whether `for_each` rejects an unknown for its type, before it does for being unknown.
    pub fn checks_unknown_types(&self) -> bool {
        self.version >= Version::new(1, 6, 0)
    }

    /// Whether `depends_on = [module.m["key"]]` defers a read, as `[module.m]` does.
    pub fn waits_for_module_instances(&self) -> bool {
        !self.is_tofu && self.version >= Version::new(1, 7, 0)
    }

    /// Whether the `for_each` of an `import` needs only its keys to be known.
    pub fn imports_partly_known_values(&self) -> bool {
        self.is_tofu
    }

    /// Whether a data source that refers to a whole module call takes on its `depends_on`.
    pub fn lends_depends_on(&self) -> bool {
        !self.is_tofu && self.version >= Version::new(1, 9, 0)
    }

    /// Whether `try` and `can` go by their argument's value, and not by what it refers to.
    pub fn tries_by_value(&self) -> bool {
        self.version >= Version::new(1, 6, 0)
    }

    /// Whether a conditional is as sensitive as its condition and both its results.
    pub(super) fn marks_conditionals(&self) -> bool {
        self.version >= Version::new(1, 9, 0)
    }

    /// Whether one operand can settle `&&` and `||`.
    pub(super) fn short_circuits(&self) -> bool {
        self.version >= Version::new(1, 12, 0)
    }
}

fn counted<T>(depth: &Cell<usize>, limit: usize, inner: impl FnOnce() -> Result<T>) -> Result<T> {
    let outer = depth.get();
    if outer >= limit {
        return Err(Error::Limit("references or expressions are nested too deeply"));
    }
    depth.set(outer + 1);
    let result = inner();
    depth.set(outer);
    result
}
