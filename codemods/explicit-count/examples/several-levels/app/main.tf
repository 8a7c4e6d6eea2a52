variable "subnets" { type = list(string) }
module "efs" {
  source     = "../efs"
  subnet_ids = var.subnets
}
