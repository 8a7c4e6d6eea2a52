//! The `moved` blocks that a state has yet to be taken through.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{State, StateInstance};
use crate::workspace::{Address, BlockAddress, InstanceKey, Root, Tree};

/// A `moved` block. Its addresses start below `depth` module calls, in any instance of them.
struct Statement {
    depth: usize,
    from: Address,
    to: Address,
}

/// By the blocks from the root down to the end of `from`, and its last key.
type Statements = FxHashMap<Vec<BlockAddress>, FxHashMap<InstanceKey, Vec<Statement>>>;

impl State {
    /// This state as a plan of `root` sees it.
    pub fn after_moves(&self, tree: &Tree, root: &Root) -> State {
        let statements = statements(tree, root);
        let moved = |instance: &StateInstance| {
            let address =
                with_implied_move(destination(&instance.address, &statements), tree, root);
            StateInstance { address, attributes: instance.attributes.clone() }
        };
        let (stay, go): (Vec<_>, Vec<_>) = (self.instances.values())
            .map(|instance| (instance, moved(instance)))
            .partition(|(old, new)| old.address == new.address);
        let mut instances = BTreeMap::new();
        for (old, mut new) in stay.into_iter().chain(go) {
            // Terraform leaves an object where it is if its destination is taken.
            if instances.contains_key(&new.address.to_string()) {
                new.address = old.address.clone();
            }
            instances.insert(new.address.to_string(), new);
        }
        State { path: self.path.clone(), instances, secrets: self.secrets.clone(), ..*self }
    }
}

fn statements(tree: &Tree, root: &Root) -> Statements {
    let mut all = Statements::default();
    tree.for_each_call_path(root, &mut |path, module| {
        for moved in module.declarations_of("moved") {
            let end = |name| Address::from_expr(moved.argument(name)?.value());
            let (Some(from), Some(to)) = (end("from"), end("to")) else { continue };
            let calls = path.iter().map(|&name| BlockAddress::Module(name.into()));
            let blocks = calls.chain(from.blocks().cloned()).collect();
            all.entry(blocks).or_default().entry(from.key().clone()).or_default().push(Statement {
                depth: path.len(),
                from,
                to,
            });
        }
    });
    all
}

/// A move inside a module or a resource comes before the move of the whole, and none is made twice.
fn destination(start: &Address, statements: &Statements) -> Address {
    let (mut address, mut made) = (start.clone(), Vec::<&Statement>::new());
    loop {
        let blocks: Vec<_> = address.blocks().cloned().collect();
        let candidates = (1..=blocks.len()).flat_map(|end| {
            let (by_key, key) = (statements.get(&blocks[..end]), &address.0[end - 1].1);
            [&InstanceKey::None, key].into_iter().filter_map(move |key| by_key?.get(key))
        });
        let fresh =
            candidates.flatten().filter(|it| !made.iter().any(|&old| std::ptr::eq(old, *it)));
        let next = fresh
            .filter_map(|statement| Some((statement, statement.apply(&address)?)))
            .max_by_key(|(it, _)| (it.depth + it.from.0.len(), !it.moves_all_instances()));
        let Some((statement, moved)) = next else { return address };
        made.push(statement);
        address = moved;
    }
}

impl Statement {
    fn moves_all_instances(&self) -> bool {
        *self.from.key() == InstanceKey::None && *self.to.key() == InstanceKey::None
    }

    /// `address` has the blocks of `from`.
    fn apply(&self, address: &Address) -> Option<Address> {
        let (above, rest) = address.0.split_at(self.depth);
        let (matched, below) = rest.split_at(self.from.0.len());
        let compared = matched.len() - usize::from(self.moves_all_instances());
        if matched[..compared] != self.from.0[..compared] {
            return None;
        }
        let mut to = self.to.0.clone();
        if self.moves_all_instances() {
            to.last_mut()?.1 = matched.last()?.1.clone();
        }
        Some(Address([above, &to, below].concat()))
    }
}

/// A resource that gains or loses its `count` moves between no key and `[0]` unasked.
fn with_implied_move(mut address: Address, tree: &Tree, root: &Root) -> Address {
    let block = tree.blocks_along(root, &address).pop();
    if let Some(((_, block), (BlockAddress::Resource(..), key))) = block.zip(address.0.last_mut())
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
