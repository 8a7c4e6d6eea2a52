//! Results that are worked out once for all the module instances and plans of a thread.
//!
//! A result that is reused counts as much work as it took, so that no limit depends on what the
//! thread has done before.

use std::cell::RefCell;
use std::hash::{BuildHasher, Hash};
use std::path::PathBuf;
use std::rc::Rc;
use std::thread::LocalKey;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smol_str::SmolStr;

use super::expression::{Bindings, Context, Environment, evaluate};
use super::value::{Error, Result, Value};
use crate::syntax::{Expr, Step};

/// Less work than this is cheaper to do again.
const LEAST_WORK: usize = 100;
/// When a cache has taken the results of this much work, it drops those that it held before and
/// has not been asked for since.
const WORK_PER_GENERATION: usize = 2_000_000;
const MOST_RESULTS_OF_ONE_EXPRESSION: usize = 64;

pub struct Cache<K, V> {
    recent: FxHashMap<K, V>,
    older: FxHashMap<K, V>,
    work: usize,
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self { recent: FxHashMap::default(), older: FxHashMap::default(), work: 0 }
    }
}

impl<K: Eq + Hash, V> Cache<K, V> {
    fn make_room(&mut self, work: usize) -> &mut FxHashMap<K, V> {
        self.work += work;
        if self.work > WORK_PER_GENERATION {
            (self.older, self.work) = (std::mem::take(&mut self.recent), work);
        }
        &mut self.recent
    }
}

pub type ByText<T> = RefCell<Cache<SmolStr, (T, usize)>>;

/// For what depends on `text` alone.
pub fn by_text<T: Clone>(
    cache: &'static LocalKey<ByText<T>>,
    text: &str,
    context: &Context,
    compute: impl FnOnce() -> Result<T>,
) -> Result<T> {
    if let Some((result, work)) = cache.with_borrow(|it| it.recent.get(text).cloned()) {
        return context.spend(work).map(|()| result);
    }
    let (key, (result, work)) = match cache.with_borrow_mut(|it| it.older.remove_entry(text)) {
        Some((key, (result, work))) => context.spend(work).map(|()| (key, (result, work)))?,
        None => {
            let start = context.work_done();
            (text.into(), (compute()?, context.work_done() - start))
        }
    };
    let entry = (result.clone(), work);
    cache.with_borrow_mut(|it| it.make_room(work + text.len() / 16).insert(key, entry));
    Ok(result)
}

/// The number of a reference, and the attributes that its elements need if they need not all.
type Read = (usize, Only);
type Only = Option<Rc<[SmolStr]>>;
/// The value that a reference starts with, and how many steps lead to it.
type Resolved = Result<(Value, usize)>;

/// One evaluation of some code.
struct Evaluation {
    code: SmolStr,
    /// What it read, in order. Nothing stands for an error.
    reads: Vec<(Read, Option<Value>)>,
    /// Where it has looked for files, if it has.
    working_dir: Option<PathBuf>,
    result: Result<Value>,
    /// Without that of its reads.
    work: usize,
}

thread_local! {
    static EVALUATIONS: RefCell<Cache<u64, Rc<Vec<Rc<Evaluation>>>>> = RefCell::default();
}

fn key(code: &str, context: &Context) -> u64 {
    FxBuildHasher.hash_one((code, context.identity()))
}

/// An earlier result of `code` for which each read gave what it gives now. They are made in the
/// same order, so none is made that evaluating `code` would not make.
fn earlier(
    code: &str,
    context: &Context,
    read: &mut dyn FnMut(&Read) -> Option<Result<Value>>,
) -> Option<Result<Value>> {
    let key = key(code, context);
    let [recent, older] =
        EVALUATIONS.with_borrow(|it| [&it.recent, &it.older].map(|all| all.get(&key).cloned()));
    let mut is_same = |(what, then): &(Read, Option<Value>)| match (read(what), then) {
        (Some(Ok(now)), Some(then)) => now.is_identical(then),
        (Some(Err(Error::Invalid(_))), None) => true,
        _ => false,
    };
    let mut fits = |it: &&Rc<Evaluation>| {
        it.working_dir.as_ref().is_none_or(|dir| dir.as_os_str() == context.working_dir())
            && it.reads.iter().all(&mut is_same)
            && it.code == code
    };
    let found = recent.as_ref().and_then(|all| all.iter().rev().find(&mut fits)).or_else(|| {
        let found = older.as_ref()?.iter().rev().find(&mut fits);
        found.inspect(|&found| keep(Rc::clone(found), context))
    })?;
    Some(context.spend(found.work).and_then(|()| found.result.clone()))
}

