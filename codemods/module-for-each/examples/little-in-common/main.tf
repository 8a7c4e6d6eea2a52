module "web" {
  source = "terraform-aws-modules/security-group/aws"

  name                = "web"
  ingress_cidr_blocks = ["0.0.0.0/0"]
  ingress_rules       = ["https-443-tcp"]
}

module "database" {
  source = "terraform-aws-modules/security-group/aws"

  name              = "database"
  description       = "Postgres, from the cluster only"
  ingress_with_self = [{ rule = "postgresql-tcp" }]
  egress_rules      = []
}
