variable "groups" {
  type    = list(string)
  default = []
}
module "rules" {
  source     = "./rules"
  source_ids = var.groups
}
output "ids" { value = module.rules.ids }
