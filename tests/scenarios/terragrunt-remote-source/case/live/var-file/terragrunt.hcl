include "root" {
  path           = find_in_parent_folders("root.hcl")
  merge_strategy = "shallow"
}

terraform {
  extra_arguments "values" {
    commands           = get_terraform_commands_that_need_vars()
    required_var_files = [find_in_parent_folders("extra.tfvars")]
  }
}

inputs = { on = ["child"] }
