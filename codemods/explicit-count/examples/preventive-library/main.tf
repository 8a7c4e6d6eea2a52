variable "subnet_ids" {
  type    = list(string)
  default = []
}

variable "cidr_blocks" {
  type    = list(string)
  default = []
}

variable "groups" {
  type    = list(map(string))
  default = []
}

resource "null_resource" "mount" {
  count    = length(var.subnet_ids)
  triggers = { subnet = var.subnet_ids[count.index] }
}

resource "null_resource" "rule" {
  count    = length(var.cidr_blocks)
  triggers = { cidr = var.cidr_blocks[count.index] }
}

module "workers" {
  source        = "./workers"
  worker_groups = var.groups
}
