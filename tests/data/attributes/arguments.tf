# Arguments that are null, empty or partly apply-time, and nested blocks with computed attributes.

resource "aws_subnet" "given_null" {
  vpc_id                  = aws_vpc.it.id
  cidr_block              = "10.0.9.0/24"
  availability_zone       = null
  outpost_arn             = null
  map_public_ip_on_launch = null
  tags                    = null
}

resource "aws_subnet" "given_empty" {
  vpc_id            = aws_vpc.it.id
  cidr_block        = "10.0.8.0/24"
  availability_zone = ""
  tags              = {}
}

resource "aws_subnet" "tagged" {
  vpc_id            = aws_vpc.it.id
  cidr_block        = "10.0.7.0/24"
  availability_zone = "eu-west-1a"
  tags              = { Name = "it" }
}

resource "aws_subnet" "tagged_on_apply" {
  vpc_id     = aws_vpc.it.id
  cidr_block = "10.0.6.0/24"
  tags       = { Name = "it", Vpc = aws_vpc.it.id }
}

resource "aws_instance" "given_empty" {
  ami                    = "ami-1"
  instance_type          = "t3.micro"
  vpc_security_group_ids = []
  ipv6_addresses         = []
  key_name               = ""
  dynamic "root_block_device" {
    for_each = []
    content {}
  }
  dynamic "credit_specification" {
    for_each = []
    content {}
  }
}

resource "aws_instance" "with_blocks" {
  ami                    = "ami-1"
  instance_type          = "t3.micro"
  vpc_security_group_ids = [aws_security_group.it.id, "sg-1"]
  root_block_device {
    volume_size = 8
    iops        = null
  }
  ebs_block_device {
    device_name = "/dev/sdb"
  }
  ebs_block_device {
    device_name = "/dev/sdc"
  }
}

resource "aws_security_group" "with_rules" {
  name = "rules"
  ingress {
    from_port   = 80
    to_port     = 80
    protocol    = "tcp"
    cidr_blocks = ["10.0.0.0/8"]
  }
  egress = []
}

resource "aws_security_group_rule" "from_apply" {
  type              = "ingress"
  from_port         = 80
  to_port           = 80
  protocol          = "tcp"
  security_group_id = aws_security_group.it.id
  cidr_blocks       = ["${aws_eip.it.public_ip}/32", "10.0.0.0/8"]
}

resource "aws_route53_zone" "private" {
  name = "example.org"
  vpc {
    vpc_id = aws_vpc.it.id
  }
}

resource "aws_lb" "mapped" {
  name_prefix        = "it"
  load_balancer_type = "network"
  subnet_mapping {
    subnet_id = "subnet-1"
  }
  subnet_mapping {
    subnet_id = "subnet-2"
  }
}

resource "aws_iam_role" "prefixed" {
  name               = null
  name_prefix        = "it"
  assume_role_policy = local.trust
  tags               = { Name = "it" }
}

resource "aws_vpc_security_group_ingress_rule" "tagged_on_apply" {
  security_group_id = aws_security_group.it.id
  ip_protocol       = "-1"
  cidr_ipv4         = "10.0.0.0/8"
  tags              = { Name = "it", Vpc = aws_vpc.it.id }
}

resource "aws_cognito_user_pool_client" "from_apply" {
  name          = "it"
  user_pool_id  = aws_cognito_user_pool.it.id
  callback_urls = ["https://${aws_lb.it.dns_name}", "https://example.com"]
  logout_urls   = []
}
