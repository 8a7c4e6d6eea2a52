//! Reads a `*.tffix.hcl` file. Nothing in it is run.

mod fields;
mod operations;

use std::path::Path;
use std::sync::Arc;

use self::fields::{Fields, Result, mistake, unknown};
use self::operations::{OPERATIONS, Subject};
use super::language::{Requirement, Rule, RuleSet, Safety};
use crate::syntax::SourceFile;
use crate::workspace::header_of;

pub const RULE_FILE_ENDING: &str = ".tffix.hcl";

/// What a rule takes from its codemod, unless it says otherwise.
const INHERITED: [&str; 3] = ["safe", "risk", "versions"];
const BLOCK_KINDS: [&str; 3] = ["resource", "data", "provider"];

/// `shown` is how a report spells the file. A local `source` starts at its folder or at `home`.
pub fn parse(file: &Arc<SourceFile>, shown: &str, home: &Path) -> Result<Vec<RuleSet>> {
    if let Some(stray) = file.body.attributes.first() {
        return mistake(file, stray.span, format!("`{}` belongs in a `codemod` block", stray.name));
    }
    let blocks = file.body.blocks.iter();
    blocks.map(|block| codemod(Fields { file, block }, shown, home)).collect()
}

fn codemod(fields: Fields<'_>, shown: &str, home: &Path) -> Result<RuleSet> {
    let Fields { file, block } = fields;
    // It goes into branch names, flags and ignore comments.
    let is_name = |name: &str| {
        name.starts_with(|it: char| it.is_ascii_alphanumeric())
            && name.chars().all(|it| it.is_ascii_alphanumeric() || matches!(it, '-' | '_'))
    };
    let name: &'static str = match (&*block.kind, &*block.labels) {
        ("codemod", [name]) if is_name(name) => name.to_string().leak(),
        ("codemod", _) => {
            let cause = "`codemod` needs one name, of letters, digits, `-` and `_`";
            return mistake(file, block.span, cause);
        }
        (kind, _) => return mistake(file, block.span, unknown("block", kind, &["codemod"])),
    };
    let own = [&["summary", "description", "opt_in"][..], &INHERITED].concat();
    fields.allow(&own, &OPERATIONS.map(|it| it.name))?;
    let (safety, versions) = (safety(fields)?, fields.versions("versions")?.unwrap_or_default());
    let inherited = (safety.unwrap_or(Safety::Unstated), versions);
    let mut rules = Vec::new();
    for inner in fields.nested() {
        let place = format!("{shown}:{}", file.position(inner.block.span.start).0);
        rules.extend(rules_of(inner, (name, &place), &inherited, home)?);
    }
    let summary = fields.text("summary")?.unwrap_or_else(|| format!("The rules in {shown}"));
    Ok(RuleSet {
        name,
        summary: Vec::from_iter(summary.split_whitespace()).join(" "),
        description: fields.text("description")?,
        opt_in: fields.flag("opt_in")?.unwrap_or(false),
        location: header_of(file, block),
        rules,
    })
}

/// One for each of the names that the block lists.
fn rules_of(
    fields: Fields<'_>,
    (codemod, place): (&'static str, &str),
    (safety_of_all, versions_of_all): &(Safety, Vec<Requirement>),
    home: &Path,
) -> Result<Vec<Rule>> {
    let Some(spelling) = OPERATIONS.iter().find(|it| it.name == fields.block.kind) else {
        return Ok(Vec::new());
    };
    let kinds = match spelling.subject {
        Subject::Other => &[][..],
        Subject::Any => &BLOCK_KINDS[..],
        Subject::Only(kinds) => kinds,
    };
    let condition = &["when"][..usize::from(!kinds.is_empty())];
    let arguments = [spelling.arguments, kinds, condition, &INHERITED, &["note"]].concat();
    fields.allow(&arguments, spelling.blocks)?;
    let mut types = Vec::new();
    for &kind in kinds {
        types.extend(fields.names(kind)?.into_iter().flatten().map(|name| (kind, name)));
    }
    if types.is_empty() && !kinds.is_empty() {
        return fields.refuse("", format!("`{}` needs `{}`", spelling.name, kinds.join("` or `")));
    }
    let rule = |operation| {
        Ok(Rule {
            codemod,
            place: place.to_owned(),
            operation,
            types: types.clone(),
            when: fields.pattern("when")?,
            versions: fields.versions("versions")?.unwrap_or_else(|| versions_of_all.clone()),
            safety: safety(fields)?.unwrap_or_else(|| safety_of_all.clone()),
            note: fields.text("note")?,
        })
    };
    (spelling.read)(fields, home)?.into_iter().map(rule).collect()
}

fn safety(fields: Fields<'_>) -> Result<Option<Safety>> {
    Ok(match (fields.flag("safe")?, fields.text("risk")?) {
        (Some(true), Some(_)) => {
            return fields.refuse("risk", "a rule with a `risk` is not `safe`");
        }
        (_, Some(risk)) => Some(Safety::Risk(risk)),
        (safe, None) => safe.map(|it| if it { Safety::Vouched } else { Safety::Unstated }),
    })
}
