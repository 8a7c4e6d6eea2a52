# A fix can span modules and a caller decides whether its module fails, so the hooks read the
# whole repository instead of the staged files.
- id: tffix
  name: tffix
  description: Repair each count and for_each that cannot be determined until apply, where that is safe.
  entry: tffix
  language: rust
  files: &files (\.(tf|tofu|tfvars)(\.json)?|terragrunt\.hcl|tffix\.toml|\.tffix\.hcl)$
  pass_filenames: false

- id: tffix-check
  name: tffix --check
  description: Fail if a count or for_each cannot be determined until apply.
  entry: tffix --check
  language: rust
  files: *files
  pass_filenames: false

- id: tffix-moved
  name: tffix moved --check
  description: Fail if the commit changes the address of an instance and has no moved block for it.
  entry: tffix moved --check --from HEAD
  language: rust
  # Keys can come from any file that the code reads, and pre-commit does not count a deleted file.
  always_run: true
  pass_filenames: false
