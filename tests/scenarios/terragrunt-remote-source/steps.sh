# tffix has the verdict of the real Terragrunt for each unit, once that has downloaded the source.
export TG_TF_PATH=terraform
mv remote "$tmp"
(cd "$tmp/remote" && git init -q && git add -A && git commit -qm release && git tag v1 && git tag v2)
sed -i "s|REMOTE|$tmp/remote|" live/root.hcl live/*/terragrunt.hcl* wrapper/main.tf
"$TFFIX" --check 2>&1 | grep -q '6 Terragrunt units not followed' || bad "the units are not counted"
for unit in live/*/; do
  real=$(cd "$unit" && terragrunt run --tf-forward-stdout -- plan -no-color 2>&1 | grep -oP '^  on .* "terraform_data" "\K\w+' | sort -u | xargs)
  own=$("$TFFIX" --check "$unit" 2>&1 | grep -oP '^error.*`(module\.\w+\.)?terraform_data\.\K\w+' | sort -u | xargs)
  [[ $real == "$own" && $real == "$(<"$unit/fails")" ]] || bad "$unit: Terragrunt rejects '$real', and tffix '$own'"
done
sed -i 's/ref=v1/ref=v2/' live/root.hcl
"$TFFIX" --check live/deep 2>&1 | grep -q '1 Terragrunt unit not followed' && ok
bad "the download of another version is used"
