resource "aws_subnet" "private" {
  count      = 3
  vpc_id     = "vpc-0"
  cidr_block = cidrsubnet("10.0.0.0/16", 8, count.index)
}

locals {
  subnet_ids = compact(aws_subnet.private[*].id)
}

resource "aws_efs_mount_target" "this" {
  count = length(local.subnet_ids)

  file_system_id = "fs-0"
  subnet_id      = local.subnet_ids[count.index]
}
