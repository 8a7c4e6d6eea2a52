//! The kind of error that ends a run.

use std::fmt;

/// An error that every later step would meet too, such as a missing permission.
#[derive(Debug)]
pub struct Fatal(pub String);

impl fmt::Display for Fatal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Fatal {}