fn keep(evaluation: Rc<Evaluation>, context: &Context) {
    if matches!(evaluation.result, Err(Error::Limit(_))) {
        return;
    }
    EVALUATIONS.with_borrow_mut(|cache| {
        let all =
            cache.make_room(evaluation.work).entry(key(&evaluation.code, context)).or_default();
        let all = Rc::make_mut(all);
        if all.len() == MOST_RESULTS_OF_ONE_EXPRESSION {
            all.remove(0);
        }
        all.push(evaluation);
    });
}

/// For what depends on `code` and `value` alone.
pub fn by_value(
    code: &str,
    value: &Value,
    context: &Context,
    compute: impl FnOnce() -> Result<Value>,
) -> Result<Value> {
    if let Some(result) = earlier(code, context, &mut |_| Some(Ok(value.clone()))) {
        return result;
    }
    let start = context.work_done();
    let (result, work) = (compute(), context.work_done() - start);
    if work >= LEAST_WORK {
        let reads = vec![((0, None), Some(value.clone()))];
        let (code, result) = (code.into(), result.clone());
        keep(Rc::new(Evaluation { code, reads, working_dir: None, result, work }), context);
    }
    result
}

/// The value of `expr`, whose text is `code` and in which no name is bound.
pub fn evaluate_once(expr: &Expr, code: &str, environment: &dyn Environment) -> Result<Value> {
    let context = environment.context();
    let references = std::cell::LazyCell::new(|| {
        let mut all = Vec::new();
        expr.free_references(&mut |_, root, steps| all.push((root, steps)));
        all
    });
    let mut values = Vec::new();
    let mut read = |&(number, ref only): &Read| {
        let &(root, steps) = references.get(number)?;
        let resolve = || resolve(environment, root, steps, only).map(|(value, _)| value);
        values.resize(references.len(), None);
        Some(values[number].get_or_insert_with(resolve).clone())
    };
    if let Some(result) = earlier(code, context, &mut read) {
        return result;
    }
    let (recorder, start) =
        (Recorder { environment, log: RefCell::default() }, context.work_done());
    let earlier_reads = context.working_dir_reads();
    let result = evaluate(expr, &recorder, &Bindings::default());
    let log = recorder.log.into_inner();
    let work = context.work_done() - start - log.work;
    if work >= LEAST_WORK {
        let numbers: FxHashMap<_, _> = references.iter().map(|it| it.0.as_ptr()).zip(0..).collect();
        let numbered = |(root, only, read): (*const u8, Only, Resolved)| match read {
            Err(Error::Limit(_)) => None,
            read => Some(((*numbers.get(&root)?, only), read.ok().map(|(value, _)| value))),
        };
        if let Some(reads) = log.reads.into_iter().map(numbered).collect() {
            let has_read_files =
                context.working_dir_reads() - earlier_reads > log.working_dir_reads;
            let working_dir = has_read_files.then(|| context.working_dir().to_owned());
            let (code, result) = (code.into(), result.clone());
            keep(Rc::new(Evaluation { code, reads, working_dir, result, work }), context);
        }
    }
    result
}

struct Recorder<'a> {
    environment: &'a dyn Environment,
    log: RefCell<Log>,
}

#[derive(Default)]
struct Log {
    /// A reference is known by where its first name is in memory.
    reads: Vec<(*const u8, Only, Resolved)>,
    places: FxHashMap<*const u8, usize>,
    /// Of the references, which is not that of the expression itself.
    work: usize,
    working_dir_reads: usize,
}

fn resolve(environment: &dyn Environment, root: &str, steps: &[Step], only: &Only) -> Resolved {
    match only {
        Some(only) => environment.resolve_elements(root, steps, only),
        None => environment.resolve(root, steps),
    }
}

impl Recorder<'_> {
    fn read(&self, root: &str, steps: &[Step], only: Only) -> Resolved {
        let mut log = self.log.borrow_mut();
        if let Some(&place) = log.places.get(&root.as_ptr()) {
            return log.reads[place].2.clone();
        }
        let (start, earlier_reads) =
            (self.context().work_done(), self.context().working_dir_reads());
        let (read, place) = (resolve(self.environment, root, steps, &only), log.reads.len());
        log.work += self.context().work_done() - start;
        log.working_dir_reads += self.context().working_dir_reads() - earlier_reads;
        log.places.insert(root.as_ptr(), place);
        log.reads.push((root.as_ptr(), only, read.clone()));
        read
    }
}

impl Environment for Recorder<'_> {
    fn resolve(&self, root: &str, steps: &[Step]) -> Resolved {
        self.read(root, steps, None)
    }

    fn resolve_elements(&self, root: &str, steps: &[Step], only: &[SmolStr]) -> Resolved {
        self.read(root, steps, Some(only.into()))
    }

    fn context(&self) -> &Context {
        self.environment.context()
    }
}
