resource "terraform_data" "hook" {
  triggers_replace = { stage = "deploy" }
}

output "hook" {
  value = terraform_data.hook
}
