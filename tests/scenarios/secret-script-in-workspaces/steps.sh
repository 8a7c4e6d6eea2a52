# A secret goes through a resource and is encoded there. Each workspace is moved by the private script.
init; for w in dev prod; do must terraform workspace new $w; deploy terraform_data.encoded; done
key=$(terraform output -raw key)
TMPDIR=$tmp must_fix --unsafe-fixes
grep -qF -- "$key" ./*.tf "$tmp/report" && bad "the secret was written"
must sh "$tmp"/tffix-moves-*.sh
for w in dev prod; do TF_WORKSPACE=$w unchanged $w; done
ok
