//! Environment variables.

/// CI sets a variable to nothing when the secret behind it is missing.
pub fn environment(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}
