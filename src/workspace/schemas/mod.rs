//! The providers' schemas: those of `table.tsv`, which `scripts/provider-schemas` makes, and the user's.

mod derive;

use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use crate::problem::Problem;

static EMBEDDED: LazyLock<Table> = LazyLock::new(|| Table::new(include_str!("table.tsv")));

/// Those that the user has given. A later one wins, and the embedded ones come last.
#[derive(Debug, Default)]
pub struct ProviderSchemas(Vec<Table>);

/// A line is parsed when it is first needed, so that a small run pays for few. It lasts to the end.
#[derive(Debug)]
struct Table(Vec<(&'static str, OnceLock<&'static BlockSchema>)>);

/// That of a resource type, a data source or a nested block.
#[derive(Debug)]
pub struct BlockSchema(FxHashMap<&'static str, Member>);

/// An attribute or a kind of nested block.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub presence: Presence,
    /// As a variable's `type` is written.
    pub ty: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Required,
    Optional,
    Computed,
    OptionalComputed,
    /// A schema does not tell whether the provider computes one that is left out.
    Block,
}

impl ProviderSchemas {
    /// Adds a file that `terraform providers schema -json` has printed.
    pub fn add(&mut self, path: &Path) -> Result<(), Problem> {
        let json = std::fs::read_to_string(path).map_err(|error| Problem::new(path, error))?;
        let table = derive::table_from(json.trim_start_matches('\u{feff}')).map_err(|error| {
            Problem::new(path, format!("not the output of `providers schema -json`: {error}"))
        })?;
        self.0.push(Table::new(table.leak()));
        Ok(())
    }

    /// `path` is like `aws_instance`, `data.aws_ami` or `aws_instance.root_block_device`.
    pub fn block(&self, path: &str) -> Option<&'static BlockSchema> {
        self.0.iter().rev().chain([&*EMBEDDED]).find_map(|table| table.block(path))
    }
}

impl Table {
    fn new(text: &'static str) -> Self {
        Self(text.lines().map(|line| (line, OnceLock::new())).collect())
    }

    fn block(&self, path: &str) -> Option<&'static BlockSchema> {
        let order = |line: &str| {
            let (start, next) =
                (line.as_bytes().get(..path.len()), line.as_bytes().get(path.len()));
            start.unwrap_or(line.as_bytes()).cmp(path.as_bytes()).then(next.cmp(&Some(&b'\t')))
        };
        let (line, parsed) = &self.0[self.0.binary_search_by(|it| order(it.0)).ok()?];
        Some(parsed.get_or_init(|| Box::leak(Box::new(BlockSchema::parse(line)))))
    }
}

impl BlockSchema {
    fn parse(line: &'static str) -> Self {
        let mut members = FxHashMap::default();
        for mut words in line.split('\t').skip(1).map(|cell| cell.split(' ')) {
            let presence = match words.next() {
                Some("required") => Presence::Required,
                Some("optional") => Presence::Optional,
                Some("computed") => Presence::Computed,
                Some("optional+computed") => Presence::OptionalComputed,
                _ => Presence::Block,
            };
            let member = Member { presence, ty: words.next().unwrap_or_default() };
            members.extend(words.map(|name| (name, member)));
        }
        Self(members)
    }

    pub fn member(&self, name: &str) -> Option<Member> {
        self.0.get(name).copied()
    }

    /// The attributes that the provider may compute.
    pub fn computed(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().filter(|(_, member)| member.is_computed()).map(|(name, _)| *name)
    }

    /// Whether the type is written with Terraform's older SDK, which adds this `id` to each.
    pub fn is_legacy(&self) -> bool {
        self.member("id").is_some_and(|id| id.presence == Presence::OptionalComputed)
    }
}

impl Member {
    pub fn is_computed(self) -> bool {
        matches!(self.presence, Presence::Computed | Presence::OptionalComputed)
    }
}
