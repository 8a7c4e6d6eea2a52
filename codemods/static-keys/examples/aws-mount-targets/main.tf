resource "aws_subnet" "private" {
  for_each = { "eu-west-1a" = "10.0.1.0/24", "eu-west-1b" = "10.0.2.0/24" }

  vpc_id            = "vpc-0a1b2c3d"
  availability_zone = each.key
  cidr_block        = each.value
}

module "shared_files" {
  source     = "./modules/efs"
  subnet_ids = [for subnet in aws_subnet.private : subnet.id]
}
