//! An expression with holes, and the code that it matches.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use smol_str::SmolStr;

use crate::edit::free_name;
use crate::eval::one_line;
use crate::rewrite::{Code, Kind, make};
use crate::syntax::{Expr, ExprKind, parse_expression};

/// The hole for the value that a rule is about.
pub const VALUE: &str = "_value";

/// The code for each hole, and the name for each variable of a pattern's `for`.
pub type Holes = BTreeMap<SmolStr, Code>;

pub struct Pattern {
    text: String,
    expr: Expr,
}

impl Pattern {
    pub fn parse(text: &str) -> Option<Self> {
        // A heredoc needs its line ended.
        let text = text.replace("\r\n", "\n") + "\n";
        Some(Self { expr: parse_expression(&text).ok()?, text })
    }

    pub fn code(&self) -> Code {
        Code::of_source(&self.text, &self.expr, None)
    }

    /// Each time that one is written, but for the variables of its own `for`s.
    pub fn holes(&self) -> Vec<&str> {
        let mut found = Vec::new();
        self.expr.free_references(&mut |_, name, _| found.extend(is_hole(name).then_some(name)));
        found
    }

    /// Each hole that attributes follow, with those: `_block.name`.
    pub fn paths(&self) -> Vec<Vec<SmolStr>> {
        let mut found = Vec::new();
        self.expr.free_references(&mut |_, name, steps| {
            let names = steps.iter().map(|step| step.attribute().cloned());
            let path = [Some(name.into())].into_iter().chain(names).collect::<Option<Vec<_>>>();
            found.extend(path.filter(|it| is_hole(name) && it.len() > 1));
        });
        found
    }

    /// Those that its `for`s bind.
    pub fn variables(&self) -> BTreeSet<SmolStr> {
        let mut found = BTreeSet::new();
        self.expr.walk(&mut |expr, _| {
            if let ExprKind::For(each) = &expr.kind {
                found.extend(each.clause.key_name.iter().chain([&each.clause.value_name]).cloned());
            }
            true
        });
        found
    }

    /// A name that all the code which it matches has in it. Empty if there is none.
    pub fn word(&self) -> &str {
        let (mut words, variables) = (vec![""], self.variables());
        self.expr.walk(&mut |expr, _| {
            let first = expr.as_reference().map(|(name, _)| name);
            words.extend(first.filter(|name| !is_hole(name) && !variables.contains(*name)));
            match &expr.kind {
                ExprKind::Call(call) => words.push(&call.name),
                ExprKind::Traversal(_, steps) => {
                    words.extend(steps.iter().filter_map(|it| Some(it.attribute()?.as_str())));
                }
                _ => {}
            }
            true
        });
        words.into_iter().max_by_key(|word| word.len()).unwrap_or_default()
    }

    /// Layout, comments, parentheses, the order of an object's items and the names of a `for`'s
    /// variables make no difference.
    pub fn matches(&self, code: &Code) -> Option<Holes> {
        let mut holes = Holes::new();
        bind(&self.code(), code, &mut holes).then_some(holes)
    }

    /// `holes`, with a name for each variable of its own that hides nothing in them.
    pub fn with_variables(&self, holes: &Holes) -> Holes {
        let mut all = holes.clone();
        for variable in self.variables().into_iter().filter(|it| !holes.contains_key(it)) {
            let is_taken = |name: &str| all.values().any(|code| code.uses_name(name));
            let base = variable.strip_prefix('_').filter(|it| !it.is_empty()).unwrap_or(&variable);
            let name = make::name(&free_name(base, is_taken));
            all.insert(variable, name);
        }
        all
    }

    pub fn filled(&self, holes: &Holes) -> Code {
        let holes = self.with_variables(holes);
        self.code().filled(&|name| holes.get(name).cloned())
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&one_line(self.text.trim()))
    }
}

pub fn is_hole(name: &str) -> bool {
    name.starts_with('_')
}

fn bind(pattern: &Code, code: &Code, holes: &mut Holes) -> bool {
    let (wanted, given) = (pattern.parts(), code.parts());
    match (pattern.kind(), code.kind()) {
        (Kind::Name(name), _) if is_hole(name) || holes.contains_key(name) => {
            holes.entry(name.clone()).or_insert_with(|| code.unwrapped()) == code
        }
        (Kind::ForNames(key, value), Kind::ForNames(own_key, own_value)) => {
            let pairs = key.iter().zip(own_key).chain([(value, own_value)]);
            holes.extend(pairs.map(|(variable, name)| (variable.clone(), make::name(name))));
            key.is_some() == own_key.is_some()
        }
        (kind, own) if kind != own || wanted.len() != given.len() => false,
        (Kind::Number(_), _) => pattern == code,
        (Kind::Object, _) => wanted.chunks(2).zip(given.chunks(2)).all(|(item, in_place)| {
            let with_key = given.chunks(2).find(|own| own[0] == item[0]);
            let own = with_key.unwrap_or(in_place);
            bind(&item[0], &own[0], holes) && bind(&item[1], &own[1], holes)
        }),
        // In `a[*].b.c`, `a[*].b` is no value.
        (step, _)
            if step.is_step()
                && wanted[0].has_splat_over(step) != given[0].has_splat_over(step) =>
        {
            false
        }
        _ => wanted.iter().zip(given).all(|(part, own)| bind(part, own, holes)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(from: &str, to: &str, code: &str) -> Option<String> {
        let [from, to, code] = [from, to, code].map(|it| Pattern::parse(it).unwrap());
        Some(to.filled(&from.matches(&code.code())?).print())
    }

    #[test]
    fn a_pattern_matches_by_structure() {
        for (from, to, code, expected) in [
            ("f(_a, _b)", "_a * _b", "f(\n(x + 1), # c\n y,\n)", Some("(x + 1) * y")),
            ("f(_a)", "_a[0]", "f(a[*].b)", Some("(a[*].b)[0]")),
            ("_a == _a", "true", "x.y == (x.y)", Some("true")),
            ("_a == _a", "true", "x.y == x.z", None),
            ("f(_a)", "_a", "f(a...)", None),
            ("f(_a)", "_a", "f(a, b)", None),
            ("{ a = _a, b = _b }", "[_a, _b]", "{ \"b\" = 2, a : 1 }", Some("[1, 2]")),
            ("{ a = _a }", "_a", "{ a = 1, b = 2 }", None),
            ("[for x in _l : x.id]", "_l[*].id", "[for s in var.s : s.id]", Some("var.s[*].id")),
            ("[for x in _l : x.id]", "_l[*].id", "[for s in var.s : x.id]", None),
            ("f(_a, _b)", "[for v in _a : v + _b]", "f(l, v)", Some("[for v_2 in l : v_2 + v]")),
            ("_a[0]", "one(_a)", "a[*].b[0]", None),
            ("_a[0]", "one(_a)", "(a[*].b)[0]", Some("one(a[*].b)")),
            ("_a[0]", "one(_a)", "a.*.b[0]", Some("one(a.*.b)")),
            ("\"${_a}-x\"", "f(_a)", "\"${var.a}-x\"", Some("f(var.a)")),
            ("f(_a)", "\"a-${_a}\"", "f(\"$${b}\")", Some("\"a-$${b}\"")),
        ] {
            assert_eq!(rewritten(from, to, code).as_deref(), expected, "{from} on {code}");
        }
    }
}
