//! What users choose about the code that is written.

#[derive(Clone, Copy)]
pub struct Settings {
    /// A stated count or flag gets a `validation` or a `precondition`.
    pub guards: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { guards: true }
    }
}
