variable "project" { type = string }
variable "roles" { type = list(string) }
resource "null_resource" "grant" {
  for_each = { for r in var.roles : "${var.project}/${r}" => r }
  triggers = { project = var.project, role = each.value }
}
resource "null_resource" "api" {
  for_each = toset([var.project, "shared"])
  triggers = { project = each.key }
}
