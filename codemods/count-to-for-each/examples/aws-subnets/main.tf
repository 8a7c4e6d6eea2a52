provider "aws" {
  region = "eu-west-1"
}

locals {
  zones = ["eu-west-1b", "eu-west-1a"]
}

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_subnet" "public" {
  count = length(local.zones)

  vpc_id            = aws_vpc.main.id
  availability_zone = local.zones[count.index]
  cidr_block        = cidrsubnet(aws_vpc.main.cidr_block, 8, count.index)
}

resource "aws_eip" "nat" {
  count  = length(local.zones)
  domain = "vpc"
}

resource "aws_nat_gateway" "this" {
  count = length(aws_subnet.public)

  allocation_id = aws_eip.nat[count.index].id
  subnet_id     = aws_subnet.public[count.index].id
}

resource "aws_instance" "worker" {
  count = 3

  subnet_id = element(aws_subnet.public[*].id, count.index)
}

import {
  to = aws_eip.nat[1]
  id = "eipalloc-0a1b2c3d"
}
