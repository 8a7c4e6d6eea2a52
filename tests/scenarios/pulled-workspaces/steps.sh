# `--pull-state` finds the workspaces by itself, wherever they are kept. Without it, nothing is written.
init; for w in dev prod; do must terraform workspace new $w; deploy terraform_data.a; done
writes && bad "a plain run wrote a fix"
grep -q 'workspace = "prod"' "$tmp/report" || bad "the report has no lines to paste"
must_fix --pull-state
for w in dev prod; do TF_WORKSPACE=$w unchanged $w; done
ok
