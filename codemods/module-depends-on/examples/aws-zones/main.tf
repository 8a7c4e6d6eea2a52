resource "aws_organizations_account" "app" {
  name  = "app"
  email = "app@example.com"
}

module "network" {
  source = "./modules/network"
  cidr   = "10.0.0.0/16"

  depends_on = [aws_organizations_account.app]
}
