//! What Terraform skips once a block has failed, worked out without tffix.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

/// What each name in a case comes after. All the calls of one module share its nodes.
#[derive(Default)]
pub struct Graph(BTreeMap<String, BTreeSet<String>>);

impl Graph {
    /// Records that `name`, in `module`, is defined by `code`.
    pub fn add(&mut self, module: &str, name: &str, code: &str) {
        // A reference to one output depends on that alone, and any other on the whole call.
        static NAME: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\b(?:m\d+(?:\[0\])?\.(o\d+)|([a-z]\d+))\b").unwrap());
        let needs = NAME.captures_iter(code).map(|found| match (found.get(1), found.get(2)) {
            (None, Some(call)) if call.as_str().starts_with('m') => end(call.as_str()),
            (output, other) => output.or(other).unwrap().as_str().to_owned(),
        });
        let needs: Vec<_> = needs.filter(|need| need != name).chain([module.to_owned()]).collect();
        self.0.entry(name.to_owned()).or_default().extend(needs);
        self.link(&end(module), name);
    }

    /// `code` is the call's `count`, `for_each` and `depends_on`.
    pub fn add_call(&mut self, module: &str, name: &str, called: &str, code: &str) {
        self.add(module, name, code);
        self.link(called, name);
        self.link(&end(name), &end(called));
        self.link(&end(module), &end(name));
    }

    pub fn is_downstream(&self, name: &str, failed: &BTreeSet<String>) -> bool {
        let (mut seen, mut queue) = (BTreeSet::new(), vec![name]);
        while let Some(name) = queue.pop() {
            let needs = self.0.get(name).into_iter().flatten().map(String::as_str);
            queue.extend(needs.filter(|need| seen.insert(*need)));
        }
        failed.iter().any(|name| seen.contains(name.as_str()))
    }

    fn link(&mut self, later: &str, earlier: &str) {
        self.0.entry(later.to_owned()).or_default().insert(earlier.to_owned());
    }
}

/// The node that comes after everything in a module or a call.
fn end(name: &str) -> String {
    format!("end of {name}")
}
