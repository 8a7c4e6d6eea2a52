//! The `moved` blocks of a root and of its modules, and where they take an instance.

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::{Address, BlockAddress, Declaration, InstanceKey, Root, Tree};

/// What a `moved` block says, and the folder of the module that says it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MovedBlock {
    pub dir: PathBuf,
    pub from: Address,
    pub to: Address,
}

/// A `moved` block whose addresses start below `depth` module calls, in any instance of them.
struct Statement {
    depth: usize,
    block: MovedBlock,
}

pub struct Moves<'a> {
    tree: &'a Tree,
    root: &'a Root,
    /// By the blocks from the root down to the end of `from`, and its last key.
    statements: FxHashMap<Vec<BlockAddress>, FxHashMap<InstanceKey, Vec<Statement>>>,
}

impl Declaration {
    /// The `from` and the `to` of a `moved` block.
    pub fn moved_ends(&self) -> Option<(Address, Address)> {
        let end = |name| Address::from_expr(self.argument(name)?.value());
        end("from").zip(end("to"))
    }
}

impl MovedBlock {
    pub fn moves_all_instances(&self) -> bool {
        *self.from.key() == InstanceKey::None && *self.to.key() == InstanceKey::None
    }
}

impl<'a> Moves<'a> {
    /// Those that are written, and `more`.
    pub fn of(tree: &'a Tree, root: &'a Root, more: &[MovedBlock]) -> Self {
        let mut moves = Self { tree, root, statements: FxHashMap::default() };
        tree.for_each_call_path(root, &mut |path, module| {
            let written = module.declarations_of("moved").filter_map(Declaration::moved_ends);
            let written =
                written.map(|(from, to)| MovedBlock { dir: module.dir.clone(), from, to });
            let more = more.iter().filter(|it| it.dir == module.dir).cloned();
            written.chain(more).for_each(|block| moves.add(path, block));
        });
        moves
    }

    /// `path` names the calls that lead to the module of `block`.
    pub fn add(&mut self, path: &[&str], block: MovedBlock) {
        let calls = path.iter().map(|&name| BlockAddress::Module(name.into()));
        let by_key = self.statements.entry(calls.chain(block.from.blocks().cloned()).collect());
        let alike = by_key.or_default().entry(block.from.key().clone()).or_default();
        alike.push(Statement { depth: path.len(), block });
    }

    /// Whether any is about the block at `address`, whichever instance of it.
    pub fn name_block(&self, address: &Address) -> bool {
        self.statements.contains_key(&Vec::from_iter(address.blocks().cloned()))
    }

    /// Where a plan puts the instance at `start`.
    pub fn destination(&self, start: &Address) -> Address {
        match self.follow(start) {
            (address, made) if made.is_empty() => self.with_implied_move(address),
            (address, _) => address,
        }
    }

    /// Where the blocks take `start`, and those that do. A move inside a module or a resource
    /// comes before the move of the whole, and none is made twice.
    pub fn follow(&self, start: &Address) -> (Address, Vec<&MovedBlock>) {
        let (mut address, mut made) = (start.clone(), Vec::<&MovedBlock>::new());
        while !self.statements.is_empty() {
            let blocks: Vec<_> = address.blocks().cloned().collect();
            let candidates = (1..=blocks.len()).flat_map(|end| {
                let (by_key, key) = (self.statements.get(&blocks[..end]), &address.0[end - 1].1);
                [&InstanceKey::None, key].into_iter().filter_map(move |key| by_key?.get(key))
            });
            let fresh = candidates
                .flatten()
                .filter(|it| !made.iter().any(|&old| std::ptr::eq(old, &it.block)));
            let next = fresh
                .filter_map(|statement| Some((statement, statement.apply(&address)?)))
                .max_by_key(|(it, _)| {
                    (it.depth + it.block.from.0.len(), !it.block.moves_all_instances())
                });
            let Some((statement, moved)) = next else { break };
            made.push(&statement.block);
            address = moved;
        }
        (address, made)
    }

    /// A resource that gains or loses its `count` moves between no key and `[0]` unasked.
    fn with_implied_move(&self, mut address: Address) -> Address {
        let block = self.tree.blocks_along(self.root, &address).pop();
        if let Some(((_, block), (BlockAddress::Resource(..), key))) =
            block.zip(address.0.last_mut())
            && block.kind() == "resource"
            && block.argument("for_each").is_none()
        {
            match (&key, block.argument("count")) {
                (InstanceKey::None, Some(_)) => *key = InstanceKey::Index(0),
                (InstanceKey::Index(0), None) => *key = InstanceKey::None,
                _ => {}
            }
        }
        address
    }
}

impl Statement {
    /// `address` has the blocks of `from`.
    fn apply(&self, address: &Address) -> Option<Address> {
        let (MovedBlock { from, to, .. }, is_whole) =
            (&self.block, self.block.moves_all_instances());
        let (above, rest) = address.0.split_at(self.depth);
        let (matched, below) = rest.split_at(from.0.len());
        let compared = matched.len() - usize::from(is_whole);
        if matched[..compared] != from.0[..compared] {
            return None;
        }
        let mut to = to.0.clone();
        if is_whole {
            to.last_mut()?.1 = matched.last()?.1.clone();
        }
        Some(Address([above, &to, below].concat()))
    }
}
