//! The hash behind all that the bot stores.

use sha2::{Digest, Sha256};

/// Stored in markers, seals and branch names, so it never changes.
pub fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let add = |hasher: Sha256, part: &[u8]| hasher.chain_update(part).chain_update([0]);
    let hash = parts.into_iter().fold(Sha256::new(), |hasher, part| add(hasher, part.as_ref()));
    hash.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}
