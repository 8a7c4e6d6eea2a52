# A resource was renamed and its module call too, and neither move has been applied.
init; deploy module.old.terraform_data.a
sed -i 's/"att"/"link"/' m/main.tf; sed -i 's/"old"/"new"/' main.tf
printf 'moved {\n  from = terraform_data.att\n  to   = terraform_data.link\n}\n' >>m/main.tf
printf 'moved {\n  from = module.old\n  to   = module.new\n}\n' >>main.tf
must_fix
init; quiet "after a plain run"
