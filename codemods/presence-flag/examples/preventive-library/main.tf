variable "kms_key_arn" {
  type    = string
  default = null
}

variable "account_id" {
  type    = string
  default = ""
}

module "queue" {
  source = "./queue"
  key_id = var.kms_key_arn
}

resource "null_resource" "sharing" {
  count = var.account_id != "" ? 1 : 0
}
