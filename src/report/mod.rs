//! Patches, diagnostics and machine formats.
