//! Prints the table for the output of `terraform providers schema -json` on standard input.

#[path = "../src/workspace/schemas/derive.rs"]
mod derive;

fn main() -> anyhow::Result<()> {
    print!("{}", derive::table_from(&std::io::read_to_string(std::io::stdin())?)?);
    Ok(())
}
