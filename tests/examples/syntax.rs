//! Valid syntax that parsers get wrong must neither hide a fault nor be touched by its fix.

use std::path::Path;

use crate::saved_forms::SavedForm;
use crate::support::{Sandbox, read_tree};

const BEFORE: &str = r#"
resource "terraform_data" "server" {}

resource "terraform_data" "alarm" {
  for_each = "#;
const FAULT: &str = "toset([terraform_data.server.id])";
const AFTER: &str = r#"
  input    = each.value
}

output "notes" {
  value = <<EOT
  for_each = toset([terraform_data.server.id])
EOT
}
"#;

pub fn samples() -> impl Iterator<Item = (String, String)> {
    let files = read_tree(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/syntax"));
    files.into_iter().filter_map(|(name, bytes)| {
        Some((name.strip_suffix(".tf")?.to_owned(), String::from_utf8(bytes).unwrap()))
    })
}

pub fn is_kept_around_a_fix(sample: &str) {
    for form in [SavedForm::Plain].into_iter().chain(SavedForm::UNUSUAL) {
        let text = form.of(&[sample, BEFORE, FAULT, AFTER].concat());
        let sandbox = Sandbox::new(&[("main.tf", &text)]);
        sandbox.tffix(&["--check"]).exits(1);
        sandbox.tffix(&["--unsafe-fixes"]).exits(0);
        sandbox.tffix(&["--check"]).exits(0);

        let fixed = sandbox.read("main.tf");
        let (before, after) = text.split_once(FAULT).unwrap();
        // A value of several lines ends the run of aligned `=` signs, as `terraform fmt` has it.
        let realigned = after.replace("input    =", "input =");
        let is_kept =
            fixed.starts_with(before) && (fixed.ends_with(after) || fixed.ends_with(&realigned));
        assert!(is_kept, "{form:?}: other bytes changed:\n{fixed}");
        assert_eq!(fixed, form.of(&fixed), "{form:?}: the fix is in another form");
    }
}
