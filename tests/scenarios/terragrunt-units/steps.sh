# Two units of one module are pulled with `terragrunt`, and share one chain of `moved` blocks.
export TG_TF_PATH=terraform
terraform() { terragrunt run --tf-forward-stdout -- "$@"; }
for unit in dev prod; do (cd live/$unit; deploy terraform_data.a) || exit; done
writes && bad "a plain run wrote a fix"
must_fix --pull-state
for unit in dev prod; do (cd live/$unit; unchanged $unit) || exit; done
ok
