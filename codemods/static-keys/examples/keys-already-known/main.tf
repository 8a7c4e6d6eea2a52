resource "aws_subnet" "private" {
  for_each = toset(["10.0.1.0/24", "10.0.2.0/24"])

  vpc_id     = "vpc-0a1b2c3d"
  cidr_block = each.key
}

resource "aws_route_table_association" "private" {
  for_each = { for cidr, subnet in aws_subnet.private : cidr => subnet.id }

  subnet_id      = each.value
  route_table_id = "rtb-0a1b2c3d"
}

resource "aws_ec2_subnet_cidr_reservation" "private" {
  for_each = toset(values(aws_subnet.private)[*].cidr_block)

  subnet_id        = aws_subnet.private[each.key].id
  cidr_block       = cidrsubnet(each.key, 4, 15)
  reservation_type = "prefix"
}
