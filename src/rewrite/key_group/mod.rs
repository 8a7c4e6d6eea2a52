//! Keeps everything that used a block's instance keys working when those keys change.

mod blocks;
mod old_keys;

pub use blocks::KeyGroup;
pub use old_keys::OldKeyCode;
