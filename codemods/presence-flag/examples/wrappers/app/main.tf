variable "key" {
  type    = string
  default = null
}
locals { key = var.key }
module "mid" {
  source = "../mid"
  kms    = local.key
}
