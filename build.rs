//! Embeds each pack: a folder of `codemods/` that has a `*.tffix.hcl` file and its manual.

use std::error::Error;
use std::path::{Path, PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=codemods");
    let mut packs = Vec::new();
    for folder in Path::new(&std::env::var("CARGO_MANIFEST_DIR")?).join("codemods").read_dir()? {
        let folder = folder?.path();
        let name = format!("{}.tffix.hcl", folder.file_name().unwrap_or_default().display());
        let (rules, manual) = (folder.join(&name), folder.join("README.md"));
        if rules.is_file() {
            packs.push(format!("({name:?}, include_str!({rules:?}), include_str!({manual:?})),"));
        }
    }
    packs.sort();
    let list = PathBuf::from(std::env::var("OUT_DIR")?).join("packs.rs");
    Ok(std::fs::write(list, format!("&[{}]", packs.concat()))?)
}
