variable "kms" { type = string }
variable "encrypt" { default = true }
module "bucket" {
  source     = "../bucket"
  kms_key_id = var.encrypt ? var.kms : null
}
