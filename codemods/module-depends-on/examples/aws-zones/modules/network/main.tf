data "aws_availability_zones" "available" {
  state = "available"
}

data "aws_s3_bucket" "logs" {
  bucket = "flow-logs"
}

resource "aws_vpc" "this" {
  cidr_block = var.cidr
}

resource "aws_subnet" "private" {
  count = length(data.aws_availability_zones.available.names)

  vpc_id            = aws_vpc.this.id
  availability_zone = data.aws_availability_zones.available.names[count.index]
  cidr_block        = cidrsubnet(var.cidr, 4, count.index)
}

resource "aws_flow_log" "this" {
  vpc_id          = aws_vpc.this.id
  log_destination = data.aws_s3_bucket.logs.arn
  traffic_type    = "ALL"
}
