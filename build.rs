//! Embeds each pack: a folder of `codemods/` that has a `*.tffix.hcl` file and its manual.

use std::error::Error;
use std::path::{Path, PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=codemods");
    let mut packs = Vec::new();
    for folder in Path::new("codemods").read_dir()? {
        let folder = folder?.path();
        let pack = folder.file_name().unwrap_or_default().display();
        // Cargo may use this list again for a copy of the source in another folder.
        let text = |name: &str| {
            let path = format!("/codemods/{pack}/{name}");
            format!("include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))")
        };
        let name = format!("{pack}.tffix.hcl");
        if folder.join(&name).is_file() {
            packs.push(format!("({name:?}, {}, {}),", text(&name), text("README.md")));
        }
    }
    packs.sort();
    let list = PathBuf::from(std::env::var("OUT_DIR")?).join("packs.rs");
    Ok(std::fs::write(list, format!("&[{}]", packs.concat()))?)
}
