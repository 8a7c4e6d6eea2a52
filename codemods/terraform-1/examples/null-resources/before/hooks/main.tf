resource "null_resource" "hook" {
  triggers = { stage = "deploy" }
}

output "hook" {
  value = null_resource.hook
}
