resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

data "aws_vpc_peering_connections" "found" {
  filter {
    name   = "requester-vpc-info.vpc-id"
    values = [aws_vpc.main.id]
  }
}

resource "aws_route_table" "peered" {
  count  = length(data.aws_vpc_peering_connections.found.ids) > 0 ? 1 : 0
  vpc_id = aws_vpc.main.id
}

resource "aws_flow_log" "special" {
  count  = aws_vpc.main.id == "vpc-0123" ? 1 : 0
  vpc_id = aws_vpc.main.id
}
