moved {
  from = null_resource.hook
  to   = terraform_data.hook
}
