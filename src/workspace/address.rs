//! The addresses of blocks and of their instances.

use std::fmt;

use smol_str::SmolStr;

use super::{Declaration, Module, ModuleId};
use crate::syntax::{self, Expr, ExprKind, StepKind};

/// How a module names one of its blocks.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum BlockAddress {
    Resource(SmolStr, SmolStr),
    Data(SmolStr, SmolStr),
    Ephemeral(SmolStr, SmolStr),
    Module(SmolStr),
    /// A block that makes no object, as [`Declaration::address`] writes it.
    Other(SmolStr),
}

/// A block, in whichever instance of its module.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId {
    pub module: ModuleId,
    pub address: BlockAddress,
}

/// From a module down through its calls: `module.net["a"].aws_subnet.private[0]`. Never empty.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(pub Vec<(BlockAddress, InstanceKey)>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum InstanceKey {
    None,
    Index(usize),
    Name(SmolStr),
}

impl BlockAddress {
    pub fn of(block: &Declaration) -> Self {
        match (block.kind(), &*block.block().labels) {
            ("resource", [kind, name]) => Self::Resource(kind.clone(), name.clone()),
            ("data", [kind, name]) => Self::Data(kind.clone(), name.clone()),
            ("ephemeral", [kind, name]) => Self::Ephemeral(kind.clone(), name.clone()),
            ("module", [name]) => Self::Module(name.clone()),
            _ => Self::Other(block.address().into()),
        }
    }

    pub fn find_in<'a>(&self, module: &'a Module) -> Option<&'a Declaration> {
        match self {
            Self::Resource(kind, name) => module.declaration("resource", &[kind, name]),
            Self::Data(kind, name) => module.declaration("data", &[kind, name]),
            Self::Ephemeral(kind, name) => module.declaration("ephemeral", &[kind, name]),
            Self::Module(name) => module.declaration("module", &[name]),
            Self::Other(address) => module.declaration_named(address),
        }
    }

    /// That of a resource or a data source.
    pub fn type_name(&self) -> Option<&str> {
        match self {
            Self::Resource(ty, _) | Self::Data(ty, _) | Self::Ephemeral(ty, _) => Some(ty),
            Self::Module(_) | Self::Other(_) => None,
        }
    }

    /// Whether another key for one of its instances would destroy something.
    pub fn is_managed(&self) -> bool {
        matches!(self, Self::Resource(..) | Self::Module(_))
    }
}

impl BlockId {
    pub fn of(module: &Module, block: &Declaration) -> Self {
        Self { module: module.id, address: BlockAddress::of(block) }
    }
}

impl Address {
    pub fn parse(text: &str) -> Option<Self> {
        Self::from_expr(&syntax::parse_expression(text).ok()?)
    }

    /// The `from` or `to` of a `moved` block.
    pub fn from_expr(expr: &Expr) -> Option<Self> {
        let (first, steps) = expr.unwrapped().as_reference()?;
        let (mut address, mut names) = (Vec::new(), vec![SmolStr::new(first)]);
        for step in steps {
            let key = match &step.kind {
                StepKind::Attribute(name) => {
                    names.push(name.clone());
                    address.extend(take_block(&mut names).map(|block| (block, InstanceKey::None)));
                    continue;
                }
                StepKind::LegacyIndex(index) => InstanceKey::Index(*index as usize),
                StepKind::Index(key) => match &key.kind {
                    ExprKind::String(name) => InstanceKey::Name(name.clone()),
                    ExprKind::Number(index) => InstanceKey::Index(*index as usize),
                    _ => return None,
                },
                StepKind::Splat | StepKind::LegacySplat => return None,
            };
            address.last_mut().filter(|_| names.is_empty())?.1 = key;
        }
        names.is_empty().then_some(Self(address))
    }

    pub fn blocks(&self) -> impl Iterator<Item = &BlockAddress> {
        self.0.iter().map(|(block, _)| block)
    }

    /// Of all the instances of one block, in its own module.
    pub fn of(block: BlockAddress) -> Self {
        Self(vec![(block, InstanceKey::None)])
    }

    pub fn last(&self) -> &BlockAddress {
        &self.0[self.0.len() - 1].0
    }

    /// That of all the instances of its last block.
    pub fn without_last_key(&self) -> Self {
        let above = self.0[..self.0.len() - 1].iter().cloned();
        Self(above.chain([(self.last().clone(), InstanceKey::None)]).collect())
    }

    /// The instances of the calls above its last block, outermost first.
    pub fn calls(&self) -> impl Iterator<Item = Self> {
        (1..self.0.len()).map(|end| Self(self.0[..end].to_vec()))
    }

    /// That of the last block.
    pub fn key(&self) -> &InstanceKey {
        self.0.last().map_or(&InstanceKey::None, |(_, key)| key)
    }

    /// Whether it is a module instance or a managed resource, and not a data source.
    pub fn is_managed(&self) -> bool {
        self.blocks().all(BlockAddress::is_managed)
    }

    pub fn without_keys(&self) -> Self {
        Self(self.blocks().map(|block| (block.clone(), InstanceKey::None)).collect())
    }
}

/// The block that `names` spell, once there are enough of them.
fn take_block(names: &mut Vec<SmolStr>) -> Option<BlockAddress> {
    let block = match (names[0].as_str(), &names[1..]) {
        ("module", [name]) => BlockAddress::Module(name.clone()),
        ("data", [kind, name]) => BlockAddress::Data(kind.clone(), name.clone()),
        ("resource", [kind, name]) => BlockAddress::Resource(kind.clone(), name.clone()),
        ("data" | "resource", _) => return None,
        (kind, [name]) => BlockAddress::Resource(kind.into(), name.clone()),
        _ => return None,
    };
    names.clear();
    Some(block)
}

impl fmt::Display for BlockAddress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Resource(kind, name) => write!(out, "{kind}.{name}"),
            Self::Data(kind, name) => write!(out, "data.{kind}.{name}"),
            Self::Ephemeral(kind, name) => write!(out, "ephemeral.{kind}.{name}"),
            Self::Module(name) => write!(out, "module.{name}"),
            Self::Other(address) => out.write_str(address),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (place, (block, key)) in self.0.iter().enumerate() {
            write!(out, "{}{block}{key}", if place == 0 { "" } else { "." })?;
        }
        Ok(())
    }
}

/// As it follows an address in HCL: nothing, `[0]` or `["a"]`.
impl fmt::Display for InstanceKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => Ok(()),
            Self::Index(index) => write!(out, "[{index}]"),
            Self::Name(name) => write!(out, "[{}]", syntax::quote(name)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_reads_back_as_it_was_written() {
        for text in ["a.b", "data.a.b[0]", r#"module.m["x.y[\"z\"]"].module.n[2].a.b["$${c}"]"#] {
            assert_eq!(Address::parse(text).unwrap().to_string(), text);
        }
        assert_eq!(Address::parse("resource.a.b"), Address::parse("a.b"));
        for text in ["a", "data.a", "a.b[c.d]", "a[0].b", "a.b[*]", "1"] {
            assert_eq!(Address::parse(text), None, "{text}");
        }
    }
}
