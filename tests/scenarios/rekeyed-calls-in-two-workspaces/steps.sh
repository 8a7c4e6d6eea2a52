# The chains of a re-keyed call and of a re-keyed resource inside it serve both workspaces.
init; for w in dev prod; do must terraform workspace new $w; apply -target=terraform_data.net; deploy "module.m[\"$(terraform output -raw net)\"].terraform_data.a"; done
must_fix
for w in dev prod; do TF_WORKSPACE=$w unchanged $w; done
ok
