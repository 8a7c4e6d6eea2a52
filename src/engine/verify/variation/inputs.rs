//! The inputs of a module that are worth varying, and the order in which to try other values.

use std::collections::BTreeMap;

use smol_str::SmolStr;

use super::other_values::{OtherValue, filled, other_values, overlapping, without};
use super::relevant;
use crate::eval::Scope;
use crate::eval::value::{Type, Value};
use crate::workspace::Declaration;

/// How many of the nearest variables each is tried with.
const MOST_OVERLAPS: usize = 6;
const MOST_SWAPS: usize = 4;

pub type InputValues = BTreeMap<SmolStr, Value>;

/// The variables to vary, nearest to the edit first.
pub struct Variables {
    /// Of every variable, varied or not.
    given: InputValues,
    varied: Vec<Variable>,
}

struct Variable {
    name: SmolStr,
    path: String,
    ty: Type,
    /// The strings that the code compares it with.
    words: Vec<SmolStr>,
}

impl Variables {
    pub fn new(today: Scope<'_>, declarations: &[&Declaration]) -> Self {
        let value = |name: &str| Some((SmolStr::new(name), today.variable(&name.into()).ok()?));
        let given: InputValues =
            today.module().declarations_of("variable").filter_map(|it| value(it.name())).collect();
        let varied =
            declarations.iter().filter(|it| given.contains_key(it.name())).map(|it| Variable {
                name: SmolStr::new(it.name()),
                path: it.address(),
                ty: today.variable_type(it),
                words: relevant::compared_strings(today, it.name()),
            });
        Self { varied: varied.collect(), given }
    }

    /// Today's inputs, and the same with all that is empty or false switched on, if any is.
    pub fn starting_points(&self) -> (InputValues, Option<InputValues>) {
        let mut switched_on = self.given.clone();
        for Variable { name, path, ty, .. } in &self.varied {
            // What is null by default may be there to replace another input.
            if !self.given[name].is_null() {
                switched_on.insert(name.clone(), filled(path, &self.given[name], ty));
            }
        }
        let is_other =
            self.given.iter().any(|(name, it)| it.fingerprint() != switched_on[name].fingerprint());
        (self.given.clone(), is_other.then_some(switched_on))
    }

    /// For each list of one string, its path and the inputs with another string in its place.
    /// Code that needs exactly one element can neither gain nor lose one.
    pub fn swaps(&self, inputs: &InputValues) -> impl Iterator<Item = (&str, InputValues)> {
        let swapped = self.varied.iter().filter_map(|Variable { name, path, .. }| {
            let [only] = inputs[name].items()? else { return None };
            let only = only.as_str()?;
            let others = inputs.iter().map(|(name, value)| (name.clone(), without(only, value)));
            Some((path.as_str(), others.collect()))
        });
        swapped.take(MOST_SWAPS)
    }

    /// Each variable gets one value before any gets a second, as only the first few may be tried.
    pub fn others(&self, inputs: &InputValues) -> Vec<(&SmolStr, OtherValue)> {
        let mut ranked = Vec::new();
        for (position, Variable { name, path, ty, words }) in self.varied.iter().enumerate() {
            let nearer = self.varied[..position].iter().take(MOST_OVERLAPS);
            let shared = nearer.filter_map(|other| {
                overlapping(path, &inputs[name], (&other.path, &inputs[&other.name]))
            });
            let others = shared.take(2).chain(other_values(path, &inputs[name], ty, words));
            ranked.extend(others.enumerate().map(|(rank, other)| (rank, name, other)));
        }
        ranked.sort_by_key(|(rank, ..)| *rank);
        ranked.into_iter().map(|(_, name, other)| (name, other)).collect()
    }
}
