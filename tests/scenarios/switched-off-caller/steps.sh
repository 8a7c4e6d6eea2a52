# A root calls the module behind a `count` that is off by default, and was applied with it on.
(cd one; init; deploy module.m.terraform_data.a) || exit
cd two; export TF_VAR_on=true; init; deploy 'module.m[0].terraform_data.a'; mv terraform.tfstate* "$tmp"; cd ..
fix
cd two; cp "$tmp/terraform.tfstate" .; quiet "the second root after a plain run"
