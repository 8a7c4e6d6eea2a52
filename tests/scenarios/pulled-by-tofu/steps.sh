# An OpenTofu root is asked with `tofu`, which can decrypt its state.
terraform() { tofu "$@"; }
init -backend-config="path=$tmp/state"; deploy terraform_data.a
printf '[[deployment]]\nroot = "."\nbackend-config = ["path=%s"]\n' "$tmp/state" >tffix.toml
must_fix --pull-state
quiet "after a run with the pulled state"
